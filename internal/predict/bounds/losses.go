package bounds

import (
	"cmp"
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// volume is some pods in several measures: what a summary counts of each resource, and then the sum of their dominant
// shares of the largest model node.
type volume []float64

func (v volume) add(other volume, count float64) {
	for measure, amount := range other {
		v[measure] += amount * count
	}
}

// lossStep is a stretch over which a cluster's estimate falls evenly, at most, as it is given pods.
type lossStep struct {
	cluster policy.ClusterID
	// cost is the volume that loses it so many replicas. With less volume than needs, it loses none of them.
	cost, loss, needs float64
}

// negligible is the cost of a step that any pod can bring about.
const negligible = 1e-9

// losses is how far pods can lower the estimates that resource models give for one demand.
type losses struct {
	// fits has, by cluster, the replicas that fit before any pod comes, or notCovered.
	fits []int64
	// steps is by measure, with the most loss for its cost first. The losses in all measures add up.
	steps [][]lossStep
}

const notCovered = -1

// gradeDrop is the amount of one resource that takes a node down to a grade.
type gradeDrop struct {
	cost  int64
	grade int
}

// gradedNode is a node's grade now and, by resource, the lower ones that it can come to, cheapest first.
type gradedNode struct {
	grade int
	drops [][]gradeDrop
}

// modelledCluster is what the losses in one cluster follow from, whatever the demand.
type modelledCluster struct {
	*resolve.Cluster
	// nodes is set where real nodes are graded. toFill is the fewest pods that take all slots of one, or Unlimited.
	nodes  []gradedNode
	toFill int64
	// fillable has the nodes whose slots the pods may all take.
	fillable []fillableNode
	// pods has what a summary counts for each kind of pod that can come.
	pods []resources.Vector
}

// fillableNode is the pods that leave a node without a slot, and the most CPU that they can request together.
type fillableNode struct{ slots, cpu int64 }

// canBeFilled reports whether new pods can take the last slot of a node, in a cluster where every node has one.
func (m *modelledCluster) canBeFilled() bool { return m.toFill > 0 && m.toFill < resources.Unlimited }

// newModelledCluster takes the most pods that can come to a cluster.
func newModelledCluster(c *resolve.Cluster, batches []member.Batch, space *resources.Space) *modelledCluster {
	m := &modelledCluster{Cluster: c, toFill: resources.Unlimited}
	most, grain := space.Zero(), space.Zero()
	for _, b := range batches {
		most.Add(b.Class.Counted, b.Count)
		grain.KeepDividing(b.Class.Counted)
		m.pods = append(m.pods, b.Class.Counted)
	}
	if !c.Graded() {
		return m
	}
	arrivals := c.Member.NewArrivals(batches)
	for i, node := range c.Start.Nodes {
		m.nodes = append(m.nodes, newGradedNode(c.View.Models, node.Uncounted, most, grain))
		room := node.Free
		if c.CanShrink() {
			room = c.Member.Nodes[i].Allocatable
		}
		if slots := node.Free[resources.Pods]; slots <= 0 || arrivals.CanTakeSlots(slots, room) {
			m.toFill = min(m.toFill, max(0, slots))
			m.fillable = append(m.fillable, fillableNode{slots, max(0, room[resources.CPU])})
		}
	}
	return m
}

// newGradedNode takes the most that pods can count for together, and what divides each one's amounts.
func newGradedNode(models *policy.Models, free, most, grain resources.Vector) gradedNode {
	node := gradedNode{grade: models.Grade(free), drops: make([][]gradeDrop, len(free))}
	left := free.Clone()
	for r := range free {
		for grade := node.grade; grade >= 0 && models.Floors[grade][r] <= free[r]; {
			cost := resources.NextMultiple(free[r]-models.Floors[grade][r], grain[r])
			left[r] = free[r] - cost
			lower := models.Grade(left)
			if lower >= grade || cost > most[r] {
				break
			}
			node.drops[r] = append(node.drops[r], gradeDrop{cost, lower})
			grade = lower
		}
		left[r] = free[r]
	}
	return node
}

// newLosses covers the clusters, of those that are not nil, whose estimates for a demand come from models.
func newLosses(
	scheduler *policy.Fleet, clusters []*modelledCluster, demand policy.Demand, largest resources.Vector,
) *losses {
	l := &losses{fits: slices.Repeat([]int64{notCovered}, len(clusters)), steps: make([][]lossStep, len(largest)+1)}
	for _, c := range clusters {
		if c == nil || !scheduler.ByModels(c.View, demand) {
			continue
		}
		if scheduler.ModelFits(c.View.Summary.Nodes, demand) >= math.MaxInt32 {
			continue
		}
		if c.Graded() {
			l.addGraded(c, demand)
		} else {
			l.addFirstFit(c, demand, largest)
		}
	}
	for _, steps := range l.steps {
		sortSteepestFirst(steps)
	}
	return l
}

func sortSteepestFirst(steps []lossStep) {
	slices.SortStableFunc(steps, func(a, b lossStep) int { return cmp.Compare(b.loss/b.cost, a.loss/a.cost) })
}

// replicasByGrade returns the replicas that Karmada counts on a node of each grade. An overfull node has none.
func replicasByGrade(models *policy.Models, demand policy.Demand) map[int]int64 {
	fitsIn := map[int]int64{}
	for grade, floor := range models.Floors {
		fitsIn[grade] = min(floor.Fits(demand.Request), math.MaxInt32)
	}
	return fitsIn
}

// addGraded adds a cluster whose real nodes are graded. A node loses replicas only as it falls below a grade.
// The steps leave out that all nodes can be lost once one has no pod slot, which stops Karmada's count.
func (l *losses) addGraded(c *modelledCluster, demand policy.Demand) {
	fitsIn := replicasByGrade(c.View.Models, demand)
	var fits int64
	for _, node := range c.nodes {
		fits += fitsIn[node.grade]
	}
	if fits >= math.MaxInt32 {
		return
	}
	l.fits[c.ID] = fits
	for _, node := range c.nodes {
		for r, drops := range node.drops {
			l.steps[r] = appendEnvelope(l.steps[r], c.ID, drops, fitsIn[node.grade], fitsIn)
		}
	}
	if c.toFill == 0 {
		l.fits[c.ID] = notCovered
	}
}

// appendEnvelope appends ever flatter steps that together lie on or above each of one node's drops.
func appendEnvelope(
	steps []lossStep, cluster policy.ClusterID, drops []gradeDrop, fits int64, fitsIn map[int]int64,
) []lossStep {
	var spent int64
	for len(drops) > 0 {
		steepest, last := lossStep{cluster: cluster, cost: 1}, 0
		for i, drop := range drops {
			cost, loss := float64(drop.cost-spent), float64(fits-fitsIn[drop.grade])
			if steepest.needs == 0 && loss > 0 {
				steepest.needs = float64(drop.cost)
			}
			if loss/cost > steepest.loss/steepest.cost {
				steepest.cost, steepest.loss, last = cost, loss, i
			}
		}
		if steepest.loss == 0 {
			break
		}
		steps = append(steps, steepest)
		spent, fits = drops[last].cost, fitsIn[drops[last].grade]
		drops = drops[last+1:]
	}
	return steps
}
