package member

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/common/budget"
)

const (
	// These are the maxSkew of the two constraints that kube-scheduler gives a pod without any, and the weight of
	// PodTopologySpread against a resource plugin's 1.
	defaultNodeSkew = 3
	defaultZoneSkew = 5
	spreadWeight    = 2
	// mostSpreadScores limits the pods times their nodes that are scored for spreading. So many pods spread anyway.
	mostSpreadScores = 100_000
)

// ScheduleSpread is ScheduleByScore with kube-scheduler's default spreading, which keeps the pods of one ReplicaSet or
// StatefulSet on different nodes and in different zones. It counts only the pods that it places.
func (c *Cluster) ScheduleSpread(class *PodClass, count int64, nodes []NodeInfo, b budget.Budget) []int64 {
	return c.schedule(class, count, nodes, b, count > 1 && count <= mostSpreadScores/int64(max(1, len(nodes))))
}

// placeSpread places pods one by one. The candidates have room for more than count.
func (s *scorer) placeSpread(candidates []candidate, count int64) {
	zones := s.cluster.topology(corev1.LabelTopologyZone)
	inZone := make([]int64, zones.domainCount)
	crowding := make([]int64, len(candidates))
	nodeWeight, zoneWeight := spreadWeights(candidates, zones)
	s.scoreAll(candidates)
	for range count {
		for i := range candidates {
			next := &candidates[i]
			sum := float64(s.placed[next.position])*nodeWeight + defaultNodeSkew - 1
			if zone := zones.domain[next.node]; zone != noDomain {
				sum += float64(inZone[zone])*zoneWeight + defaultZoneSkew - 1
			}
			crowding[i] = int64(sum + 0.5) // it is positive, and this is quicker than math.Round
		}
		i := bestWithCrowding(candidates, crowding[:len(candidates)])
		best := &candidates[i]
		s.placed[best.position]++
		if zone := zones.domain[best.node]; zone != noDomain {
			inZone[zone]++
		}
		if s.placed[best.position] < best.capacity {
			s.score(best)
			continue
		}
		candidates = slices.Delete(candidates, i, i+1)
		nodeWeight, zoneWeight = spreadWeights(candidates, zones)
	}
}

// spreadWeights returns what a pod on the same node counts, and one in the same zone. Both grow with the number of
// domains to choose from, in which the nodes without a zone are one.
func spreadWeights(candidates []candidate, zones *topology) (nodeWeight, zoneWeight float64) {
	seen := make([]bool, zones.domainCount+1)
	zoneCount := 0
	for _, next := range candidates {
		if zone := zones.domain[next.node] - noDomain; !seen[zone] {
			seen[zone] = true
			zoneCount++
		}
	}
	return math.Log(float64(len(candidates) + 2)), math.Log(float64(zoneCount + 2))
}

// bestWithCrowding returns the position of the best candidate, once the less crowded have got more points.
func bestWithCrowding(candidates []candidate, crowding []int64) (position int) {
	least, most := slices.Min(crowding), slices.Max(crowding)
	var best candidate
	for i, next := range candidates {
		next.score += spreadWeight * (maxScore * (most + least - crowding[i]) / most)
		if i == 0 || next.beats(&best) {
			position, best = i, next
		}
	}
	return position
}
