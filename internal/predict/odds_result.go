package predict

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/odds"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// mostChances is how many of a workload's sampled outcomes a result lists.
const mostChances = 20

// AddOdds adds odds to the result of [Prediction.Report]. It does nothing if they are nil.
func (p *Prediction) AddOdds(ctx context.Context, report *result.Prediction, o *odds.Odds) {
	if o == nil {
		return
	}
	parallel.Each(ctx, len(report.Workloads), func(i int) {
		p.addWorkloadOdds(&report.Workloads[i], p.Fleet.Workloads[i], o)
	})
	if o.Vary() {
		report.Assumptions = append(report.Assumptions, p.OddsAssumption(o))
	}
}

// OddsAssumption says what the sampled runs have in common.
func (p *Prediction) OddsAssumption(o *odds.Odds) string {
	text := fmt.Sprintf("Odds are estimates from %s runs in which workloads arrive in input order",
		result.Thousands(o.Total))
	if !p.Options.Timing.RefreshesFreely() {
		return text
	}
	return fmt.Sprintf("%s over %s (--apply-time), and each summary refreshes every %s (--refresh-period)",
		text, o.ApplyTime, o.RefreshPeriod)
}

// addWorkloadOdds adds odds to the result of [Prediction.Result].
func (p *Prediction) addWorkloadOdds(r *result.Workload, w *resolve.Workload, o *odds.Odds) {
	p.AddBindingOdds(r, w, o.Outcomes(w), o.Total, func(slot int) result.ClusterPlacement {
		return p.placementIn(w, slot)
	})
	for _, placement := range r.Clusters {
		cluster, _ := p.Fleet.Scheduler.Find(placement.Name)
		placement.PendingProbability = p.pendingProbability(w, cluster, o)
	}
}

// AddBindingOdds adds to a workload's result its outcomes in so many runs, and its likely shares. Where clusters share
// one bound, it lists those that the workload is likely to go to, with the entries that placementIn makes.
func (p *Prediction) AddBindingOdds(
	r *result.Workload, w *resolve.Workload, outcomes []odds.Frequency, runs int,
	placementIn func(slot int) result.ClusterPlacement,
) {
	r.Odds = p.Chances(outcomes, runs)
	r.Odds = r.Odds[:min(len(r.Odds), mostChances)]
	likeliest := p.likeliest(r, outcomes)
	r.LikelyStatus = likeliest.Status.String()
	if r.ElsewhereMax > 0 {
		for _, slot := range p.unlistedButLikely(r, w, outcomes, likeliest) {
			r.Clusters = append(r.Clusters, placementIn(slot))
		}
		slices.SortFunc(r.Clusters, func(a, b result.ClusterPlacement) int { return cmp.Compare(a.Name, b.Name) })
	}
	for i := range r.Clusters {
		cluster, found := p.Fleet.Scheduler.Find(r.Clusters[i].Name)
		if !found {
			continue
		}
		share, isTarget := likeliest.Share(cluster)
		shares := odds.SharesIn(outcomes, cluster)
		low, high := shares.LikelyRange()
		r.Clusters[i].Likely = &result.Likely{
			LikelyReplicas:    share,
			LikelyProbability: float64(shares[int64(share)]) / float64(runs),
			LikelyEffective:   r.Clusters[i].Effective,
			LikelyMin:         int32(low),
			LikelyMax:         int32(high),
		}
		if share != r.Clusters[i].Replicas {
			r.Clusters[i].LikelyEffective = w.Effective(cluster, share, isTarget)
		}
	}
}

// Chances names some sampled outcomes, the likeliest first. Those that differ only in copies without replicas are one.
func (p *Prediction) Chances(outcomes []odds.Frequency, runs int) (chances []result.Chance) {
	var counts []int
	byStatus := map[string]int{}
	for _, f := range outcomes {
		named := p.nameOutcome(f.Outcome)
		i := -1
		if p.Options.Karmada.EmptyWorkloadPropagation {
			i = slices.IndexFunc(chances, func(c result.Chance) bool { return c.Same(named) })
		}
		if i < 0 {
			i = len(chances)
			chances = append(chances, result.Chance{Outcome: named})
			counts = append(counts, 0)
		}
		counts[i] += f.Count
		byStatus[named.Status] += f.Count
	}
	for i := range chances {
		chances[i].Probability = float64(counts[i]) / float64(runs)
		chances[i].StatusProbability = float64(byStatus[chances[i].Status]) / float64(runs)
	}
	slices.SortStableFunc(chances, func(a, b result.Chance) int { return cmp.Compare(b.Probability, a.Probability) })
	return chances
}

// likeliest returns the most frequent outcome, or the expected one if only chance can have put that behind, as with an
// even tie.
func (p *Prediction) likeliest(r *result.Workload, outcomes []odds.Frequency) *policy.Outcome {
	const standardDeviations = 3
	expected := r.ExpectedOutcome()
	first := outcomes[0]
	for _, f := range outcomes {
		if float64(first.Count-f.Count) > standardDeviations*math.Sqrt(float64(first.Count+f.Count)) {
			break
		}
		if expected.Same(p.nameOutcome(f.Outcome)) {
			return f.Outcome
		}
	}
	return first.Outcome
}

func (p *Prediction) nameOutcome(o *policy.Outcome) result.Outcome {
	return result.Outcome{Status: o.Status.String(), Clusters: p.Shares(o.Targets)}
}

// unlistedButLikely returns the slots of the clusters that a workload is likely to go to, and that its result lacks.
func (p *Prediction) unlistedButLikely(
	r *result.Workload, w *resolve.Workload, outcomes []odds.Frequency, likeliest *policy.Outcome,
) (slots []int) {
	for slot, cluster := range w.FeasibleClusters {
		_, high := odds.SharesIn(outcomes, cluster).LikelyRange()
		share, _ := likeliest.Share(cluster)
		isListed := func(c result.ClusterPlacement) bool { return c.Name == p.Fleet.Clusters[cluster].Name }
		if (high > 0 || share > 0) && !slices.ContainsFunc(r.Clusters, isListed) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// pendingProbability returns nil if sampled runs cannot tell.
func (p *Prediction) pendingProbability(w *resolve.Workload, cluster policy.ClusterID, o *odds.Odds) *float64 {
	if p.MaxPending(w, cluster) == 0 {
		return new(0.0)
	}
	if !p.SamplesPending(w, cluster) {
		return nil
	}
	count := o.Count(func(run int) bool { return o.Pending(run, w, cluster) > 0 })
	if _, mayStall := p.Stall(w, cluster); mayStall && count < o.Total {
		return nil
	}
	return new(float64(count) / float64(o.Total))
}

// SamplesPending reports whether sampled runs tell if a workload's pods find room in a cluster. They do not if the
// room is unknown, or if the pods may wait for something else.
func (p *Prediction) SamplesPending(w *resolve.Workload, cluster policy.ClusterID) bool {
	c, class := p.Fleet.Clusters[cluster], w.Works.For(cluster).Class
	if class == nil {
		return true
	}
	mayPreemptUnknown := c.MayHideVictims(class) && !p.PendingRefused(w, c)
	return c.Measures(class) && !mayPreemptUnknown && (w.Needs == nil || !w.LacksIn(cluster, p.Targeted))
}
