package advise

import (
	"fmt"
	"slices"
	"strings"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/result"
)

// tweak is one edit of a placement.
type tweak struct {
	// cost is how far it departs from what the policy's author asked for.
	cost  int
	text  string
	apply func(placement manifest.Fields)
	// theme, if set, names a tweak that is worth trying on all policies at once.
	theme        string
	listsWeights bool
}

// The costs. Repairs come first, and what lets a workload into new clusters or changes its number of pods last.
const (
	repairCost   = 1
	reweighCost  = 2
	strategyCost = 3
	narrowCost   = 4
	pinCost      = 6
	widenCost    = 9
)

// fewClusters is the most that are each tried on their own.
const fewClusters = 8

// eachAffinity edits the affinity, or each affinity group.
func eachAffinity(edit func(affinity manifest.Fields)) func(manifest.Fields) {
	return func(placement manifest.Fields) {
		groups := manifest.Items(placement["clusterAffinities"])
		if len(groups) == 0 {
			if manifest.Dig(placement, "clusterAffinity") == nil {
				placement["clusterAffinity"] = manifest.Fields{}
			}
			edit(manifest.Dig(placement, "clusterAffinity"))
		}
		for _, group := range groups {
			edit(group)
			for _, overflow := range manifest.Items(group["overflowAffinities"]) {
				edit(overflow)
			}
		}
	}
}

func extend(field string, names []string) func(manifest.Fields) {
	return eachAffinity(func(affinity manifest.Fields) {
		list, _ := affinity[field].([]any)
		for _, name := range names {
			if !slices.Contains(list, any(name)) {
				list = append(list, name)
			}
		}
		affinity[field] = list
	})
}

func (s *subject) affinityTweaks() (tweaks []tweak) {
	var admitted, outside []int32
	for _, site := range s.Sites {
		if s.workloads[0].Rules.Admits(site.Index) {
			admitted = append(admitted, site.Index)
		} else if site.Ready() && !site.Missing {
			outside = append(outside, site.Index)
		}
	}
	exclude := func(cost int, theme, why string, bad func(int32) bool) {
		if names := s.Fleet.Names(slices.DeleteFunc(slices.Clone(admitted), func(c int32) bool { return !bad(c) })); len(names) > 0 && len(names) < len(admitted) {
			tweaks = append(tweaks, tweak{cost, "exclude " + result.Enumerate(names, "clusters") + why, extend("exclude", names), theme, false})
		}
	}
	reasons := s.reasonsToAvoid()
	for _, r := range reasons {
		exclude(repairCost, r.why, ": "+r.why, r.holds)
	}
	if len(tweaks) > 1 {
		exclude(repairCost+1, "unfit", ", each for one of those reasons", func(c int32) bool {
			return slices.ContainsFunc(reasons, func(r reason) bool { return r.holds(c) })
		})
	}
	exclude(narrowCost, "", ": pods can lack room there", func(c int32) bool { return s.crowded[c] })
	nearest := s.nearest(admitted)
	exclude(narrowCost, "nearest", ": further from users than the rest", func(c int32) bool { return nearest != nil && !slices.Contains(nearest, c) })
	for i := 0; len(admitted) <= fewClusters && i < len(admitted); i++ {
		if exclude(narrowCost, "", "", func(c int32) bool { return c == admitted[i] }); len(admitted) > 2 {
			exclude(pinCost, "", ", leaving only "+s.Sites[admitted[i]].Name, func(c int32) bool { return c != admitted[i] })
		}
	}
	const caution = ", which its author left out"
	if affinity := s.policy.Spec.Placement.ClusterAffinity; affinity != nil && outside != nil {
		for i := 0; len(affinity.ClusterNames) > 0 && i < min(len(outside), fewClusters); i++ {
			name := s.Sites[outside[i]].Name
			tweaks = append(tweaks, tweak{cost: widenCost, text: "admit " + name + caution, apply: extend("clusterNames", []string{name})})
		}
	}
	if outside != nil || len(s.policy.Spec.Placement.ClusterAffinities) > 1 {
		text := "drop its cluster affinity"
		if outside != nil {
			text += ", and so admit " + result.Enumerate(s.Fleet.Names(outside), "clusters") + caution
		}
		tweaks = append(tweaks, tweak{cost: widenCost + 2, text: text, apply: func(placement manifest.Fields) {
			delete(placement, "clusterAffinity")
			delete(placement, "clusterAffinities")
		}})
	}
	return tweaks
}

// reason is a test for the clusters that a policy's workloads should stay out of.
type reason struct {
	why   string
	holds func(cluster int32) bool
}

