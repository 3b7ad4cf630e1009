package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/verify"
)

func newVerify(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify --state BEFORE -f PATH --observed PATH|live",
		Short: "Compare a prediction with the bindings that really resulted",
		Long:  "verify exits 1 if anything that was observed had been predicted impossible.",
		Example: "  karmadapn verify --state before/ -f manifests/ --observed after/\n" +
			"  karmadapn verify --state before/ -f manifests/ --observed live --kubeconfig karmada.config --nodes",
		Args: noArguments,
	}
	in, out := addInput(cmd, s), addOutput(cmd, s, report.Verification)
	in.observes = true
	paths := cmd.Flags().StringArray("observed", nil, "`PATH` with the ResourceBindings afterwards (repeatable), or live")
	_ = cmd.MarkFlagRequired("observed") // the flag exists
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		a, err := in.analysis(cmd.Context())
		if err != nil {
			return err
		}
		observed, err := in.observed(cmd.Context(), *paths)
		if err != nil {
			return err
		}
		v, err := verify.Verify(cmd.Context(), a, observed)
		if err != nil {
			return err
		}
		if err := out.write(v); err != nil || v.Impossible == 0 {
			return err
		}
		return exitStatus(exitFailed)
	}
	return cmd
}

func (in *input) observed(ctx context.Context, names []string) (*manifest.Set, error) {
	if len(names) == 1 && names[0] == "live" {
		return in.live.read(ctx, in.reader)
	} else if in.live.given() {
		return nil, errors.New("verify uses --kubeconfig only with --observed live; the state from before comes by --state")
	}
	var paths []manifest.Path
	for _, name := range names {
		paths = append(paths, manifest.Path{Name: name, Stored: true})
	}
	set, problems := in.reader.Read(ctx, paths)
	if problems != nil {
		return nil, problems
	}
	return set, nil
}
