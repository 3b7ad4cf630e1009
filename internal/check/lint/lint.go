package lint

import (
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Advisories returns the findings that hold whatever the run: doubts about the input, fields that do nothing, and what
// is not modelled.
func Advisories(p *predict.Prediction) []result.Finding {
	return findingsOf(lintAll(p).advisories)
}

func lintAll(p *predict.Prediction) *linter {
	l := newLinter(p)
	l.notices()
	l.updates()
	l.updatesInMembers()
	l.clusters()
	l.unmodelled()
	l.policies()
	l.claims()
	l.overrides()
	l.quotas()
	l.propagatedAdmission()
	l.irreplaceablePods()
	l.unknownVolumes()
	l.namespaces()
	l.objectQuotas()
	l.services()
	l.customResources()
	l.selectors()
	l.lifecycle()
	for _, w := range p.Fleet.Workloads {
		l.needs(w)
		l.dependenciesInConflict(w)
		l.volumes(w)
		l.retry(w)
		l.uneven(w)
		l.indexedJob(w)
		l.preemptionAndScaleUp(w)
		l.rollout(w)
		l.latency(w)
	}
	return l
}

func newLinter(p *predict.Prediction) *linter {
	return &linter{fleet: p.Fleet, prediction: p, knowsClusters: true}
}

// linter collects the advisories about one input.
type linter struct {
	fleet *resolve.Fleet
	// prediction is nil if the files are judged alone. Only the steps that Files lists may run then.
	prediction *predict.Prediction
	// knowsClusters is true if a cluster that is not in the input does not exist.
	knowsClusters bool
	// uncovered has the workloads whose policy may well be somewhere else than in the input.
	uncovered  map[*resolve.Workload]bool
	advisories []advisory
	// suggestions caches SuggestCluster, since many policies may repeat one misspelt name.
	suggestions map[string]string
}

// advisory is a finding, with what tells it apart from others of the same rule and object.
type advisory struct {
	finding result.Finding
	subject subject
	// parts, if set, are the clusters or objects that it is about. It is new if the base lacks it for any of them.
	parts []string
	// isEvent is true if it is about what applying does, so that it counts even if the base had it too.
	isEvent bool
}

// singleCauseRules have findings that are all mended in the same way.
var singleCauseRules = []finding.Rule{finding.NoPolicy, finding.NotDivided, finding.ClaimRace, finding.MissingSummary}

// add reports a finding. If the base of a change has any of this rule about this object, it is not new.
// The result is valid until the next finding is added.
func (l *linter) add(
	rule finding.Rule, object fmt.Stringer, at manifest.Source, format string, args ...any,
) *result.Finding {
	return l.addAbout(subject{}, rule, object, at, format, args...)
}

// addAbout is add for a rule that one object can break in several ways. It is new unless the base has the same subject.
func (l *linter) addAbout(
	s subject, rule finding.Rule, object fmt.Stringer, at manifest.Source, format string, args ...any,
) *result.Finding {
	message := fmt.Sprintf(format, args...)
	if read, isObject := object.(manifest.Object); isObject {
		message = read.Head().WithoutQuotedSecrets(message)
	}
	f := finding.New(rule, object.String(), at, message)
	if s != (subject{}) || slices.Contains(singleCauseRules, rule) {
		f.Group = string(s.cause) + "/" + s.values
	}
	l.advisories = append(l.advisories, advisory{finding: f, subject: s, isEvent: slices.Contains(eventRules, rule)})
	return &l.advisories[len(l.advisories)-1].finding
}

// addPerPart is addAbout for a finding that says the same of several parts, so that one with fewer is not new.
func (l *linter) addPerPart(
	s subject, parts []string, rule finding.Rule, object fmt.Stringer, at manifest.Source, format string, args ...any,
) {
	l.addAbout(s, rule, object, at, format, args...)
	l.advisories[len(l.advisories)-1].parts = parts
}

// notModelled reports something about a workload that the prediction leaves out.
func (l *linter) notModelled(s subject, w *resolve.Workload, format string, args ...any) {
	l.addAbout(s, finding.NotModelled, w, w.Header.Source, format, args...)
}

func findingsOf(advisories []advisory) []result.Finding {
	var findings []result.Finding
	for _, a := range advisories {
		findings = append(findings, a.finding)
	}
	return findings
}

// objectName stands for an object of which only the name is known.
type objectName string

func (n objectName) String() string { return string(n) }
