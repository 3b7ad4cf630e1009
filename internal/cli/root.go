package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/cli/load"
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
	addGroup(root, "Every day", newPredict(s), newCheck(s).cmd, newDiff(s), newExplain(s), newLint(s))
	addGroup(root, "Planning and mending", newCapacity(s), newWhatif(s), newAdvise(s), newPlan(s), newRebalance(s))
	addGroup(root, "With a live Karmada", newSnapshot(s), newVerify(s))
	addGroup(root, "Looking inside", newRender(s), newGraph(s), newSimulate(s))
	root.AddCommand(newExample(s), newSchema(s), newVersion(s))
	root.SetVersionTemplate("karmadapn {{.Version}}\n")
	addSettings(root, s)
	addCompletions(root)
	addBuiltInCommands(root)
	return root
}

func init() { cobra.EnableCommandSorting = false } // within a group, the most used come first

// addGroup adds some commands under a heading of the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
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

// refusePaths is for a command that takes names of workloads, where a forgotten -f would be taken for one.
func (in *input) refusePaths(args []string) error {
	hasInput := in.flags.Files != nil || in.flags.Kustomizations != nil || in.flags.State != nil || in.flags.HasLive()
	for _, arg := range args {
		isFile := slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(arg))
		// A bare name may be that of a workload and of its directory at once.
		if load.Exists(arg) && (isFile || arg == "." || strings.HasSuffix(arg, "/") || !hasInput) {
			return noArguments(nil, []string{arg})
		}
	}
	return nil
}
