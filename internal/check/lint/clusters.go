package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// clusters reports the clusters that are not in the input, or in which Karmada can count no room.
func (l *linter) clusters() {
	for _, cluster := range l.fleet.Clusters {
		summary := cluster.Object.Status.ResourceSummary
		switch {
		case cluster.View.Missing:
			l.bindingToMissingCluster(cluster)
		case summary == nil:
			l.add(finding.MissingSummary, cluster, cluster.Object.Source,
				"status.resourceSummary is missing, so Karmada counts no room here")
		case summary.Allocatable.Pods().IsZero():
			l.add(finding.MissingSummary, cluster, cluster.Object.Source,
				"status.resourceSummary.allocatable.pods is missing, so Karmada counts no room here")
		}
	}
}

// bindingToMissingCluster reports only the first such binding, since all have the same remedy.
func (l *linter) bindingToMissingCluster(cluster *resolve.Cluster) {
	for _, w := range l.fleet.Workloads {
		if w.IsIn(cluster.ID) {
			l.addAbout(about(namedCluster, cluster.Name), finding.UnknownCluster, w, w.Binding.Source,
				"its binding names the cluster %q, which is not in the input", cluster.Name)
			return
		}
	}
}

// unknownClusters reports the names in a policy's field that no cluster has. If the clusters are not known, those are
// the names that none can have.
func (l *linter) unknownClusters(owner *manifest.Header, field string, names []string) {
	for _, name := range names {
		cluster, known := l.fleet.Scheduler.Find(name)
		if known && !l.fleet.Clusters[cluster].View.Missing || !l.knowsClusters && mayNameCluster(name) {
			continue
		}
		l.addAbout(about(namedCluster, field, name), finding.UnknownCluster, owner, owner.FieldSource(field),
			"%s names the cluster %q, which does not exist%s", field, name, l.adviseOnCluster(name))
	}
}

func mayNameCluster(name string) bool {
	return manifest.IsPlaceholder(name) || len(validation.IsDNS1123Label(name)) == 0
}

// adviseOnCluster returns the end of a message about a name that no cluster has.
func (l *linter) adviseOnCluster(name string) string {
	if mayNameCluster(name) {
		return l.suggestCluster(name)
	}
	if parts := foldedNames(name); len(parts) > 1 {
		return fmt.Sprintf(": that is %d names in one string. Write [%s]", len(parts), strings.Join(parts, ", "))
	}
	return cmp.Or(l.suggestCluster(name), ": a cluster's name has only lower-case letters, digits and -")
}

// foldedNames splits a list that has become one string, through a missing comma, an item that is indented too far, or
// a template that prints it whole.
func foldedNames(text string) []string {
	parts := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`,;[]"'，`, r)
	})
	return slices.DeleteFunc(parts, func(part string) bool { return part == "-" })
}

func (l *linter) suggestCluster(name string) string {
	if suggestion, known := l.suggestions[name]; known {
		return suggestion
	}
	if l.suggestions == nil {
		l.suggestions = map[string]string{}
	}
	l.suggestions[name] = SuggestCluster(l.fleet.Scheduler, name)
	return l.suggestions[name]
}

// SuggestCluster returns the end of a message that offers a cluster with a similar name, or "" if there is none.
func SuggestCluster(fleet *policy.Fleet, name string) string {
	others := slices.DeleteFunc(fleet.Names(fleet.All()), func(other string) bool { return other == name })
	return manifest.Suggest(name, others)
}
