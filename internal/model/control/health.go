package control

import (
	"cmp"
	"maps"
	"slices"
	"time"

	workv1 "github.com/karmada-io/api/work/v1alpha2"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
)

// defaultUnhealthyToleration is Karmada's default for failover.application's tolerationSeconds.
const defaultUnhealthyToleration = 5 * time.Minute

// healthReport is what a binding's status says of a copy that is not healthy.
type healthReport struct {
	// health is Unhealthy, or Unknown for a copy that has not been applied.
	health workv1.ResourceHealth
	since  time.Time
	// wasHealthy is true if the copy was there, and healthy, when an eviction gave it more to run.
	wasHealthy bool
}

// Health returns what Karmada last heard of a target of a binding.
func (p *Page) Health(c Copy) workv1.ResourceHealth {
	report, _ := p.places.health.get(p.view(), c)
	return cmp.Or(report.health, workv1.ResourceHealthy)
}

// WasHealthyAtEviction reports whether a target of a binding was healthy until it took in evicted replicas.
func (p *Page) WasHealthyAtEviction(c Copy) bool {
	report, found := p.places.health.get(p.view(), c)
	return !found || report.wasHealthy
}

// reportHealth replaces every report. One that has not changed keeps its time, which application failover goes by.
func (m *mode) reportHealth(health map[Copy]workv1.ResourceHealth) {
	m.health.takeAll(m)
	if len(health) == 0 {
		return
	}
	evicted := m.targetsOfNewlyEvicted()
	for _, where := range slices.SortedFunc(maps.Keys(health), compareCopies) {
		report, found := m.health.get(m.view, where)
		if report.health != health[where] {
			report = healthReport{health: health[where], since: m.now(), wasHealthy: !found && evicted[where]}
		}
		m.health.put(m, where, report)
	}
}

// targetsOfNewlyEvicted returns the remaining targets of the bindings that have just lost one.
func (v view) targetsOfNewlyEvicted() map[Copy]bool {
	targets := map[Copy]bool{}
	for _, binding := range v.bindings.all(v) {
		if binding.progress.NewEvictions == 0 {
			continue
		}
		for _, target := range binding.Spec.Clusters {
			targets[Copy{binding.Template(), target.Name}] = true
		}
	}
	return targets
}

func compareCopies(a, b Copy) int {
	return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.Cluster, b.Cluster))
}

// applicationFailoverController evicts unhealthy copies of the workloads whose policies ask for it.
func applicationFailoverController(p *places) controller[bindingTarget] {
	return controller[bindingTarget]{
		name:     "Fail over",
		guard:    "a copy has been unhealthy for its toleration",
		arcs:     edits(p.bindings, p.queue).reading(p.health, p.policies, p.clock),
		subjects: unhealthyTargets,
		due:      applicationFailoverDue,
		act:      evictUnhealthy,
	}
}

func unhealthyTargets(v view) []bindingTarget {
	if v.health.empty(v) {
		return nil
	}
	return v.targetsWhere(func(where Copy) bool {
		report, _ := v.health.get(v, where)
		return report.health == workv1.ResourceUnhealthy
	})
}

func applicationFailoverDue(v view, target bindingTarget) (time.Time, bool) {
	binding, _ := v.bindings.get(v, target.binding)
	behavior := v.failoverOf(binding).Application
	if behavior == nil {
		return time.Time{}, false
	}
	// Without the gate, each attempt at a graceful eviction ends in an error.
	if manifest.IsGraceful(behavior.PurgeMode) && !v.Karmada.On(karmadaconfig.GracefulEviction) {
		return time.Time{}, false
	}
	report, _ := v.health.get(v, Copy{binding.Template(), target.cluster})
	toleration := secondsOr(behavior.DecisionConditions.TolerationSeconds, defaultUnhealthyToleration)
	return report.since.Add(toleration), true
}

func evictUnhealthy(m *mode, target bindingTarget) {
	binding, _ := m.bindings.get(m.view, target.binding)
	behavior := m.failoverOf(binding).Application
	task := workv1.GracefulEvictionTask{
		FromCluster:        target.cluster,
		Reason:             workv1.EvictionReasonApplicationFailure,
		PurgeMode:          behavior.PurgeMode,
		GracePeriodSeconds: behavior.GracePeriodSeconds,
		CreationTimestamp:  m.timestamp(),
	}
	m.evict(target.binding, task)
}
