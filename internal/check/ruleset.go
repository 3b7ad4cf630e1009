package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/manifest/selector"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// RuleSet is a rules file: the user's own intent, and changes to the built-in rules.
type RuleSet struct {
	manifest.Versioned
	Rules      []*userRule                `json:"rules"`
	Severities map[string]result.Severity `json:"severities"`
	Ignore     []ignoreEntry              `json:"ignore"`
}

// ignored is the severity that turns a rule off.
const ignored result.Severity = "off"

// userRule is some conditions on workloads or clusters. All that are set must hold.
type userRule struct {
	Name     string          `json:"name"`
	Severity result.Severity `json:"severity"`
	Message  string          `json:"message"`

	Workloads         selector.Any     `json:"workloads"`
	MinClusters       int              `json:"minClusters"`
	MinRegions        int              `json:"minRegions"`
	MaxShare          *Share           `json:"maxShare"`
	AllowedClusters   selector.Any     `json:"allowedClusters"`
	ForbiddenClusters selector.Any     `json:"forbiddenClusters"`
	Placement         map[string]int32 `json:"placement"`
	Survives          *survival        `json:"survives"`
	CEL               string           `json:"cel"`

	Clusters       selector.Any     `json:"clusters"`
	MaxUtilisation map[string]Share `json:"maxUtilisation"`

	source  manifest.Source
	program *expression
}

// HasCeilings reports whether any rule limits a cluster's use.
func (s *RuleSet) HasCeilings() bool {
	return slices.ContainsFunc(s.Rules, func(r *userRule) bool { return r.MaxUtilisation != nil })
}

// HasSurvives reports whether any rule asks what outlasts a failure.
func (s *RuleSet) HasSurvives() bool {
	return slices.ContainsFunc(s.Rules, func(r *userRule) bool { return r.Survives != nil })
}

// Bars reports whether a rule keeps a workload out of a cluster.
func (s *RuleSet) Bars(w *resolve.Workload, cluster *resolve.Cluster) bool {
	return slices.ContainsFunc(s.Rules, func(r *userRule) bool {
		return r.applies(w) && (r.leavesOut(cluster) || r.forbids(cluster))
	})
}

// Has reports whether one of the user's own rules has a name.
func (s *RuleSet) Has(name string) bool {
	return slices.ContainsFunc(s.Rules, func(r *userRule) bool { return r.Name == name })
}

// summaries returns one sentence about each rule, built in or the user's.
func (s *RuleSet) summaries() map[string]string {
	summaries := finding.Summaries()
	for _, r := range s.Rules {
		summaries[r.Name] = cmp.Or(r.Message, "A rule from "+r.source.File)
	}
	return summaries
}

// severity returns what a finding is worth to the user.
func (s *RuleSet) severity(f result.Finding) result.Severity {
	if s.ignores(finding.Rule(f.Rule), subjectOf(f)) {
		return ignored
	}
	if severity := s.Severities[f.Rule]; severity != "" {
		return severity
	}
	for _, r := range s.Rules {
		if r.Name == f.Rule {
			return r.Severity
		}
	}
	return f.Severity
}

func (r *userRule) id() finding.Rule { return finding.Rule(r.Name) }

// applies leaves out what has no replicas, unless the rule names its workloads.
func (r *userRule) applies(w *resolve.Workload) bool {
	if len(r.Workloads) == 0 {
		return w.HasReplicas()
	}
	return w.IsPickedBy(r.Workloads)
}

func (r *userRule) judgesWorkloads() bool {
	return r.MinClusters > 0 ||
		r.MinRegions > 0 ||
		r.MaxShare != nil ||
		r.AllowedClusters != nil ||
		len(r.ForbiddenClusters) > 0 ||
		r.Placement != nil ||
		r.CEL != "" ||
		r.Survives != nil
}

func (r *userRule) limitsUseOf(cluster *resolve.Cluster) bool {
	return r.MaxUtilisation != nil && r.Clusters.MatchesOrEmpty(&cluster.Object.Header)
}

func (r *userRule) leavesOut(cluster *resolve.Cluster) bool {
	return r.AllowedClusters != nil && !r.AllowedClusters.Matches(&cluster.Object.Header)
}

func (r *userRule) forbids(cluster *resolve.Cluster) bool {
	return r.ForbiddenClusters.Matches(&cluster.Object.Header)
}

// explain puts the user's own message, if there is one, before a finding's.
func (r *userRule) explain(format string, args ...any) string {
	message := fmt.Sprintf(format, args...)
	if r.Message == "" {
		return message
	}
	return r.Message + ": " + message
}
