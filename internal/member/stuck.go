package member

import (
	"math"

	"github.com/karmadapn/karmadapn/internal/resources"
)

// Batch is a number of equal pods.
type Batch struct {
	Shape *Shape
	Count int64
}

// MostStuck bounds, for each batch, how many of its pods can be left without a
// node when all the batches are placed in any order on any nodes that fit.
// The batches must have distinct shapes.
func (c *Cluster) MostStuck(batches []Batch, rooms []Room) []int64 {
	load := newLoad(c.space, batches, rooms)
	stuck := make([]int64, len(batches))
	var open []Room
	for i, b := range batches {
		eligible := c.Eligible(b.Shape)
		open = open[:0]
		for _, room := range rooms {
			if eligible[room.Node] && room.Free.Holds(b.Shape.Request) {
				open = append(open, room)
			}
		}
		sure := load.byVolume(b, open)
		if sure < b.Count && len(rooms) > 1 {
			sure = max(sure, load.bySlots(b, open), load.byShares(b, open))
		}
		stuck[i] = max(0, b.Count-sure)
	}
	return stuck
}

// load is all the pods to be placed. Each of its methods gives a number of one
// batch's pods that must be placed before every open node can be too full.
type load struct {
	batches []Batch
	total   resources.Vector
	// supply is all the free room, and shares the sum of every pod's largest share of it.
	supply resources.Vector
	shares float64
}

func newLoad(space *resources.Space, batches []Batch, rooms []Room) *load {
	l := &load{total: space.Zero(), supply: space.Zero()}
	for _, room := range rooms {
		for r, free := range room.Free {
			l.supply[r] = resources.Sum(l.supply[r], max(free, 0))
		}
	}
	for _, b := range batches {
		// A pod that fits nowhere takes no room from the others.
		if l.supply.Holds(b.Shape.Request) {
			l.batches = append(l.batches, b)
			l.total.Add(b.Shape.Request, b.Count)
			l.shares += l.share(b.Shape) * float64(b.Count)
		}
	}
	return l
}

func (l *load) share(shape *Shape) float64 {
	var largest float64
	for r, amount := range shape.Request {
		if amount > 0 {
			largest = max(largest, float64(amount)/float64(l.supply[r]))
		}
	}
	return largest
}

// byVolume lets all the other pods land on every node at once.
func (l *load) byVolume(b Batch, open []Room) int64 {
	var sure int64
	for _, room := range open {
		fits := int64(resources.Unlimited)
		for r, amount := range b.Shape.Request {
			if amount > 0 {
				fits = min(fits, max(0, room.Free[r]-resources.Without(l.total[r], resources.Product(amount, b.Count)))/amount)
			}
		}
		if sure = resources.Sum(sure, fits); sure >= b.Count {
			break
		}
	}
	return sure
}

// bySlots charges each other pod the most slots of this shape that it can spoil.
func (l *load) bySlots(b Batch, open []Room) int64 {
	var slots int64
	for _, room := range open {
		slots = resources.Sum(slots, room.Free.Fits(b.Shape.Request))
	}
	for _, other := range l.batches {
		if slots <= 0 {
			return 0
		}
		if other.Shape != b.Shape {
			slots -= resources.Product(other.Count, other.Shape.Request.Displaces(b.Shape.Request))
		}
	}
	return slots
}

// byShares weighs a pod by its largest share of any resource. Filling a node
// takes at least the weight of the resource that is quickest to run out there.
func (l *load) byShares(b Batch, open []Room) int64 {
	if len(open) == 0 {
		return 0
	}
	var needed float64
	for _, room := range open {
		quickest := math.Inf(1)
		for r, amount := range b.Shape.Request {
			if amount > 0 {
				quickest = min(quickest, float64(room.Free[r]-amount+1)/float64(l.supply[r]))
			}
		}
		needed += quickest
	}
	own := l.share(b.Shape)
	const rounding = 1e-9
	others := l.shares*(1+rounding) - own*float64(b.Count)
	return int64(min(float64(b.Count), max(0, math.Ceil((needed*(1-rounding)-others)/own))))
}
