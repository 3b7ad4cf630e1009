package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

func newRoot(s *session) *cobra.Command {
	root := &cobra.Command{
		Use:   "karmadapn",
		Short: "Predict where Karmada will place replicas, before you apply",
		Long: "karmadapn reads workloads, PropagationPolicies and Clusters, and says where Karmada\n" +
			"will put each replica: every outcome, whether the pods will run, and why.",
		Example:            "  karmadapn example demo\n  karmadapn predict -f demo",
		Version:            version(),
		SilenceUsage:       true,
		SilenceErrors:      true,
		DisableSuggestions: true,
		Args:               knownCommand,
		RunE:               func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetOut(s.stdout)
	root.SetErr(s.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(newPredict(s), newCheck(s), newDiff(s), newExplain(s), newWhatif(s), newAdvise(s), newRebalance(s), newSimulate(s), newRender(s), newGraph(s), newSnapshot(s), newVerify(s))
	root.AddCommand(newExample(s), newSchema(s), newVersion(s))
	root.SetVersionTemplate("karmadapn {{.Version}}\n")
	addSettings(root, s)
	addCompletions(root)
	return root
}

func knownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	return fmt.Errorf("unknown command %q%s", args[0], manifest.Suggest(args[0], names))
}

func noArguments(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q; to read a file or directory, put -f before it", args[0])
	}
	return nil
}
