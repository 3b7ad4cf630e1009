package lint

import (
	"errors"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/interpret"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

const (
	lacksObject           cause = "lacksObject"
	uncheckedSecurity     cause = "uncheckedSecurity"
	dependenciesByWebhook cause = "dependenciesByWebhook"
	overObjectQuota       cause = "overObjectQuota"
)

// needs reports the objects that a workload's pods refer to, and that a cluster does not have or may not.
func (l *linter) needs(w *resolve.Workload) {
	var unheard []string
	var unheardIn []policy.ClusterID
	for i := range w.Needs {
		need := &w.Needs[i]
		clusters := l.clustersToReport(w, need)
		switch {
		case len(clusters) == 0:
		case need.Lack == resolve.Unheard:
			unheard = append(unheard, need.Subject())
			unheardIn = append(unheardIn, clusters...)
		default:
			l.missingDependency(w, need, clusters)
		}
	}
	if unheard != nil {
		slices.Sort(unheardIn)
		l.unknownDependencies(w, unheard, l.names(slices.Compact(unheardIn)))
	}
	if errors.Is(w.DependencyError, interpret.ErrAsksWebhook) && w.PodsKnown() {
		l.notModelled(about(dependenciesByWebhook), w, "it is not known what propagateDeps sends with it: %v", w.DependencyError)
	}
	clusters := l.prediction.ClustersWithPods(w, w.UncheckedSecurity)
	if clusters != nil && (w.Edited() || l.addsPods(w, clusters)) {
		l.notModelled(about(uncheckedSecurity), w,
			"its namespace enforces Pod Security in %s, and its pods' spec is not known well enough to check that. "+
				"If it is from a snapshot, take a new one, or give its manifest with -f",
			l.enumerate(clusters))
	}
}

func (l *linter) addsPods(w *resolve.Workload, clusters []policy.ClusterID) bool {
	return slices.ContainsFunc(clusters, func(id policy.ClusterID) bool { return l.prediction.MaxAdded(w, id) > 0 })
}

// clustersToReport leaves out what has another finding, and doubts about pods that stay as they are.
func (l *linter) clustersToReport(w *resolve.Workload, need *resolve.Need) []policy.ClusterID {
	if need.Lack == resolve.RefusedByQuota {
		return nil
	}
	return slices.DeleteFunc(l.prediction.ClustersLacking(w, need), func(cluster policy.ClusterID) bool {
		return need.Lack == resolve.Unheard && w.Header.Stored && w.IsIn(cluster) && l.prediction.MaxAdded(w, cluster) == 0
	})
}

func (l *linter) missingDependency(w *resolve.Workload, need *resolve.Need, lacking []policy.ClusterID) {
	clusters := l.names(lacking)
	rule, effect := finding.MissingDependency, "cannot start"
	if need.Reference.ToPull {
		rule, effect = finding.UnknownDependency, "cannot pull private images"
	}
	l.addPerPart(about(lacksObject, need.Subject()), clusters, rule, w, w.Header.FieldSource("template"),
		"its new pods %s in %s without %s, %s",
		effect, result.Enumerate(clusters, "clusters"), need.Subject(), l.whyAndFix(w, need))
	// More pods that cannot start are worse than what the base had.
	l.advisories[len(l.advisories)-1].isEvent = !need.Reference.ToPull && l.addsPods(w, lacking)
}

// whyAndFix ends a sentence about a missing object, and adds one that says what to do.
func (l *linter) whyAndFix(w *resolve.Workload, need *resolve.Need) string {
	d := need.Delivery
	send := fmt.Sprintf("Have a policy send the %s there", d.Key.Kind)
	switch {
	case d.Key.Kind == "Namespace" && d.Own == nil:
		send = "Remove its label skip-auto-propagation"
	case d.Key.Namespace != "" && !l.prediction.Fleet.PropagatesDependencies(w):
		send += ", or set propagateDeps in the workload's policy"
	}
	provided := ". If members have it on their own, name it in --member-provides"
	switch need.Lack {
	case resolve.KeyMissing:
		return "which is not in its data. Add the key, or mark the reference as optional"
	case resolve.NotListed:
		return "which is neither in the input nor among the member's objects. Correct the name, or add the object"
	case resolve.SentInSomeRuns:
		return "which gets there only in some runs. " + send
	case resolve.Withdrawn:
		if !d.Exists() {
			return "which is deleted. Keep it, or remove the reference"
		}
		return "which Karmada takes away from there. " + send
	}
	return "which nothing sends there. " + send + provided
}

func (l *linter) unknownDependencies(w *resolve.Workload, objects, clusters []string) {
	var parts []string
	for _, object := range objects {
		for _, cluster := range clusters {
			parts = append(parts, object+" in "+cluster)
		}
	}
	l.addPerPart(about(lacksObject), parts, finding.UnknownDependency, w, w.Header.FieldSource("template"),
		"its pods need %s, which the input does not show to exist in %s. "+
			"Add what is missing to the input or, if members have it on their own, name it in --member-provides",
		result.Enumerate(objects, "objects"), result.Enumerate(clusters, "clusters"))
}

// dependenciesInConflict reports what a workload takes along to a member that has its own object of that name.
func (l *linter) dependenciesInConflict(w *resolve.Workload) {
	fleet := l.prediction.Fleet
	for _, key := range w.Dependencies {
		d := fleet.DeliveryOf(key)
		if d.With[0] != w {
			continue // it is reported once
		}
		var clusters []policy.ClusterID
		for _, c := range fleet.Clusters {
			if fleet.ConflictsIn(d, c) && d.MayBeOffered(c.ID, l.prediction.Targeted) {
				clusters = append(clusters, c.ID)
			}
		}
		if clusters != nil {
			l.addAbout(about(unmanagedObject, l.names(clusters)...), finding.RefusedUpdate, d.Header(), d.Header().Source,
				"it never reaches %s, where a %s of that name exists that Karmada did not make. Set conflictResolution: "+
					"Overwrite in the policy of %s to take that over, or delete it there", l.enumerate(clusters), key.Kind, w)
		}
	}
}

// objectQuotas reports the objects for which a member's quota has no room.
func (l *linter) objectQuotas() {
	p := l.prediction
	type refusal struct {
		resolve.OverQuota
		clusters []string
	}
	var refusals []*refusal
	byCause := map[resolve.OverQuota]*refusal{}
	for _, c := range p.Fleet.Clusters {
		for _, over := range c.OverQuota {
			d := p.Fleet.DeliveryOf(over.Object.Key)
			if !d.MayBeOffered(c.ID, p.Targeted) {
				continue
			}
			if byCause[over] == nil {
				byCause[over] = &refusal{OverQuota: over}
				refusals = append(refusals, byCause[over])
			}
			byCause[over].clusters = append(byCause[over].clusters, c.Name)
		}
	}
	for _, r := range refusals {
		verb := "can be refused"
		if r.Certain {
			verb = "is refused"
		}
		l.addPerPart(about(overObjectQuota), r.clusters, finding.RefusedUpdate, r.Object, r.Object.Source,
			"it %s in %s: %s. Raise that limit, or ask for less",
			verb, result.Enumerate(r.clusters, "clusters"), r.Reason)
		l.advisories[len(l.advisories)-1].isEvent = !r.Object.Stored && r.Object.Before == nil
	}
}
