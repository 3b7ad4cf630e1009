package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/verify"
)

// verifyCommand is the flags of verify.
type verifyCommand struct {
	in       *input
	out      *output[*result.Verification]
	odds     *oddsFlags
	observed []string
}

func newVerify(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify --state BEFORE -f PATH --observed PATH|live",
		Short: "Compare a prediction with the bindings that really resulted",
		Long:  "verify exits 1 if anything that was observed had been predicted impossible.",
		Example: "  karmadapn verify --state before/ -f manifests/ --observed after/\n" +
			"  karmadapn verify --state before/ -f manifests/ --observed live --kubeconfig karmada.config --nodes",
		Args: noArguments,
	}
	c := &verifyCommand{in: addInput(cmd, s), odds: addOdds(cmd)}
	c.out = addOutput(cmd, s, report.Verification)
	cmd.Flags().StringArrayVar(&c.observed, "observed", nil,
		"`PATH` with the ResourceBindings afterwards (repeatable), or live")
	_ = cmd.MarkFlagRequired("observed") // the flag exists
	cmd.RunE = withContext(c.run)
	return cmd
}

func (c *verifyCommand) run(ctx context.Context) error {
	request, err := c.odds.request()
	if err != nil {
		return err
	}
	o := c.in.options()
	o.LiveIsObserved = true
	loaded, p, err := c.in.loadAndPredict(ctx, o)
	if err != nil {
		return err
	}
	observed, err := load.Observed(ctx, o, loaded.Reader, c.observed)
	if err != nil {
		return err
	}
	verification, err := verify.Verify(ctx, p, observed, request)
	if err != nil {
		return err
	}
	if err := c.out.write(verification); err != nil {
		return err
	}
	if verification.Impossible > 0 {
		return exitStatus(exitFailed)
	}
	return nil
}
