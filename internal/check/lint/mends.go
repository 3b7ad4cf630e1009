package lint

import (
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Mend is the one edit that a finding calls for. Whether it does any harm is for the caller to find out.
type Mend struct {
	// Rules and About say which findings it is for: those of any of the rules, about any of the objects.
	Rules []finding.Rule
	About []string
	// Object is what to edit, and Text says how.
	Object manifest.Object
	Text   string
	// Either EditSpec changes the object's spec as it is written, or Labels are added to the object.
	EditSpec func(spec manifest.Fields)
	Labels   map[string]string
	// OnlyRemoves is true if it takes out a field that does nothing.
	OnlyRemoves bool
	// ChangesIntent is true if it has the object say what its author meant, so that where pods go now is no guide.
	ChangesIntent bool
}

// Mends returns the edits for the advisories that have just one obvious cure.
func Mends(p *predict.Prediction) []Mend {
	l := newLinter(p)
	mends := slices.Concat(l.selectorMends(), l.dependencyMends())

	l.policies()
	l.lifecycle()
	objects := map[string]manifest.Object{}
	for _, o := range p.Fleet.State.Set.Objects {
		switch o.(type) {
		case *manifest.Policy, *manifest.Template:
			objects[o.Head().String()] = o
		}
	}
	for _, a := range l.advisories {
		rule := finding.Rule(a.finding.Rule)
		m := Mend{Rules: []finding.Rule{rule}, About: []string{a.finding.Object}, Object: objects[a.finding.Object]}
		switch {
		case m.Object == nil:
		case rule == finding.UnknownCluster:
			m.Text, m.EditSpec = l.clusterNameCorrections(m.Object)
			m.ChangesIntent = true
		case rule == finding.IneffectiveField:
			m.Text, m.EditSpec = removal(a.subject)
			m.OnlyRemoves = true
		case a.subject.cause == undoneByKarmada && isDeployment(m.Object.Head().Key):
			m.Text = "add the label " + resolve.RetainReplicasLabel + ", so that Karmada leaves the count to each member's autoscaler"
			m.Labels = map[string]string{resolve.RetainReplicasLabel: "true"}
			m.ChangesIntent = true
		}
		isSame := func(other Mend) bool { return other.Object == m.Object && other.Text == m.Text }
		if m.Text != "" && (len(mends) == 0 || !isSame(mends[len(mends)-1])) {
			mends = append(mends, m)
		}
	}
	return mends
}

// dependencyMends turns on propagateDeps in the policies whose pods lack an object that it would send.
func (l *linter) dependencyMends() (mends []Mend) {
	if !l.fleet.Config.Karmada.On(karmadaconfig.PropagateDeps) {
		return nil
	}
	positions := map[*manifest.Policy]int{}
	for _, w := range l.fleet.Workloads {
		wouldSend := func(need resolve.Need) bool {
			isUnsent := slices.Contains([]resolve.Lack{resolve.NotSent, resolve.SentInSomeRuns, resolve.Withdrawn}, need.Lack)
			return isUnsent && need.Delivery.Key.Namespace != "" && need.Delivery.Exists() && len(l.clustersToReport(w, &need)) > 0
		}
		pp := w.Claim.Policy
		if pp == nil || pp.Spec.PropagateDeps || !slices.ContainsFunc(w.Needs, wouldSend) {
			continue
		}
		if _, known := positions[pp]; !known {
			positions[pp] = len(mends)
			mends = append(mends, Mend{
				Rules:    []finding.Rule{finding.MissingDependency, finding.UnknownDependency},
				Object:   pp,
				Text:     "set propagateDeps, so that what the pods refer to goes with them",
				EditSpec: func(spec manifest.Fields) { spec["propagateDeps"] = true },
			})
		}
		m := &mends[positions[pp]]
		m.About = append(m.About, w.String())
	}
	return mends
}

// removal returns the edit that takes a field which does nothing out of a policy. The text is empty if there is none:
// an affinity is never dropped, and a selector that cannot be parsed has to be written again by its author.
func removal(s subject) (text string, edit func(spec manifest.Fields)) {
	fromScheduling := func(fields ...string) func(manifest.Fields) {
		return func(spec manifest.Fields) {
			scheduling := manifest.Dig(spec, "placement", "replicaScheduling")
			maps.DeleteFunc(scheduling, func(field string, _ any) bool { return slices.Contains(fields, field) })
		}
	}
	switch s.cause {
	case selectorBesideName:
		return "remove the labelSelector beside the name " + s.values, func(spec manifest.Fields) {
			for _, selector := range manifest.Items(spec["resourceSelectors"]) {
				if selector["name"] == s.values {
					delete(selector, "labelSelector")
				}
			}
		}
	case spreadUnderStaticWeights:
		return "remove spreadConstraints, which static weights ignore", func(spec manifest.Fields) {
			delete(manifest.Dig(spec, "placement"), "spreadConstraints")
		}
	case spreadGroupsNotCounted:
		return "remove the " + s.values + " constraint, whose groups Karmada does not count", func(spec manifest.Fields) {
			removeSpreadBy(manifest.Dig(spec, "placement"), s.values)
		}
	case weightsUnderDuplicated:
		return "remove the settings for dividing, which Duplicated ignores",
			fromScheduling("replicaDivisionPreference", "weightPreference")
	case weightsUnderAggregated:
		return "remove weightPreference, which Aggregated ignores", fromScheduling("weightPreference")
	case staticBesideDynamicWeights:
		return "remove staticWeightList, which dynamicWeight overrules", func(spec manifest.Fields) {
			delete(manifest.Dig(spec, "placement", "replicaScheduling", "weightPreference"), "staticWeightList")
		}
	case evictionOff:
		return "remove cluster failover and tolerationSeconds, since this Karmada evicts nothing. " +
			"To have them work, turn eviction on instead", removeEvictionSettings
	case gateOff:
		if s.values != "workloadAffinity" {
			text = "remove " + s.values + ". To have it work, turn on its feature gate instead"
		}
		return text, func(spec manifest.Fields) { delete(spec, s.values) }
	default:
		return "", nil
	}
}

func removeSpreadBy(placement manifest.Fields, field string) {
	var kept []any
	for _, constraint := range manifest.Items(placement["spreadConstraints"]) {
		if constraint["spreadByField"] != field {
			kept = append(kept, constraint)
		}
	}
	delete(placement, "spreadConstraints")
	if kept != nil {
		placement["spreadConstraints"] = kept
	}
}

func removeEvictionSettings(spec manifest.Fields) {
	failover := manifest.Dig(spec, "failover")
	delete(failover, "cluster")
	if len(failover) == 0 {
		delete(spec, "failover")
	}
	for _, toleration := range manifest.Items(manifest.Dig(spec, "placement")["clusterTolerations"]) {
		delete(toleration, "tolerationSeconds")
	}
}
