package cli

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/common/save"
	"github.com/karmadapn/karmadapn/internal/render"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/result"
)

// renderCommand is the flags of render.
type renderCommand struct {
	in      *input
	out     *output[*result.Rendering]
	options render.Options
	dir     string
}

func newRender(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render -f PATH",
		Short: "Print what each member would receive, after division and overrides",
		Example: "  karmadapn render -f manifests/ --state state/ --cluster member1\n" +
			"  karmadapn render -f manifests/ --state state/ --out rendered/",
		Args: noArguments,
	}
	c := &renderCommand{in: addInput(cmd, s)}
	c.out = addOutput(cmd, s, report.Rendering)
	c.out.replace("yaml", "text") // the objects are YAML already
	f := cmd.Flags()
	f.StringSliceVar(&c.options.Clusters, "cluster", nil, "only the member of this `NAME`; repeatable")
	f.BoolVar(&c.options.ShowSecrets, "show-secrets", false, "print the values of Secrets")
	f.StringVar(&c.dir, "out", "", "write a file for each member into `DIR`")
	complete(cmd, "cluster", c.in.completeNames(clusterNames))
	cmd.MarkFlagsMutuallyExclusive("out", "output")
	cmd.RunE = withContext(c.run)
	return cmd
}

func (c *renderCommand) run(ctx context.Context) error {
	options := c.in.options()
	if c.options.ShowSecrets {
		options.Secrets = nil
	}
	_, p, err := c.in.loadAndPredict(ctx, options)
	if err != nil {
		return err
	}
	rendering, err := render.Render(ctx, p, c.options)
	if err != nil {
		return err
	}
	rendering.Findings = c.in.advisories(p)
	for _, f := range rendering.Findings {
		// Only the JSON has a place for findings.
		if c.out.chosen != "json" && f.Severity != result.Note {
			c.in.notice("%s [%s] %s: %s", f.Severity, f.Rule, f.Object, f.Message)
		}
	}
	if c.dir == "" {
		return c.out.write(rendering)
	}
	return c.save(rendering)
}

// save writes a file for each member. It writes none if one would replace a file that render did not write.
func (c *renderCommand) save(r *result.Rendering) error {
	for _, cluster := range r.Clusters {
		if err := save.Mine(c.pathOf(cluster), report.RenderedMark); err != nil {
			return err
		}
	}
	mode := os.FileMode(0o644)
	if c.options.ShowSecrets {
		mode = 0o600
	}
	for _, cluster := range r.Clusters {
		var text bytes.Buffer
		if err := report.RenderedCluster(&text, cluster); err != nil {
			return err
		}
		if err := save.File(c.pathOf(cluster), text.Bytes(), mode); err != nil {
			return err
		}
	}
	return nil
}

func (c *renderCommand) pathOf(cluster result.RenderedCluster) string {
	return filepath.Join(c.dir, filepath.Base(cluster.Name+".yaml"))
}
