package advise

import (
	"cmp"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// workloadsAtRisk lists the workloads that can be refused, or have pods that can be left pending.
func workloadsAtRisk(p *predict.Prediction) []*resolve.Workload {
	var workloads []*resolve.Workload
	for _, w := range p.Fleet.Workloads {
		atRisk := p.Possible(w).Statuses.AnyRefused() || p.MayBePending(w)
		if atRisk && w.Placement != nil && w.Spec.Replicas > 0 && w.Works.Usual().Class != nil {
			workloads = append(workloads, w)
		}
	}
	return workloads
}

// totalsWithout returns a cluster's totals after the expected run, with some workloads taken out.
// Both are nil if the cluster has no summary.
func totalsWithout(
	p *predict.Prediction, cluster *resolve.Cluster, workloads []*resolve.Workload,
) (capacity, free resources.Vector) {
	capacity, free = p.Totals(cluster)
	if free == nil {
		return capacity, nil
	}
	for _, w := range workloads {
		share, isTarget := p.Expected(w).Share(cluster.ID)
		if !isTarget {
			continue
		}
		if work := w.Works.For(cluster.ID); work.Class != nil && !work.Idle {
			free.Add(work.Class.Counted, w.Effective(cluster.ID, share, true))
		}
	}
	return capacity, free
}

// fleetTooSmall reports whether all Ready clusters together lack the room for one copy of the workloads at risk,
// even with every other workload gone. No edit can then help. When in doubt it returns false.
func fleetTooSmall(p *predict.Prediction) bool {
	room := p.Fleet.Space.Zero()
	for _, cluster := range p.Fleet.Clusters {
		_, free := totalsWithout(p, cluster, p.Fleet.Workloads)
		if free == nil || p.Options.ScaleUpNodes[cluster.Name] != nil {
			return false // its room is not known, or an autoscaler can add to it
		}
		for _, resource := range cluster.Unmeasured {
			free[resource] = resources.Unlimited
		}
		free.Raise(p.Fleet.Space.Zero())
		if cluster.Ready() {
			room.Add(free, 1)
		}
	}
	for _, w := range workloadsAtRisk(p) {
		if mayNeedLessRoom(p, w) {
			return false
		}
		room.Add(w.Works.Usual().Class.Counted, -int64(w.Spec.Replicas))
	}
	return slices.Min(room) < 0
}

// mayNeedLessRoom reports whether an override or preemption could let a workload do with less than it asks for.
func mayNeedLessRoom(p *predict.Prediction, w *resolve.Workload) bool {
	for _, cluster := range p.Fleet.Clusters {
		work := w.Works.For(cluster.ID)
		if work != w.Works.Usual() || !work.FollowsShare() || work.Idle || work.Class.Priority.Value > 0 {
			return true
		}
	}
	return false
}

// shortages packs the workloads at risk into the clusters that their policies admit, and says what is left over.
func shortages(p *predict.Prediction) []result.Shortage {
	workloads := workloadsAtRisk(p)
	free := make([]resources.Vector, len(p.Fleet.Clusters))
	for i, cluster := range p.Fleet.Clusters {
		_, free[i] = totalsWithout(p, cluster, workloads)
	}
	admitted := make([][]policy.ClusterID, len(p.Fleet.Workloads))
	for _, w := range workloads {
		admitted[w.Index] = p.OpenClusters(w)
	}
	// Those with the fewest clusters go first, and of those the ones with the largest pods.
	slices.SortStableFunc(workloads, func(a, b *resolve.Workload) int {
		return cmp.Or(
			cmp.Compare(len(admitted[a.Index]), len(admitted[b.Index])),
			slices.Compare(b.Works.Usual().Class.Request, a.Works.Usual().Class.Request),
		)
	})

	list := shortageList{prediction: p}
	for _, w := range workloads {
		clusters := admitted[w.Index]
		if clusters == nil {
			clusters = readyClusters(p) // an edit could admit any of these
		}
		leftOver := pack(w, clusters, free)
		if shortfall := p.Shortfall(w); shortfall > leftOver && len(clusters) > 0 {
			list.add(w, clusters, shortfall, "Karmada's estimate counts less room than the totals show")
		} else if leftOver == 0 {
			list.addPending(w)
		} else if len(clusters) > 0 {
			list.add(w, clusters, leftOver, "")
		}
	}
	return list.results()
}

func readyClusters(p *predict.Prediction) []policy.ClusterID {
	var ready []policy.ClusterID
	for _, cluster := range p.Fleet.Clusters {
		if cluster.Ready() && !cluster.View.Missing {
			ready = append(ready, cluster.ID)
		}
	}
	return ready
}

// pack takes a workload's pods from the free room of some clusters, and returns how many do not fit.
func pack(w *resolve.Workload, clusters []policy.ClusterID, free []resources.Vector) int64 {
	left := int64(w.Spec.Replicas)
	for _, cluster := range clusters {
		if free[cluster] == nil {
			continue
		}
		request := w.Works.For(cluster).Class.Request
		fitting := min(left, free[cluster].Fits(request))
		free[cluster].Add(request, -fitting)
		left -= fitting
	}
	return left
}

// shortageList sums the pods without a place, into one entry for each set of clusters and reason.
type shortageList struct {
	prediction *predict.Prediction
	entries    []result.Shortage
	// requests is by entry.
	requests []resources.Vector
}

// addPending adds the pods that stay pending although the totals of their workload's clusters would hold them.
// A full pool does not count, as there the totals are all that matters, and they suffice if the pods go elsewhere.
func (l *shortageList) addPending(w *resolve.Workload) {
	p := l.prediction
	for _, placement := range p.Result(w).Clusters {
		cluster, _ := p.Fleet.Scheduler.Find(placement.Name)
		if placement.Pending > 0 && !p.PendingInFullPool(w, cluster) {
			l.add(w, []policy.ClusterID{cluster}, placement.Pending, placement.WhyPending)
		}
	}
}

func (l *shortageList) add(w *resolve.Workload, clusters []policy.ClusterID, pods int64, why string) {
	names := l.prediction.Fleet.Scheduler.Names(clusters)
	i := slices.IndexFunc(l.entries, func(entry result.Shortage) bool {
		return slices.Equal(entry.Clusters, names) && entry.Why == why
	})
	if i < 0 {
		i = len(l.entries)
		l.entries = append(l.entries, result.Shortage{Clusters: names, Why: why})
		l.requests = append(l.requests, l.prediction.Fleet.Space.Zero())
	}
	entry := &l.entries[i]
	entry.Pods += pods
	entry.Workloads = append(entry.Workloads, w.String())
	l.requests[i].Add(w.Works.For(clusters[0]).Class.Request, pods)
}

func (l *shortageList) results() []result.Shortage {
	for i, requests := range l.requests {
		requests[resources.Pods] = 0 // pods have a field of their own
		amounts := map[string]string{}
		for name, amount := range l.prediction.Fleet.Space.List(requests) {
			amounts[string(name)] = amount.String()
		}
		l.entries[i].Resources = amounts
	}
	return l.entries
}
