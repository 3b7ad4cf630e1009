package policy

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// Status is the reason on a binding's Scheduled condition, or why there is none.
type Status uint8

// The statuses.
const (
	Scheduled Status = iota
	NoClusterFit
	Unschedulable
	SchedulerError
	QuotaExceeded
	NoPolicy
	Suspended
)

var statusNames = [...]string{
	Scheduled:      "Scheduled",
	NoClusterFit:   "NoClusterFit",
	Unschedulable:  "Unschedulable",
	SchedulerError: "SchedulerError",
	QuotaExceeded:  "QuotaExceeded",
	NoPolicy:       "NoPolicy",
	Suspended:      "Suspended",
}

func (s Status) String() string { return statusNames[s] }

// MarshalText writes the status's name.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Refused reports whether the scheduler tried and failed.
func (s Status) Refused() bool { return s > Scheduled && s <= QuotaExceeded }

// Retried reports whether this is a refusal that Karmada tries again by itself, with nothing having changed.
func (s Status) Retried() bool { return s.Refused() && s != NoClusterFit }

// Statuses is a set of statuses.
type Statuses uint8

// Add puts s in the set.
func (set *Statuses) Add(s Status) { *set |= 1 << s }

// List returns the set's members.
func (set Statuses) List() []Status {
	var list []Status
	for s := Scheduled; s <= Suspended; s++ {
		if set&(1<<s) != 0 {
			list = append(list, s)
		}
	}
	return list
}

// AnyRefused reports whether the set has a refusal.
func (set Statuses) AnyRefused() bool {
	return set&(1<<NoClusterFit|1<<Unschedulable|1<<SchedulerError|1<<QuotaExceeded) != 0
}

// Target is a binding's replicas in one cluster.
type Target struct {
	Cluster  ClusterID
	Replicas int32
}

func byCluster(a, b Target) int { return cmp.Compare(a.Cluster, b.Cluster) }

func totalReplicas(targets []Target) int64 {
	var total int64
	for _, target := range targets {
		total += int64(target.Replicas)
	}
	return total
}

// Outcome is a binding after one attempt to schedule it.
type Outcome struct {
	Status Status
	// Message says why the attempt failed.
	Message string
	// Targets is in cluster order. A share of zero is a copy without replicas.
	Targets []Target
	// Group is the affinity group that the binding remembers.
	Group string
	// Remainder is set if Targets is only the first of several equally likely results.
	Remainder *RandomRemainder

	// tied is true if the tie-break may have mattered.
	tied bool
}

// Share returns the replicas in a cluster, and whether it is a target at all.
func (o *Outcome) Share(cluster ClusterID) (int32, bool) {
	if i, found := slices.BinarySearchFunc(o.Targets, Target{Cluster: cluster}, byCluster); found {
		return o.Targets[i].Replicas, true
	}
	return 0, false
}

// Same reports whether two outcomes have the same status and targets.
func (o *Outcome) Same(other *Outcome) bool {
	return o.Status == other.Status && slices.Equal(o.Targets, other.Targets)
}

// AppendKey appends bytes that identify the status and targets.
func (o *Outcome) AppendKey(key []byte) []byte {
	key = append(key, byte(o.Status))
	return appendTargets(key, o.Targets)
}

func appendTargets(key []byte, targets []Target) []byte {
	key = binary.AppendUvarint(key, uint64(len(targets)))
	for _, t := range targets {
		key = binary.AppendUvarint(key, uint64(t.Cluster))
		key = binary.AppendUvarint(key, uint64(t.Replicas))
	}
	return key
}
