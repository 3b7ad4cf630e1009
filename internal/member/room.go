package member

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/karmadapn/karmadapn/internal/resources"
)

// Room is a node with what is left on it.
type Room struct {
	Node int32
	Free resources.Vector
	// Uncounted is what Karmada takes to be free. It is kept only where nodes are graded.
	Uncounted resources.Vector
	// Guests has the pods on the node that may have to leave, by the caller's numbering.
	Guests []Guest
	// Daemons has the DaemonSets that have a pod on the node. A pool, which is many nodes, keeps none.
	Daemons []Guest
	Pool    bool
}

// Guest is some of one workload's pods on a node.
type Guest struct {
	Pod   int32
	Count int64
}

// AppendGuest adds pods to a list that has none of a later number.
func AppendGuest(guests []Guest, pod int32, count int64) []Guest {
	if last := len(guests) - 1; last >= 0 && guests[last].Pod == pod {
		guests[last].Count += count
		return guests
	}
	return append(guests, Guest{pod, count})
}

// With returns r with count more pods, or fewer if count is negative.
func (r Room) With(shape *Shape, count int64) Room {
	r.Free = r.Free.Plus(shape.Request, -count)
	if r.Uncounted != nil {
		r.Uncounted = r.Uncounted.Plus(shape.Counted, -count)
	}
	return r.WithDaemon(shape, count)
}

// AppendKey appends bytes that identify r.
func (r Room) AppendKey(key []byte) []byte {
	key = r.Uncounted.AppendKey(r.Free.AppendKey(binary.AppendVarint(key, int64(r.Node))))
	for _, g := range r.Guests {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(g.Pod)), g.Count)
	}
	for _, g := range r.Daemons {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(g.Pod)), -g.Count)
	}
	return key
}

// Slots returns how many more pods of a shape fit on the node.
func (r Room) Slots(shape *Shape) int64 { return min(r.Free.Fits(shape.Request), r.mostOf(shape)) }

// Takes reports whether one more pod of a shape fits on the node.
func (r Room) Takes(shape *Shape) bool { return r.Free.Holds(shape.Request) && r.mostOf(shape) > 0 }

// mostOf returns how many more pods of a shape the node would take if it had the room.
func (r Room) mostOf(shape *Shape) int64 {
	if shape.Daemon == 0 || r.Pool {
		return resources.Unlimited
	}
	return max(0, 1-countGuests(r.Daemons, shape.Daemon))
}

// WithDaemon returns r with a record that a pod which is already counted is of that shape.
func (r Room) WithDaemon(shape *Shape, count int64) Room {
	if shape.Daemon != 0 && !r.Pool {
		r.Daemons = changeGuests(r.Daemons, shape.Daemon, count)
	}
	return r
}

// Hosting returns r with a change in its record of one pod's guests.
func (r Room) Hosting(pod int32, change int64) Room {
	r.Guests = changeGuests(r.Guests, pod, change)
	return r
}

// Hosts returns how many of a pod are guests.
func (r Room) Hosts(pod int32) int64 { return countGuests(r.Guests, pod) }

func byPod(g Guest, pod int32) int { return cmp.Compare(g.Pod, pod) }

func changeGuests(guests []Guest, pod int32, change int64) []Guest {
	i, found := slices.BinarySearchFunc(guests, pod, byPod)
	if guests = slices.Clone(guests); !found {
		guests = slices.Insert(guests, i, Guest{Pod: pod})
	}
	if guests[i].Count += change; guests[i].Count == 0 {
		return slices.Delete(guests, i, i+1)
	}
	return guests
}

func countGuests(guests []Guest, pod int32) int64 {
	if i, found := slices.BinarySearchFunc(guests, pod, byPod); found {
		return guests[i].Count
	}
	return 0
}
