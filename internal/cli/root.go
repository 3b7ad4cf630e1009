package cli

import (
	"context"
	"fmt"
	"strings"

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
	root.AddCommand(
		newPredict(s),
		newCheck(s).cmd,
		newLint(s),
		newPlan(s),
		newDiff(s),
		newExplain(s),
		newWhatif(s),
		newAdvise(s),
		newRebalance(s),
		newSimulate(s),
		newRender(s),
		newGraph(s),
		newSnapshot(s),
		newVerify(s),
		newExample(s),
		newSchema(s),
		newVersion(s),
	)
	root.SetVersionTemplate("karmadapn {{.Version}}\n")
	addSettings(root, s)
	addCompletions(root)
	addBuiltInCommands(root)
	return root
}

// addBuiltInCommands adds cobra's help and completion, with examples like those of the other commands.
func addBuiltInCommands(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  karmadapn help predict"
			cmd.PersistentPreRunE = withoutSettings
		case "completion":
			cmd.Example = "  source <(karmadapn completion bash)"
			cmd.PersistentPreRunE = withoutSettings
			for _, shell := range cmd.Commands() {
				shell.Example = "  karmadapn completion " + shell.Name()
			}
		}
	}
}

// asPlugin has the help speak of "kubectl karmadapn".
func asPlugin(cmd *cobra.Command) {
	cmd.Example = strings.ReplaceAll(cmd.Example, " karmadapn ", " kubectl karmadapn ")
	if !cmd.HasParent() {
		cmd.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl karmadapn"}
	}
	for _, sub := range cmd.Commands() {
		asPlugin(sub)
	}
}

// withContext makes a RunE of a run method that takes no arguments.
func withContext(run func(context.Context) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error { return run(cmd.Context()) }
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

func oneArgument(wanted string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return fmt.Errorf("name one %s", wanted)
		}
		return nil
	}
}

func noArguments(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q; to read a file or directory, put -f before it", args[0])
	}
	return nil
}
