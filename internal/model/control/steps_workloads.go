package control

import (
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/state"
)

// forEach is a step that does the same to each of some workloads.
func forEach(workloads []manifest.Key, a func(*places) arcs, act func(*mode, manifest.Key)) Step {
	return Step{
		arcs: a,
		act: func(m *mode) error {
			for _, workload := range workloads {
				act(m, workload)
			}
			return nil
		},
	}
}

// Scale sets the count of some workloads.
func Scale(workloads []manifest.Key, replicas int32) Step {
	a := func(p *places) arcs { return edits(p.templates, p.bindings, p.queue) }
	return forEach(workloads, a, func(m *mode, workload manifest.Key) { m.scale(workload, replicas) })
}

// Complete ends the pods of some Jobs.
func Complete(jobs []manifest.Key) Step {
	a := func(p *places) arcs { return edits(p.templates, p.queue) }
	return forEach(jobs, a, func(m *mode, job manifest.Key) {
		m.editPods(job, func(t *manifest.Template, _ manifest.Fields) { t.Pods.Finished = true })
	})
}

// Delete deletes some objects. They go at the next scheduling, together with their bindings and pods.
func Delete(objects []manifest.Key) Step {
	a := func(p *places) arcs { return edits(p.queue) }
	return forEach(objects, a, func(m *mode, object manifest.Key) { m.queue.put(m, object, deleted) })
}

// MarkUnhealthy marks the copies of some workloads in a cluster as unhealthy, until they are purged.
// The next scheduling reports that to Karmada, if the kind has a health check.
func MarkUnhealthy(workloads []manifest.Key, cluster string) Step {
	a := func(p *places) arcs { return edits(p.broken, p.queue) }
	return forEach(workloads, a, func(m *mode, workload manifest.Key) {
		m.broken.put(m, Copy{workload, cluster}, struct{}{})
		m.queue.put(m, workload, changed)
	})
}

// Rebalance does what a WorkloadRebalancer does: it has some workloads scheduled afresh.
func Rebalance(workloads []manifest.Key) Step {
	return Step{
		arcs: func(p *places) arcs { return edits(p.bindings, p.queue) },
		act: func(m *mode) error {
			for _, binding := range m.bindings.all(m.view) {
				if slices.Contains(workloads, binding.Template()) {
					binding.progress.Rebalance = true
					m.updateBinding(binding)
				}
			}
			return nil
		},
	}
}

// Load sets a metric of some workloads' autoscalers, as it is for each of the ready pods that they have now.
// The metric "" is an autoscaler's first.
func Load(workloads []manifest.Key, metric string, perPod float64) Step {
	return Step{
		arcs: func(p *places) arcs {
			return edits(p.autoscalers).reading(p.templates, p.bindings, p.policies, p.clusters, p.pods)
		},
		act: func(m *mode) error {
			for _, target := range scaleTargets(m.view) {
				if slices.Contains(workloads, target.Target()) {
					m.setLoad(target, metric, perPod)
				}
			}
			return nil
		},
	}
}

// setLoad remembers the total, which stays the same when the pods become more or fewer.
func (m *mode) setLoad(target scaleTarget, metric string, perPod float64) {
	if metric == "" {
		metric = target.MetricNames()[0]
	}
	memory, _ := m.autoscalers.get(m.view, target.memoryKey())
	loads := map[string]float64{}
	maps.Copy(loads, memory.loads)
	loads[metric] = perPod * float64(target.size(m.view).ready)
	memory.loads = loads
	m.autoscalers.put(m, target.memoryKey(), memory)
}

// scale sets the count in a workload's template or, if the input has only its binding, in that.
func (m *mode) scale(workload manifest.Key, replicas int32) {
	if m.templates.has(m.view, workload) {
		m.editPods(workload, state.SetCount(replicas))
		return
	}
	for key, binding := range m.bindings.all(m.view) {
		if binding.Template() == workload {
			edited := m.editableBinding(key)
			edited.Spec.Replicas = replicas
			m.updateBinding(edited)
		}
	}
}

// editPods changes the pods of a template and its spec, as kubectl would. It does nothing to one without pods.
func (m *mode) editPods(key manifest.Key, edit state.PodsEdit) {
	before, found := m.templates.get(m.view, key)
	if !found || before.Pods == nil {
		return
	}
	m.templates.put(m, key, state.EditPods(before, edit))
	m.queue.put(m, key, changed)
}
