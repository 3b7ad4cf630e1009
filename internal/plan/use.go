package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// use is what some waves have added to the clusters. Its vectors are shared between branches, and never change.
// All waves number the resources alike, since only the first can bring a Cluster or a Node.
type use map[podGroup]amount

// podGroup is some pods of one cluster, of which a later wave can tell only the total.
type podGroup struct {
	cluster string
	// class tells sizes apart where the pods are fitted on nodes, real or modelled. wave does so for real nodes.
	class string
	wave  int
}

// amount is what a group of pods requests in a branch, and at least and at most in the states that it stands for.
type amount struct {
	carried, least, most resources.Vector
	// largest is at least as large as any one of the pods.
	largest resources.Vector
}

// at returns the group of some pods, its amount so far, and the size of one pod.
func (u use) at(c *resolve.Cluster, wave int, pod *member.PodClass) (podGroup, amount, resources.Vector) {
	size := pod.Request.Clone()
	size.Raise(pod.Counted)
	group := podGroup{cluster: c.Name}
	if !c.Member.Pool {
		group.wave = wave
	}
	if !c.Member.Pool || c.View.Models != nil || !slices.Equal(pod.Request, pod.Counted) {
		group.class = fmt.Sprint(pod.Request, pod.Counted)
	}
	a := u.amountOf(group, len(size))
	a.largest = a.largest.Clone()
	a.largest.Raise(size)
	return group, a, size
}

func (u use) amountOf(group podGroup, length int) amount {
	if a, found := u[group]; found {
		return a
	}
	zero := make(resources.Vector, length)
	return amount{zero, zero, zero, zero}
}

// add takes in the pods that an outcome adds and removes.
func (u use) add(p *predict.Prediction, wave int, w *resolve.Workload, o *policy.Outcome) {
	move := func(cluster policy.ClusterID, pod *member.PodClass, count int64) {
		if count == 0 {
			return
		}
		group, a, size := u.at(p.Fleet.Clusters[cluster], wave, pod)
		u[group] = amount{a.carried.Plus(size, count), a.least.Plus(size, count), a.most.Plus(size, count), a.largest}
	}
	for _, c := range w.PodChanges(o) {
		move(c.Cluster, c.Added, c.Add)
		move(c.Cluster, c.Removed, -c.Remove)
	}
}

// allowOtherOutcomes widens the amounts from a workload's expected outcome to all that its bounds allow.
func (u use) allowOtherOutcomes(p *predict.Prediction, wave int, w *resolve.Workload) {
	widen := func(cluster policy.ClusterID, pod *member.PodClass, fewer, more int64) {
		if pod == nil || fewer <= 0 && more <= 0 {
			return
		}
		group, a, size := u.at(p.Fleet.Clusters[cluster], wave, pod)
		u[group] = amount{a.carried, a.least.Plus(size, -max(0, fewer)), a.most.Plus(size, max(0, more)), a.largest}
	}
	for _, cluster := range w.FeasibleClusters {
		always, ever := p.Targeted(w, cluster)
		shares := p.Range(w, cluster)
		expected := w.PodChangeIn(cluster, p.Expected(w))
		least := w.PodChange(cluster, shares.Min, always)
		most := w.PodChange(cluster, shares.Max, ever)
		widen(cluster, expected.Added, expected.Add-least.Add, most.Add-expected.Add)
		removed := cmp.Or(expected.Removed, least.Removed, most.Removed)
		widen(cluster, removed, least.Remove-expected.Remove, expected.Remove-most.Remove)
	}
}

// cover widens the amounts to hold for the states of another branch too.
func (u use) cover(other use) {
	for group, theirs := range other {
		u[group] = u.amountOf(group, len(theirs.carried))
	}
	for group, ours := range u {
		theirs := other.amountOf(group, len(ours.carried))
		both := amount{ours.carried, ours.least.Clone(), ours.most.Clone(), ours.largest.Clone()}
		for r, least := range theirs.least {
			both.least[r] = min(both.least[r], least)
		}
		both.most.Raise(theirs.most)
		both.largest.Raise(theirs.largest)
		u[group] = both
	}
}

// total is what all the clusters together have gained in the branch's own state.
func (u use) total() (total resources.Vector) {
	for _, a := range u {
		if total == nil {
			total = make(resources.Vector, len(a.carried))
		}
		total.Add(a.carried, 1)
	}
	return total
}

// key is the same for two branches whose own states use the clusters alike.
func (u use) key() string {
	var parts []string
	for group, a := range u {
		if !a.carried.IsZero() {
			parts = append(parts, fmt.Sprint(group, a.carried))
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, "")
}

// distance counts the pods by which two branches differ.
func (u use) distance(other use) (pods int64) {
	for group, ours := range u {
		theirs := other.amountOf(group, len(ours.carried))
		difference := ours.carried[resources.Pods] - theirs.carried[resources.Pods]
		pods += max(difference, -difference)
	}
	for group, theirs := range other {
		if _, counted := u[group]; !counted {
			pods += max(theirs.carried[resources.Pods], -theirs.carried[resources.Pods])
		}
	}
	return pods
}

func (a amount) isUncertain() bool { return !slices.Equal(a.least, a.most) }

func (u use) isUncertain() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(u)), amount.isUncertain)
}

// uncertainty says, by cluster, how far the other states are from the branch's own. It is nil if none differs.
func (u use) uncertainty(fleet *resolve.Fleet) []*predict.UsageUncertainty {
	if !u.isUncertain() {
		return nil
	}
	byCluster := make([]*predict.UsageUncertainty, len(fleet.Clusters))
	for group, a := range u {
		c := fleet.Cluster(group.cluster)
		if c == nil || !a.isUncertain() {
			continue
		}
		if byCluster[c.ID] == nil {
			space := fleet.Space
			byCluster[c.ID] = &predict.UsageUncertainty{More: space.Zero(), Fewer: space.Zero(), Largest: space.Zero()}
		}
		byCluster[c.ID].More.Add(a.most.Plus(a.carried, -1), 1)
		byCluster[c.ID].Fewer.Add(a.carried.Plus(a.least, -1), 1)
		byCluster[c.ID].Largest.Raise(a.largest)
	}
	return byCluster
}
