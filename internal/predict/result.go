package predict

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/order"
	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

const (
	// mostListed is how many outcomes of a workload a result lists.
	mostListed = 100
	// mostElsewhere is how many clusters outside the expected placement a result lists for a workload that is not
	// exact. If there are more, it gives one bound for them all.
	mostElsewhere = 8
)

// Report returns the whole prediction as a result.
func (p *Prediction) Report(ctx context.Context) *result.Prediction {
	workloads := p.Fleet.Workloads
	report := &result.Prediction{
		SchemaVersion: result.SchemaVersion,
		Assumptions:   p.Assumptions().Texts(),
		Workloads:     make([]result.Workload, len(workloads)),
		Clusters:      p.ClusterUse(),
		Findings:      []result.Finding{},
	}
	down := p.DownClusters()
	tight := p.tight(ctx)
	parallel.Each(ctx, len(workloads), func(i int) {
		report.Workloads[i] = p.Result(workloads[i])
		report.Workloads[i].Tight = tight[i]
		report.Workloads[i].Troubles = Troubles(workloads[i].Binding, down)
	})
	return report
}

// RefOf names an object in a result.
func RefOf(key manifest.Key) result.Ref {
	return result.Ref{Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}
}

// Result returns the prediction for one workload as a result.
func (p *Prediction) Result(w *resolve.Workload) result.Workload {
	expected, possible := p.Expected(w), p.Possible(w)
	r := result.Workload{
		Ref:         RefOf(w.Key),
		File:        w.Header.File,
		Replicas:    w.Spec.Replicas,
		Status:      expected.Status.String(),
		Message:     expected.Message,
		Exact:       possible.Exact(),
		Tight:       possible.Exact(),
		Method:      string(possible.Method),
		Varies:      CauseNames(p.Causes(w)),
		CopiedWhole: w.CopiedWhole(),
		MakesNoPods: w.MakesNoPods(),
	}
	if w.Claim.Policy != nil {
		r.Policy = new(RefOf(w.Claim.Policy.Key))
	}
	if w.Placement != nil {
		r.Strategy = w.Placement.Strategy.String()
	}
	if statuses := possible.Statuses.List(); len(statuses) > 1 {
		for _, s := range statuses {
			r.Statuses = append(r.Statuses, s.String())
		}
	}
	p.addClusters(&r, w)
	if possible.Exact() {
		p.addOutcomes(&r, w)
	}
	return r
}

func (p *Prediction) addClusters(r *result.Workload, w *resolve.Workload) {
	expected, possible := p.Expected(w), p.Possible(w)
	for _, t := range w.Spec.Leaving {
		r.RemovedFrom = append(r.RemovedFrom, result.Share{Cluster: p.Fleet.Clusters[t.Cluster].Name, Replicas: t.Replicas})
	}
	summarised := p.ScattersWidely(w)
	r.Clusters = make([]result.ClusterPlacement, 0, len(expected.Targets))
	for slot, cluster := range w.FeasibleClusters {
		_, isTarget := expected.Share(cluster)
		before, wasTarget := w.Held(cluster)
		most := possible.Ranges[slot].Max
		switch {
		case isTarget || most > 0 && (wasTarget || !summarised):
			r.Clusters = append(r.Clusters, p.placementIn(w, slot))
		case wasTarget:
			r.RemovedFrom = append(r.RemovedFrom, result.Share{Cluster: p.Fleet.Clusters[cluster].Name, Replicas: before})
		case most > 0:
			r.ElsewhereMax = max(r.ElsewhereMax, most)
			r.ElsewhereMaxPending = max(r.ElsewhereMaxPending, p.pods.MaxPending(w, slot))
		}
	}
}

// ScattersWidely reports whether a workload is not exact, and can go to so many clusters that are no target before or
// in the expected run that they get one bound between them.
func (p *Prediction) ScattersWidely(w *resolve.Workload) bool {
	if p.Possible(w).Exact() {
		return false
	}
	count := 0
	expected, ranges := p.Expected(w), p.Possible(w).Ranges
	for slot, cluster := range w.FeasibleClusters {
		if _, isTarget := expected.Share(cluster); !isTarget && ranges[slot].Max > 0 && !w.IsIn(cluster) {
			count++
		}
	}
	return count > mostElsewhere
}

func (p *Prediction) placementIn(w *resolve.Workload, slot int) result.ClusterPlacement {
	cluster, shares := w.FeasibleClusters[slot], p.Possible(w).Ranges[slot]
	share, isTarget := p.Expected(w).Share(cluster)
	before, _ := w.Held(cluster)
	placement := result.ClusterPlacement{
		Name:       p.Fleet.Clusters[cluster].Name,
		Replicas:   share,
		Min:        shares.Min,
		Max:        shares.Max,
		Before:     before,
		Effective:  w.Effective(cluster, share, isTarget),
		Pending:    p.Pending(w, cluster),
		MaxPending: p.pods.MaxPending(w, slot),
		Nearness:   p.nearness(w, cluster),
	}
	placement.Idle = placement.Effective > 0 && w.Works.For(cluster).Idle
	if placement.Pending > 0 {
		placement.WhyPending = p.WhyPending(w, cluster)
	}
	return placement
}

// addOutcomes lists the expected outcome first, and the others in a fixed order.
func (p *Prediction) addOutcomes(r *result.Workload, w *resolve.Workload) {
	expected := p.Expected(w)
	outcomes := slices.Clone(p.Possible(w).Outcomes)
	slices.SortStableFunc(outcomes, func(x, y *policy.Outcome) int {
		return cmp.Or(
			order.FalseFirst(!x.Same(expected), !y.Same(expected)),
			cmp.Compare(x.Status, y.Status),
			slices.CompareFunc(x.Targets, y.Targets, byClusterThenMostReplicas))
	})
	var count int64
	for _, outcome := range outcomes {
		count += min(outcome.Count(), math.MaxInt64-count)
		for o := range outcome.Drawn() {
			if len(r.Outcomes) == mostListed {
				break
			}
			listed := result.Outcome{Status: o.Status.String(), Clusters: p.Shares(o.Targets)}
			// Copies without replicas are not listed, so outcomes that differ only in those are one.
			if p.Options.Karmada.EmptyWorkloadPropagation && isListed(r.Outcomes, listed) {
				count--
				continue
			}
			r.Outcomes = append(r.Outcomes, listed)
		}
	}
	if count > mostListed {
		r.OutcomeCount = count
	}
}

func byClusterThenMostReplicas(a, b policy.Target) int {
	return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(b.Replicas, a.Replicas))
}

func isListed(outcomes []result.Outcome, o result.Outcome) bool {
	return slices.ContainsFunc(outcomes, func(other result.Outcome) bool {
		return other.Status == o.Status && slices.Equal(other.Clusters, o.Clusters)
	})
}

// Shares names the targets that have replicas.
func (p *Prediction) Shares(targets []policy.Target) result.Shares {
	shares := make(result.Shares, 0, len(targets))
	for _, t := range targets {
		if t.Replicas > 0 {
			shares = append(shares, result.Share{Cluster: p.Fleet.Clusters[t.Cluster].Name, Replicas: t.Replicas})
		}
	}
	return shares
}
