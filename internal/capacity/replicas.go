package capacity

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
)

// anyCount is the most that spec.replicas can hold.
const anyCount = math.MaxInt32

// IsScalable reports whether a workload is of one of Kubernetes's kinds that have spec.replicas.
func IsScalable(w *resolve.Workload) bool {
	isKind := w.Key.Group == "apps" && slices.Contains([]string{"Deployment", "StatefulSet", "ReplicaSet"}, w.Key.Kind)
	return isKind && (w.Template == nil || w.Template.Pods != nil)
}

// Replicas finds how far each of some scalable workloads can be scaled, while the others keep their counts.
func Replicas(ctx context.Context, p *predict.Prediction, workloads []*resolve.Workload) (*result.Capacity, error) {
	limits := p.Options.Budget
	byTrials := len(workloads)*len(p.Fleet.Clusters) <= limits.CapacityPairs
	start, assumptions, err := startOfTrials(ctx, p, byTrials)
	if err != nil {
		return nil, err
	}
	m, err := newMeasurer(ctx, start, workloads, byTrials)
	if err != nil {
		return nil, err
	}

	answers := make([]result.WorkloadCapacity, len(workloads))
	errs := make([]error, len(workloads))
	parallel.Each(ctx, len(workloads), func(i int) { answers[i], errs[i] = m.measure(ctx, workloads[i].Key) })
	if err := cmp.Or(ctx.Err(), errors.Join(errs...)); err != nil {
		return nil, err
	}
	return &result.Capacity{
		SchemaVersion: result.SchemaVersion,
		Assumptions:   append(assumptions, "Each workload is scaled alone, so they cannot all reach their counts at once"),
		Workloads:     answers,
	}, nil
}

// startOfTrials returns the prediction in which each workload is scaled, with its assumptions.
func startOfTrials(ctx context.Context, p *predict.Prediction, byTrials bool) (*predict.Prediction, []string, error) {
	if byTrials && isSmall(p) {
		return p, p.Assumptions().Texts(), nil
	}
	return atRest(ctx, p)
}

// isSmall reports whether each trial can afford to schedule the whole input in every order.
func isSmall(p *predict.Prediction) bool {
	scalable := 0
	for _, w := range p.Fleet.Workloads {
		if IsScalable(w) {
			scalable++
		}
	}
	return max(scalable, len(unsettled(p))) <= p.Options.Budget.CapacityCompetitors
}

// measurer is what the searches for all workloads share.
type measurer struct {
	start *predict.Prediction
	// growing is the fleet in which each workload asks for one replica more. Only a workload that is to be scheduled has
	// been matched against every cluster.
	growing *resolve.Fleet
	rooms   *rooms
	// byTrials has every answer confirmed by predictions.
	byTrials bool
	// workEach is one workload's share of what the searches of all trials may take.
	workEach int
	// unsettled has the workloads whose pods are still to come, or wait for a node.
	unsettled []*resolve.Workload
	// pendingToday is true of the workloads with pods that wait already, and may go on waiting.
	pendingToday map[manifest.Key]bool
	// changing is true, by cluster, of those whose pods another workload can still change.
	changing []bool
	// residents has, by cluster, the workloads whose bindings name it.
	residents [][]*resolve.Workload
}

func newMeasurer(
	ctx context.Context, start *predict.Prediction, workloads []*resolve.Workload, byTrials bool,
) (*measurer, error) {
	scaled := make([]manifest.Object, len(workloads))
	parallel.Each(ctx, len(workloads), func(i int) {
		w := start.Fleet.Workload(workloads[i].Key)
		most := max(int64(w.Spec.Replicas), heldInAll(w))
		scaled[i] = withCount(w, int32(min(most+1, anyCount)))
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	growing, err := predict.Prepare(ctx, replacing(start.Input, scaled...), start.Options)
	if err != nil {
		return nil, err
	}
	m := &measurer{start: start, growing: growing.Fleet, rooms: &rooms{}, byTrials: byTrials}
	m.workEach = start.WorkLeft() / max(1, len(workloads))
	m.changing = make([]bool, len(start.Fleet.Clusters))
	m.residents = make([][]*resolve.Workload, len(start.Fleet.Clusters))
	for _, w := range start.Fleet.Workloads {
		for _, t := range w.Spec.Targets {
			m.residents[t.Cluster] = append(m.residents[t.Cluster], w)
		}
		changesItsPods := isUnsettled(start, w)
		if changesItsPods {
			for _, id := range start.PossibleTargets(w) {
				m.changing[id] = true
			}
		}
		if changesItsPods || start.MayBePending(w) {
			m.unsettled = append(m.unsettled, w)
		}
	}
	m.pendingToday = map[manifest.Key]bool{}
	for _, w := range withWaitingPods(start.Fleet) {
		m.unsettled = append(m.unsettled, w)
		m.pendingToday[w.Key] = start.MayBePending(w)
	}
	return m, nil
}

// withCount returns a workload's template with another count, or its binding if the input has only that.
func withCount(w *resolve.Workload, replicas int32) manifest.Object {
	if w.Template != nil {
		return state.EditPods(w.Template, state.SetCount(replicas))
	}
	binding := manifest.Copy(w.Binding)
	binding.Spec.Replicas = replicas
	return binding
}

// replacing returns a state with some objects in place of those that have their keys. It adds those that are new.
func replacing(s *state.State, objects ...manifest.Object) *state.State {
	unused := (&manifest.Set{Objects: objects}).ByKey()
	set := *s.Set
	set.Objects = slices.Clone(set.Objects)
	for i, o := range set.Objects {
		if replacement := unused[o.Head().Key]; replacement != nil {
			set.Objects[i] = replacement
			delete(unused, o.Head().Key)
		}
	}
	for _, o := range objects {
		if unused[o.Head().Key] != nil {
			set.Objects = append(set.Objects, o)
		}
	}
	return s.With(&set)
}

func (m *measurer) measure(ctx context.Context, key manifest.Key) (result.WorkloadCapacity, error) {
	now, growing := m.start.Fleet.Workload(key), m.growing.Workload(key)
	answer := result.WorkloadCapacity{Ref: predict.RefOf(key), Replicas: now.Spec.Replicas, Exact: true}
	if growing.Unit == nil {
		answer.Limit = &result.CapacityLimit{Cause: result.LimitNotScheduled, Why: growing.Reason.Text}
		return answer, nil
	}

	direct := newCalculation(m.growing, growing, m.rooms, now, m.start.Expected(now))
	found, beyond := search(direct.guess(), now.Spec.Replicas, direct.try)
	if m.byTrials || !direct.isComplete() || direct.onlyBounds(beyond) || !m.isAtRest(now, growing) {
		t := newTrials(m, now, growing)
		found, beyond = search(found, now.Spec.Replicas, func(replicas int32) verdict { return t.try(ctx, replicas) })
		if t.err != nil {
			return answer, t.err
		}
	}
	answer.Accepted = int32(found.accepted)
	answer.AcceptsAny = found.accepted == anyCount
	answer.Runs = int32(found.runs)
	answer.Exact = !beyond.unproven
	answer.Limit = direct.limit(beyond)
	return answer, nil
}

// isAtRest reports whether nothing but a new count has Karmada act on a workload, or on its clusters.
func (m *measurer) isAtRest(now, growing *resolve.Workload) bool {
	isStuck := isRefused(m.start.Expected(now)) && len(now.Spec.Targets) > 0
	return !isStuck && !slices.ContainsFunc(growing.FeasibleClusters, func(id policy.ClusterID) bool { return m.changing[id] })
}
