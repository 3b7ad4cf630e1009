package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/advise"
	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/simulate"
)

// addCompletions teaches the shell the values of each command's flags.
func addCompletions(root *cobra.Command) {
	var releases []string
	for release := karmadaconfig.Oldest; release <= karmadaconfig.Latest; release++ {
		releases = append(releases, release.String())
	}
	valuesByFlag := map[string][]string{
		"base-karmada-version": releases,
		"compare":              simulate.Strategies,
		"distribution":         distributions,
		"fail-each":            resolve.DomainKinds,
		"fail-on":              failOnValues,
		"karmada-version":      releases,
		"level":                levels,
		"objective":            advise.Objectives,
		"preset":               presetNames(),
		"rebalance":            simulate.Triggers,
		"survive":              resolve.DomainKinds,
		"timing":               timings,
		"undecided":            undecidedValues,
	}
	for _, cmd := range root.Commands() {
		for flag, values := range valuesByFlag {
			complete(cmd, flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
		}
	}
}

func complete(cmd *cobra.Command, flag string, with cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(flag, with) // fails only if the command has no such flag
}

// completeNames offers the names of the objects in the files that the flags and settings name.
func (in *input) completeNames(namesOf func(manifest.Object) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		_ = cmd.Root().PersistentPreRunE(cmd, nil) // applies the settings; whatever can be read is offered
		var found []cobra.Completion
		for _, object := range load.ForCompletion(cmd.Context(), in.options()) {
			for _, name := range namesOf(object) {
				if strings.HasPrefix(name, prefix) && name == report.Plain(name) {
					found = append(found, name)
					break // each object is offered once
				}
			}
		}
		slices.Sort(found)
		return slices.Compact(found), cobra.ShellCompDirectiveNoFileComp
	}
}

// workloadNames returns the ways to name a workload, longest first. It returns nil for any other object.
func workloadNames(object manifest.Object) []string {
	var key manifest.Key
	switch object := object.(type) {
	case *manifest.Binding:
		key = object.Template()
	case *manifest.Template:
		if object.Pods == nil {
			return nil
		}
		key = object.Key
	default:
		return nil
	}
	return []string{key.String(), cmp.Or(key.Namespace, key.Kind) + "/" + key.Name, key.Name}
}

func clusterNames(object manifest.Object) []string {
	if cluster, isCluster := object.(*manifest.Cluster); isCluster {
		return []string{cluster.Name}
	}
	return nil
}
