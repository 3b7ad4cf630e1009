package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/explain"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/result"
)

// explainCommand is the flags of explain.
type explainCommand struct {
	in      *input
	out     *output[*result.Explanation]
	cluster string
}

func newExplain(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain OBJECT",
		Short: "Show how one object gets to its clusters, and what Karmada reports of it",
		Example: "  karmadapn explain Deployment/shop/web -f manifests/ --state state/\n" +
			"  karmadapn explain web -f manifests/\n" +
			"  karmadapn explain shop/web --kubeconfig karmada.config --cluster member2",
		Args: oneArgument("object, as Deployment/shop/web or just web"),
	}
	c := &explainCommand{in: addInput(cmd, s)}
	cmd.Flags().StringVar(&c.cluster, "cluster", "", "say only why it is or is not in the member of this `NAME`")
	complete(cmd, "cluster", c.in.completeNames(clusterNames))
	c.out = addOutput(cmd, s, report.Explanation)
	cmd.ValidArgsFunction = c.in.completeNames(workloadNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args[0]) }
	return cmd
}

func (c *explainCommand) run(ctx context.Context, name string) error {
	loaded, err := c.in.loadInput(ctx, c.in.options())
	if err != nil {
		return err
	}
	object, err := explain.Find(loaded.Prepared, name) // a misspelt name need not wait for the prediction
	if err != nil {
		return err
	}
	cluster, err := explain.FindCluster(loaded.Prepared, c.cluster)
	if err != nil {
		return err
	}
	p, err := c.in.predict(ctx, loaded.Prepared)
	if err != nil {
		return err
	}
	return c.out.write(explain.Explain(ctx, p, object, cluster))
}
