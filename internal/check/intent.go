package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/result"
)

// condition is one of the things that a user's rule asks of a workload.
type condition struct {
	// breach says how an outcome breaks it, or returns "".
	breach func(o *policy.Outcome) string
	// possible reports whether bounds allow an outcome that breaks it.
	possible func(b *policy.Bounds) bool
}

// applies leaves out what has no replicas, unless the rule names its workloads.
func (r *userRule) applies(w *model.Workload) bool {
	return r.Workloads.Matches(w.Header) || len(r.Workloads) == 0 && w.Spec.Replicas > 0
}

func (s *RuleSet) tests(a *model.Analysis, w *model.Workload) []test {
	var tests []test
	for _, r := range s.Rules {
		if !r.judgesWorkloads() || !r.applies(w) {
			continue
		}
		conditions := (intent{a, w}).conditions(r)
		breaches := func(o *policy.Outcome) (found []string) {
			for _, c := range conditions {
				if breach := c.breach(o); breach != "" {
					found = append(found, breach)
				}
			}
			return found
		}
		tests = append(tests, test{
			rule:  Rule(r.Name),
			doubt: "that it breaks this rule",
			harm:  func(o *policy.Outcome) int64 { return int64(len(breaches(o))) },
			worst: func(b *policy.Bounds) (broken int64) {
				for _, c := range conditions {
					broken += one(c.possible(b))
				}
				return broken
			},
			describe: func(o *policy.Outcome) string {
				return strings.TrimSuffix(fmt.Sprintf("it ends on %s: %s. %s", a.DescribeTargets(o.Targets), strings.Join(breaches(o), "; "), r.Message), ". ")
			},
		})
	}
	return tests
}

// intent builds the conditions on one workload.
type intent struct {
	*model.Analysis
	w *model.Workload
}

func (in intent) conditions(r *userRule) []condition {
	var list []condition
	if r.MinClusters > 0 {
		list = append(list, in.spreadOver(r.MinClusters, "clusters", func(s *model.Site) string { return s.Name }))
	}
	if r.MinRegions > 0 {
		list = append(list, in.spreadOver(r.MinRegions, "regions", func(s *model.Site) string { return s.Spec.Region }))
	}
	if r.MaxShare != nil {
		list = append(list, in.atMost(*r.MaxShare))
	}
	if r.AllowedClusters != nil {
		list = append(list, in.avoiding("not allowed", r.leavesOut))
	}
	if len(r.ForbiddenClusters) > 0 {
		list = append(list, in.avoiding("forbidden", r.forbids))
	}
	if r.Placement != nil {
		list = append(list, in.exactly(r.Placement))
	}
	if r.Survives != nil && !in.FailsOver() {
		list = append(list, in.surviving(r.Survives))
	}
	if r.program != nil {
		list = append(list, condition{r.program.against(in.Analysis, in.w), func(*policy.Bounds) bool { return true }})
	}
	return list
}

// present returns the targets that have replicas, or a copy of what has none.
func (in intent) present(o *policy.Outcome) []policy.Target {
	return slices.DeleteFunc(slices.Clone(o.Targets), func(t policy.Target) bool { return t.Replicas == 0 && !in.w.CopiedWhole() })
}

func (in intent) spreadOver(least int, noun string, domainOf func(*model.Site) string) condition {
	return condition{
		breach: func(o *policy.Outcome) string {
			domains := map[string]bool{}
			for _, t := range in.present(o) {
				domains[domainOf(in.Sites[t.Cluster])] = true
			}
			if delete(domains, ""); len(domains) < least {
				return fmt.Sprintf("that is %d of the %d %s required", len(domains), least, noun)
			}
			return ""
		},
		possible: func(b *policy.Bounds) bool {
			sure, most := map[string]bool{}, map[string]int64{}
			for slot, span := range b.Spans {
				domain := domainOf(in.Sites[in.w.Reach[slot]])
				if most[domain] += int64(span.Max); span.Min > 0 && domain != "" {
					sure[domain] = true
				}
			}
			// Nor can it be in too few if the largest of them cannot hold all its replicas.
			held := most[""]
			delete(most, "")
			sizes := slices.Sorted(maps.Values(most))
			for _, size := range sizes[max(0, len(sizes)-least+1):] {
				held += size
			}
			return len(sure) < least && (held >= int64(in.w.Spec.Replicas) || b.Statuses.AnyRefused())
		},
	}
}

func (in intent) atMost(limit Share) condition {
	return condition{
		breach: func(o *policy.Outcome) string {
			var total int64
			for _, t := range o.Targets {
				total += int64(t.Replicas)
			}
			for _, t := range o.Targets {
				if int64(t.Replicas) > limit.Of(total) {
					return fmt.Sprintf("%s has %d of %d replicas, more than %s", in.Sites[t.Cluster].Name, t.Replicas, total, limit)
				}
			}
			return ""
		},
		possible: func(b *policy.Bounds) bool {
			var total int64
			for _, span := range b.Spans {
				total += int64(span.Min)
			}
			if !b.Statuses.AnyRefused() {
				total = max(total, int64(in.w.Spec.Replicas))
			}
			return slices.ContainsFunc(b.Spans, func(span policy.Span) bool { return int64(span.Max) > limit.Of(total) })
		},
	}
}

func (in intent) avoiding(why string, barred func(*model.Site) bool) condition {
	return condition{
		breach: func(o *policy.Outcome) string {
			var names []string
			for _, t := range in.present(o) {
				if barred(in.Sites[t.Cluster]) {
					names = append(names, in.Sites[t.Cluster].Name)
				}
			}
			if names == nil {
				return ""
			}
			return why + ": " + result.Enumerate(names, "clusters")
		},
		possible: func(b *policy.Bounds) bool {
			for slot, span := range b.Spans {
				if (span.Max > 0 || in.w.CopiedWhole()) && barred(in.Sites[in.w.Reach[slot]]) {
					return true
				}
			}
			return false
		},
	}
}

func (in intent) exactly(placement map[string]int32) condition {
	want := maps.Clone(placement)
	maps.DeleteFunc(want, func(_ string, replicas int32) bool { return replicas == 0 })
	breach := func(o *policy.Outcome) string {
		got := map[string]int32{}
		for _, share := range in.Shares(o.Targets) {
			got[share.Cluster] = share.Replicas
		}
		if maps.Equal(got, want) {
			return ""
		}
		var parts []string
		for _, name := range slices.Sorted(maps.Keys(want)) {
			parts = append(parts, fmt.Sprint(name, " ", want[name]))
		}
		return "the rule expects " + cmp.Or(strings.Join(parts, ", "), "nowhere")
	}
	return condition{breach, func(b *policy.Bounds) bool {
		return breach(in.w.First[0]) != "" || slices.ContainsFunc(b.Spans, func(span policy.Span) bool { return span.Min != span.Max })
	}}
}
