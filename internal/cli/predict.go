package cli

import (
	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/report"
)

func newPredict(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict -f PATH",
		Short: "Show where every replica can go, and whether it will run",
		Example: "  karmadapn predict -f manifests/ --state clusters.yaml\n" +
			"  helm template shop ./chart | karmadapn predict -f - --state state/ -o json",
		Args: noArguments,
	}
	in, out := addInput(cmd, s), addOutput(cmd, s, report.Prediction)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		a, err := in.analysis(cmd.Context())
		if err != nil {
			return err
		}
		prediction := a.Prediction(cmd.Context())
		prediction.Findings = in.advisories(a, nil)
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		return out.write(prediction)
	}
	return cmd
}