func (s *subject) reasonsToAvoid() []reason {
	forAny := func(test func(*model.Workload, int32) bool) func(int32) bool {
		return func(c int32) bool {
			return slices.ContainsFunc(s.workloads, func(w *model.Workload) bool { return test(w, c) })
		}
	}
	return []reason{
		{"not Ready", func(c int32) bool { return !s.Sites[c].Ready() }},
		{"too far from users", forAny(s.TooFar)},
		{"no latency is known", forAny(s.Unmapped)},
		{"against a rule", forAny(func(w *model.Workload, c int32) bool { return s.rules.Bars(w, s.Sites[c]) })},
	}
}

// nearest returns the nearer half of some clusters' figures, or nil if there are none.
func (s *subject) nearest(clusters []int32) (near []int32) {
	for _, c := range clusters {
		if _, known := s.Latency.ToCluster(s.Sites[c].Name); known {
			near = append(near, c)
		}
	}
	slices.SortStableFunc(near, func(a, b int32) int {
		x, _ := s.Latency.ToCluster(s.Sites[a].Name)
		y, _ := s.Latency.ToCluster(s.Sites[b].Name)
		return int(x - y)
	})
	return near[:(len(near)+1)/2]
}

func constraint(field policyv1.SpreadFieldValue, least, most int) manifest.Fields {
	return manifest.Fields{"spreadByField": string(field), "minGroups": float64(least), "maxGroups": float64(most)}
}

func (s *subject) spreadTweaks() (tweaks []tweak) {
	set := func(cost int, theme, text string, constraints ...any) {
		tweaks = append(tweaks, tweak{cost, text, func(placement manifest.Fields) { placement["spreadConstraints"] = constraints }, theme, false})
	}
	clusters, regions := len(s.open), map[string]bool{}
	for _, c := range s.open {
		regions[s.Sites[c].Spec.Region] = true
	}
	delete(regions, "")
	if written := s.policy.Spec.Placement.SpreadConstraints; len(written) > 0 {
		for _, relax := range []bool{false, true} {
			if constraints, notes := repaired(written, clusters, len(regions), relax); notes != nil {
				set(map[bool]int{false: repairCost, true: narrowCost}[relax], "", strings.Join(notes, "; "), constraints...)
			}
		}
		tweaks = append(tweaks, tweak{cost: pinCost, text: "drop the spread constraints", apply: func(placement manifest.Fields) { delete(placement, "spreadConstraints") }})
	}
	if clusters > 1 {
		set(pinCost, "one cluster", "use only one cluster at a time", constraint(policyv1.SpreadByFieldCluster, 1, 1))
	}
	for least := 2; least <= min(3, clusters); least++ {
		set(narrowCost, fmt.Sprint(least, " clusters"), fmt.Sprintf("spread over at least %d clusters", least), constraint(policyv1.SpreadByFieldCluster, least, clusters))
	}
	if len(regions) > 1 {
		set(narrowCost+1, "2 regions", "spread over at least 2 regions", constraint(policyv1.SpreadByFieldCluster, 2, clusters), constraint(policyv1.SpreadByFieldRegion, 2, len(regions)))
	}
	return tweaks
}

// repaired returns constraints that Karmada can meet, and what it changed. With relax, each may use all that there is.
func repaired(written []policyv1.SpreadConstraint, clusters, regions int, relax bool) (constraints []any, notes []string) {
	for _, c := range written {
		if c.SpreadByField == "" {
			if slices.ContainsFunc(written, func(other policyv1.SpreadConstraint) bool {
				return other.SpreadByField == policyv1.SpreadByFieldCluster
			}) {
				notes = append(notes, "drop spreadByLabel, which Karmada does not implement")
				continue
			}
			c.SpreadByField, notes = policyv1.SpreadByFieldCluster, append(notes, fmt.Sprintf("spread by cluster, since Karmada does not implement spreadByLabel: %s", c.SpreadByLabel))
		}
		available, counted := map[policyv1.SpreadFieldValue]int{policyv1.SpreadByFieldCluster: clusters, policyv1.SpreadByFieldRegion: regions}[c.SpreadByField]
		if counted && c.MinGroups > available && available > 0 {
			c.MinGroups, notes = available, append(notes, fmt.Sprintf("lower minGroups to the %s that there can be", result.Plural(available, string(c.SpreadByField))))
		}
		if counted && (c.MaxGroups == 0 || relax && c.MaxGroups < available) {
			c.MaxGroups = max(available, c.MinGroups)
			notes = append(notes, fmt.Sprintf("set maxGroups to %s", result.Plural(c.MaxGroups, string(c.SpreadByField))))
		}
		constraints = append(constraints, constraint(c.SpreadByField, c.MinGroups, max(c.MinGroups, c.MaxGroups)))
	}
	return constraints, notes
}
