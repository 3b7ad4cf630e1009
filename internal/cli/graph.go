package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif"
	"github.com/karmadapn/karmadapn/internal/whatif/scenario"
)

// The defaults of --max-markings. Counting can go much further than drawing or predicting.
const (
	maxCounted = 10_000_000
	maxDrawn   = 5_000
)

// graphCommand is the flags of graph.
type graphCommand struct {
	flags                    *pflag.FlagSet
	in                       *input
	out                      *output[result.GraphStats]
	dot, svg, mermaid, stats bool
	markings, full           bool
	scenario                 string
}

func newGraph(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "graph -f PATH",
		Short: "Draw the model behind a prediction, or the states that it can reach",
		Example: "  karmadapn graph -f manifests/ --svg > net.svg\n" +
			"  karmadapn graph -f manifests/ --markings --stats",
		Args: noArguments,
	}
	f := cmd.Flags()
	c := &graphCommand{flags: f, in: addInput(cmd, s)}
	c.out = addOutput(cmd, s, func(out io.Writer, stats result.GraphStats, _ report.Style) error {
		return report.Stats(out, stats)
	})
	f.BoolVar(&c.dot, "dot", false, "write Graphviz DOT (the default)")
	f.BoolVar(&c.svg, "svg", false, "write a picture, drawn by Graphviz")
	f.BoolVar(&c.mermaid, "mermaid", false, "write a Mermaid flowchart")
	f.BoolVar(&c.stats, "stats", false, "write only the sizes")
	f.BoolVar(&c.markings, "markings", false, "show the graph of markings in place of the net")
	f.BoolVar(&c.full, "full", false, "with --markings, turn the reductions off")
	f.StringVar(&c.scenario, "scenario", "", "add the controllers, and the steps in this `FILE`")
	cmd.MarkFlagsMutuallyExclusive("scenario", "full")
	cmd.MarkFlagsMutuallyExclusive("dot", "svg", "mermaid", "stats")
	cmd.RunE = withContext(c.run)
	return cmd
}

func (c *graphCommand) run(ctx context.Context) error {
	if c.full && !c.markings {
		return errors.New("--full needs --markings")
	}
	if !c.out.isText() {
		if c.dot || c.svg || c.mermaid {
			return errors.New("-o applies to --stats, not to a drawing")
		}
		c.stats = true
	}
	o := c.in.options()
	o.MaxMarkings = c.maxMarkings()
	loaded, err := c.in.loadInput(ctx, o)
	switch {
	case err != nil:
		return err
	case c.scenario != "":
		return c.showScenario(ctx, loaded)
	case c.markings:
		return c.showMarkings(ctx, loaded.Prepared)
	case c.stats:
		return c.out.write(loaded.Prepared.NetSize())
	}
	return c.draw(ctx, report.NetDiagram(loaded.Prepared.Outline()))
}

func (c *graphCommand) maxMarkings() int {
	switch {
	case c.flags.Changed("max-markings"):
		return c.in.flags.MaxMarkings
	case c.stats:
		return maxCounted
	}
	return maxDrawn
}

func (c *graphCommand) showMarkings(ctx context.Context, prepared *predict.Prepared) error {
	c.in.progress.doing("exploring markings")
	markings, err := prepared.Markings(ctx, c.full)
	if err != nil {
		return err
	}
	if c.stats {
		err := c.out.write(markings.Stats)
		if markings.Stats.CutShort {
			c.in.notice("the search was cut short; raise --max-markings for the true counts")
		}
		return err
	}
	if markings.Stats.CutShort {
		return fmt.Errorf("the graph has more than %d markings, too many to draw; "+
			"use --stats or fewer workloads, or raise --max-markings", c.maxMarkings())
	}
	return c.draw(ctx, report.MarkingDiagram(markings.Drawing()))
}

// showScenario shows the net with the controllers and a scenario's steps, or its markings.
func (c *graphCommand) showScenario(ctx context.Context, loaded *load.Loaded) error {
	prepared := loaded.Prepared
	steps, err := scenario.Read(ctx, c.scenario, loaded.Reader)
	if err != nil {
		return err
	}
	outline, err := whatif.Outline(ctx, prepared, steps)
	if err != nil {
		return err
	}
	stats := result.GraphStats{Places: len(outline.Places), Transitions: len(outline.Transitions)}
	diagram := report.NetDiagram(outline)
	if c.markings {
		// The limit on what is drawn must not limit the predictions within the scenario.
		prepared.Options.Budget = budget.For(max(prepared.Options.Budget.Markings, budget.DefaultMarkings))
		graph, isComplete, err := whatif.Markings(ctx, prepared, steps)
		if err != nil {
			return err
		}
		diagram = report.MarkingDiagram(graph)
		stats.Markings = len(graph.Markings)
		stats.Edges = len(graph.Edges)
		stats.CutShort = !isComplete
		stats.Final = countFinal(graph.Markings)
	}
	switch {
	case c.stats:
		return c.out.write(stats)
	case stats.CutShort || stats.Markings > c.maxMarkings():
		return errors.New("the scenario has too many states to draw; use --stats, or fewer workloads")
	}
	return c.draw(ctx, diagram)
}

func countFinal(markings []result.MarkingNode) int {
	count := 0
	for _, marking := range markings {
		if marking.Final {
			count++
		}
	}
	return count
}

func (c *graphCommand) draw(ctx context.Context, d *report.Diagram) error {
	switch {
	case c.svg:
		c.in.progress.doing("waiting for Graphviz")
		return c.in.print(func(out io.Writer) error { return writeSVG(ctx, out, d) })
	case c.mermaid:
		if why := d.TooLargeForMermaid(); why != "" {
			c.in.notice("the graph is too large to be drawn: %s by default. Use --svg, or give fewer manifests", why)
		}
		return c.in.print(d.Mermaid)
	}
	return c.in.print(d.DOT)
}
