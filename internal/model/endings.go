package model

import (
	"context"
	"math"
	"slices"

	workv1 "github.com/karmada-io/api/work/v1alpha2"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// Ending is the bindings at the end of one run, by workload.
type Ending []*policy.Outcome

// Endings lists the ways in which all the bindings can end together, the
// expected one first. If there are more than limit, all is false and it has only that one.
func (a *Analysis) Endings(ctx context.Context, limit int) (endings []Ending, all bool) {
	expected := Ending(a.expected.outcomes)
	endings = []Ending{expected}
	if slices.ContainsFunc(a.Workloads, func(w *Workload) bool { return slices.Contains(a.Varies(w), "order") }) {
		if found := a.searchEndings(ctx); found != nil && len(found) <= limit {
			return append(endings, slices.DeleteFunc(found, func(e Ending) bool { return slices.EqualFunc(e, expected, (*policy.Outcome).Same) })...), true
		}
		return endings, false
	}
	// Ties fall independently of each other.
	for _, w := range a.Workloads {
		earlier := len(endings)
		for _, outcome := range a.Prospects[w.Index].Outcomes {
			for o := range outcome.Drawn() {
				for i := 0; i < earlier && !o.Same(expected[w.Index]); i++ {
					if endings = append(endings, slices.Clone(endings[i])); len(endings) > limit {
						return endings[:1], false
					}
					endings[len(endings)-1][w.Index] = o
				}
			}
		}
	}
	return endings, true
}

// searchEndings explores the net with its bindings kept. It returns nil if that is too large.
func (a *Analysis) searchEndings(ctx context.Context) (endings []Ending) {
	const mostMovers = 10
	movers := a.newHunt(nil).movers
	if len(movers) > mostMovers {
		return nil
	}
	s := scope{timing: a.Timing, waiting: singles(movers), clusters: make([]detail, len(a.Sites)), watch: a.watchOf, record: true, reduced: true, twoPhase: true}
	s.followWatched(a, movers)
	n, seen := a.newPetri(s), map[string]bool{}
	g := n.net.Explore(ctx, n.start, a.MaxMarkings/8)
	for i := 0; g.Complete && !n.unsure && i < len(g.Final); i++ {
		ending, key, marking := slices.Clone(a.expected.outcomes), []byte(nil), g.Marking(g.Final[i])
		for _, place := range []net.Place[bindingColour]{n.bindings, n.rejected} {
			for colour := range place.Tokens(marking) {
				b := n.bindingPalette.Value(colour)
				ending[b.workload.Index], key = b.outcome, appendInt(key, colour)
			}
		}
		if !seen[string(key)] {
			seen[string(key)], endings = true, append(endings, ending)
		}
	}
	return endings
}

// Rest is one ending, with its pods placed.
type Rest struct{ *run }

// Rest fires the net to an ending, and lets the clusters settle.
func (a *Analysis) Rest(ending Ending) Rest {
	s := scope{timing: Burst, waiting: singles(a.Workloads), clusters: make([]detail, len(a.Sites)), record: true, once: true, watch: func(*Workload) []int32 { return nil }}
	for i, site := range a.Sites {
		if a.keepsNodes(site) {
			s.clusters[i] = withPods | withNodes
		}
	}
	r := a.newPetri(s).newRun()
	for _, w := range a.Workloads {
		r.outcomes[w.Index] = ending[w.Index]
		fire(r, r.propagate[w], propagation{decision: r.decide(w, ending[w.Index])})
	}
	for _, c := range r.subnets {
		if c != nil {
			r.settle(c)
		}
	}
	return Rest{r}
}

// Waiting returns the pods of w that have no node in a cluster.
func (r Rest) Waiting(w *Workload, cluster int32) int64 {
	if !r.has(cluster, withNodes) {
		return 0
	}
	return r.pending[cluster].Count(r.marking, oldPod(w)) + r.pending[cluster].Count(r.marking, newPod(w))
}

// State returns what the control plane then holds. The copies that evictions
// have left behind are removed from the clusters for which purges is true.
func (r Rest) State(deleted map[manifest.Key]bool, purges func(w *Workload, task Eviction) bool) *manifest.Set {
	r.purged = map[seat]int32{}
	for _, w := range r.Workloads {
		for _, task := range w.Evictions {
			if deleted[w.Key] || purges(w, task) {
				r.purged[seat{oldPod(w), task.Cluster}] = task.Target.Replicas
			}
		}
	}
	return r.after(deleted)
}

// Eviction is a copy of a workload that is on its way out of a cluster.
type Eviction struct {
	policy.Target
	*workv1.GracefulEvictionTask
}

// tieOf returns a UID that breaks ties as in an outcome, or "" if the outcome does not tell.
func (w *Workload) tieOf(o *policy.Outcome) types.UID {
	if i := slices.Index(w.First, o); len(w.Ties) == 2 && len(w.First) == 2 && i >= 0 {
		return types.UID(w.Ties[i].UID())
	}
	return ""
}

// Serving bounds from below the pods of w that run outside some clusters.
func (a *Analysis) Serving(w *Workload, down []bool) (least int64) {
	p := &a.Prospects[w.Index]
	running := func(slot int, share int32, isTarget bool) int64 {
		if down[w.Reach[slot]] || !isTarget || w.Delivery(w.Reach[slot]).Idle {
			return 0
		}
		return max(0, w.Effective(w.Reach[slot], share, true)-a.MaxPending(w, slot))
	}
	if p.Exact {
		least = math.MaxInt64
		for _, o := range p.Outcomes {
			var pods int64
			for _, t := range o.Targets {
				slot, _ := slices.BinarySearch(w.Reach, t.Cluster)
				share, _ := o.Range(t.Cluster)
				pods += running(slot, share, share > 0 || o.Draw == nil)
			}
			least = min(least, pods)
		}
		return least
	}
	// Either each cluster has its least, or the total is whole less the most that can be lost.
	whole := int64(w.Spec.Replicas)
	for slot, span := range p.Spans {
		least, whole = least+running(slot, span.Min, span.Min > 0), whole-int64(span.Max)+running(slot, span.Max, span.Max > 0)
	}
	if p.Statuses.AnyRefused() || w.deliveries != nil || w.delivery.Fixed != nil || w.delivery.Idle {
		return least
	}
	return max(least, whole)
}
