package member

import (
	"cmp"
	"container/heap"
	"math"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/resources"
)

const (
	// kube-scheduler scores a pod that requests no CPU or no memory as if it requested these.
	defaultMilliCPU = 100
	defaultMemory   = 200 << 20
	// maxScore is the most that one of its plugins gives a node.
	maxScore = 100
)

// ScheduleByScore places up to count pods, each on the node that kube-scheduler's default resource scoring prefers,
// and returns how many go to each of the nodes.
func (c *Cluster) ScheduleByScore(class *PodClass, count int64, nodes []NodeInfo, b budget.Budget) []int64 {
	return c.schedule(class, count, nodes, b, false)
}

func (c *Cluster) schedule(class *PodClass, count int64, nodes []NodeInfo, b budget.Budget, spread bool) []int64 {
	filter := c.Filter(class, nodes)
	count = min(count, filter.podsWithinQuota())

	s := scorer{cluster: c, class: class, nodes: nodes, placed: make([]int64, len(nodes))}
	candidates := make(bestFirst, 0, len(nodes))
	var capacity int64
	for position := range nodes {
		if filter.fits(position) {
			fits := nodes[position].Free.Fits(class.Request)
			candidates = append(candidates, candidate{position: position, node: nodes[position].Node, capacity: fits})
			capacity = resources.Sum(capacity, fits)
		}
	}
	switch {
	case filter.hasTopologyRules():
		s.placeFiltered(candidates, count, &filter)
	case capacity <= count:
		// Every node fills up, whatever the scores.
		for _, full := range candidates {
			s.placed[full.position] = full.capacity
		}
	case spread && len(candidates) > 1:
		s.placeSpread(candidates, count)
	default:
		// Beyond any real number of pods, they are placed several at a time to keep the cost bounded.
		podsPerStep := 1 + count/(b.ScoredPodsPerNode*int64(len(candidates)))
		s.placeByHeap(candidates, count, podsPerStep)
	}
	return s.placed
}

// candidate is a node that the pods fit on.
type candidate struct {
	position int
	node     int32
	// capacity is how many of the pods fitted before any was placed.
	capacity int64
	// score is for the next pod, and freePods is the pod slots that are left.
	score, freePods int64
}

// scorer places the pods of one class.
type scorer struct {
	cluster *Cluster
	class   *PodClass
	nodes   []NodeInfo
	// placed is by position.
	placed []int64
}

// placeByHeap places pods that only compete for resources. The candidates have room for more than count.
func (s *scorer) placeByHeap(candidates bestFirst, count, podsPerStep int64) {
	s.scoreAll(candidates)
	heap.Init(&candidates)
	for count > 0 {
		best := &candidates[0]
		pods := min(podsPerStep, count, best.capacity-s.placed[best.position])
		if len(candidates) == 1 {
			pods = count
		}
		count -= pods
		s.placed[best.position] += pods
		if s.placed[best.position] == best.capacity {
			heap.Pop(&candidates)
		} else {
			s.score(best)
			heap.Fix(&candidates, 0)
		}
	}
}

// placeFiltered places pods whose rules look at where the earlier ones went, so it filters again for each.
func (s *scorer) placeFiltered(candidates bestFirst, count int64, filter *Filter) {
	s.scoreAll(candidates)
	for range count {
		var best *candidate
		for i := range candidates {
			next := &candidates[i]
			if best != nil && !next.beats(best) {
				continue
			}
			if s.placed[next.position] < next.capacity && filter.brokenRule(next.position) == nil {
				best = next
			}
		}
		if best == nil {
			return
		}
		s.placed[best.position]++
		filter.addPod(best.position)
		s.score(best)
	}
}

func (s *scorer) scoreAll(candidates []candidate) {
	for i := range candidates {
		s.score(&candidates[i])
	}
}

// score adds up the scores of NodeResourcesFit (LeastAllocated) and NodeResourcesBalancedAllocation for the next pod.
func (s *scorer) score(c *candidate) {
	free := s.nodes[c.position].Free
	allocatable := s.cluster.Nodes[c.node].Allocatable
	placed := s.placed[c.position]
	usedFraction := func(resource int, request int64) float64 {
		left := float64(free[resource]) - float64(request)*float64(placed+1)
		return min(1, 1-left/float64(max(allocatable[resource], 1)))
	}
	cpu := s.class.Request[resources.CPU]
	memory := s.class.Request[resources.Memory]

	cpuScore := int64(maxScore * (1 - usedFraction(resources.CPU, cmp.Or(cpu, defaultMilliCPU))))
	memoryScore := int64(maxScore * (1 - usedFraction(resources.Memory, cmp.Or(memory, defaultMemory))))
	c.score = (cpuScore + memoryScore) / 2

	// The balance is not scored for a pod that requests nothing.
	if cpu+memory > 0 {
		deviation := math.Abs(usedFraction(resources.CPU, cpu)-usedFraction(resources.Memory, memory)) / 2
		c.score += int64(maxScore * (1 - deviation))
	}
	c.freePods = free[resources.Pods] - placed
}

// beats breaks ties, which Kubernetes leaves to chance, by free pod slots and then by name.
func (c *candidate) beats(other *candidate) bool {
	if c.score != other.score {
		return c.score > other.score
	}
	if c.freePods != other.freePods {
		return c.freePods > other.freePods
	}
	return c.node < other.node
}

// bestFirst is a heap of candidates.
type bestFirst []candidate

func (h bestFirst) Len() int           { return len(h) }
func (h bestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h bestFirst) Less(i, j int) bool { return h[i].beats(&h[j]) }
func (h *bestFirst) Push(x any)        { *h = append(*h, x.(candidate)) }

// Pop drops the candidate. Nobody reads it, and returning it would allocate.
func (h *bestFirst) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
