package policy

import (
	"math"
	"slices"
)

// EstimateRanges is a set of views: every estimate, by slot, lies between Low and High.
type EstimateRanges struct {
	Low, High []int32
	// The clusters cannot all be low at once: together their estimates fall short of Start by at most MaxTotalDrop.
	Start        []int32
	MaxTotalDrop int64
	// Closely, if set, asks for the arguments that cost more. It marks the slots whose shares are worth the dearest.
	Closely []bool
}

// ReplicaRange is the fewest and most replicas in one cluster.
type ReplicaRange struct{ Min, Max int32 }

func exactly(replicas int32) ReplicaRange { return ReplicaRange{replicas, replicas} }

func (r ReplicaRange) varies() bool { return r.Min != r.Max }

func (r *ReplicaRange) cover(other ReplicaRange) {
	r.Min = min(r.Min, other.Min)
	r.Max = max(r.Max, other.Max)
}

// Bounds holds for the outcome of every view in some EstimateRanges.
type Bounds struct {
	Ranges   []ReplicaRange // by slot
	Statuses Statuses
	// SensitiveTo lists the slots whose estimates can affect the outcome.
	// If it is empty, every view in the ranges gives the same outcomes.
	SensitiveTo []int32
}

// NoBounds returns the bounds of no outcome at all, for Cover to widen.
func NoBounds(slots int) Bounds {
	return Bounds{Ranges: slices.Repeat([]ReplicaRange{{Min: math.MaxInt32}}, slots)}
}

// Cover widens b to include an outcome of a unit that has those feasible clusters.
func (b *Bounds) Cover(feasible []ClusterID, outcome *Outcome) {
	b.Statuses.Add(outcome.Status)
	targets := outcome.Targets // in cluster order, like feasible, so one pass pairs them
	for slot, cluster := range feasible {
		var replicas ReplicaRange
		if outcome.Remainder != nil {
			replicas.Min, replicas.Max = outcome.Range(cluster)
		} else if len(targets) > 0 && targets[0].Cluster == cluster {
			replicas = exactly(targets[0].Replicas)
			targets = targets[1:]
		}
		b.Ranges[slot].cover(replicas)
	}
}

// Include widens b to cover other as well.
func (b *Bounds) Include(other Bounds) {
	b.Statuses |= other.Statuses
	for slot, replicas := range other.Ranges {
		b.Ranges[slot].cover(replicas)
	}
}

// Within narrows b to what other, which also holds, allows.
func (b *Bounds) Within(other Bounds) {
	b.Statuses &= other.Statuses
	for slot, replicas := range other.Ranges {
		own := &b.Ranges[slot]
		own.Min = max(own.Min, replicas.Min)
		own.Max = min(own.Max, replicas.Max)
	}
}

// Widest returns bounds that hold whatever the scheduler sees.
func (u *SchedulingUnit) Widest() Bounds {
	slots := len(u.FeasibleClusters)
	bounds := Bounds{Ranges: make([]ReplicaRange, slots), SensitiveTo: make([]int32, slots)}
	for slot, cluster := range u.FeasibleClusters {
		bounds.SensitiveTo[slot] = int32(slot)
		if !u.isLeaving(cluster) {
			bounds.Ranges[slot] = ReplicaRange{0, u.Replicas}
		}
	}
	bounds.Cover(u.FeasibleClusters, u.Unchanged(Unschedulable, ""))
	bounds.Statuses.Add(Scheduled)
	bounds.Statuses.Add(NoClusterFit)
	bounds.Statuses.Add(SchedulerError)
	return bounds
}
