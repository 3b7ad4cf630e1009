package cli

import (
	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/explain"
	"github.com/karmadapn/karmadapn/internal/report"
)

func newExplain(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain WORKLOAD -f PATH",
		Short: "Show each step by which one workload gets its replicas",
		Example: "  karmadapn explain Deployment/shop/web -f manifests/ --state state/\n" +
			"  karmadapn explain web -f manifests/",
		Args: oneArgument("workload, as Deployment/shop/web or just web"),
	}
	in, out := addInput(cmd, s), addOutput(cmd, s, report.Explanation)
	cmd.ValidArgsFunction = in.names(workloadNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		m, err := in.model(cmd.Context())
		if err != nil {
			return err
		}
		w, err := explain.Find(m, args[0])
		if err != nil {
			return err
		}
		a, err := in.analyse(cmd.Context(), m)
		if err != nil {
			return err
		}
		return out.write(explain.Explain(cmd.Context(), a, w))
	}
	return cmd
}
