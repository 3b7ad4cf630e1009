package lint

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
)

// eventRules are about what applying does. That the base had such a finding too does not excuse the change.
var eventRules = []finding.Rule{
	finding.RolloutBlocked, finding.MayPreempt, finding.NeedsScaleUp, finding.RefusedUpdate, finding.CountReset,
	finding.VolumesLeft, finding.VolumesDeleted,
	finding.CountRetained, finding.LeftRunning,
}

// lastingCauses outlive the change that brought them, so they count again only for one that touches the object.
var lastingCauses = []cause{unmanagedObject, awaitedPod}

// NewAdvisories returns the advisories that a change brings: those that the base does not have, and every doubt
// about something that the change touches.
func NewAdvisories(p, base *predict.Prediction, touched func(object string) bool) []result.Finding {
	lintedBase := parallel.Start(func() map[key]bool { return keysInBase(base) })
	l := lintAll(p)
	inBase := lintedBase()
	l.advisories = slices.DeleteFunc(l.advisories, func(a advisory) bool {
		isEvent := a.isEvent
		if slices.Contains(lastingCauses, a.subject.cause) {
			isEvent = touched(a.finding.Object)
		}
		isTouchedDoubt := finding.IsDoubt(a.finding) && touched(a.finding.Object)
		isNew := slices.ContainsFunc(a.keys(), func(k key) bool { return !inBase[k] })
		return !isNew && !isEvent && !isTouchedDoubt
	})
	l.withoutOldRefusals(base)
	l.renames(base)
	return findingsOf(l.advisories)
}

func keysInBase(base *predict.Prediction) map[key]bool {
	keys := map[key]bool{}
	for _, a := range lintAll(base).advisories {
		for _, k := range a.keys() {
			keys[k] = true
		}
		k := a.keys()[0]
		// A workload that had no policy cannot lose it, whichever of the two rules said so.
		if k.rule == finding.NoPolicy || k.rule == finding.Orphaned {
			keys[key{rule: finding.Orphaned, object: k.object}] = true
			keys[key{rule: finding.NoPolicy, object: k.object}] = true
		}
	}
	return keys
}
