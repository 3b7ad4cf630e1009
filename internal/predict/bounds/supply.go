package bounds

import (
	"cmp"
	"slices"

	"github.com/karmadapn/karmadapn/internal/member"
)

// premise singles out the runs in which some clusters together get pods of at least some weight.
type premise struct {
	clusters clusterSet
	weigh    func(*member.PodClass) float64
	least    float64
	// together has, by competitor, the most replicas that those runs give the clusters together. It may be nil.
	together []int32
}

// supply is the pods that can go to each cluster, and to each reader's clusters together, by the bounds of one round.
//
// Under a premise, the pods that it needs are missing elsewhere. Each competitor is first taken to give the premise's
// clusters its most, and what that exceeds the premise by may then be moved away.
type supply struct {
	*contest
	// crowded has the premise's clusters, if there is one, and excess is the weight that may be moved away from them.
	crowded clusterSet
	excess  float64
	// These are by competitor: its pods, the weight of one, and the most extra ones in the crowded clusters.
	pods               []podRange
	weights, inCrowded []float64
	// cheapestFirst has, by measure, the competitors in the order in which moving their pods gives most for the weight.
	cheapestFirst [][]int
	// least and extra are by cluster. extraInSets is by set, and leaves out the crowded clusters.
	least, extra, extraInSets []volume
}

// newSupply takes a premise that may be nil. If the excess is negative then no run meets it, and the rest is unset.
func (c *contest) newSupply(t *Table, p *premise) *supply {
	s := c.emptySupply(c.podRanges(t))
	if p != nil {
		s.crowded, s.excess = p.clusters, s.reserve(p)*roundingMargin-p.least
	}
	if s.excess < 0 {
		return s
	}
	if p != nil {
		s.orderByPrice()
	}
	s.addClusters()
	reach := make([]float64, len(c.competitors))
	for _, set := range c.sets {
		for i, w := range c.competitors {
			reach[i] = s.pods[i].extraIn(w.Workload, set, s.crowded)
		}
		s.extraInSets = append(s.extraInSets, s.outsideCrowded(reach))
	}
	return s
}

func (c *contest) emptySupply(pods []podRange) *supply {
	s := &supply{contest: c, crowded: newClusterSet(c.fleet), pods: pods}
	s.weights, s.inCrowded = make([]float64, len(pods)), make([]float64, len(pods))
	return s
}

// reserve has each competitor give a premise's clusters its most, and returns what all their pods then weigh.
func (s *supply) reserve(p *premise) (most float64) {
	for id, batches := range s.fixed {
		for _, b := range batches {
			if p.clusters[id] {
				most += p.weigh(b.Class) * float64(b.Count)
			}
		}
	}
	none := newClusterSet(s.fleet)
	for i, w := range s.competitors {
		var least float64
		for slot, cluster := range w.FeasibleClusters {
			if pods := s.pods[i]; p.clusters[cluster] && pods.least[slot]+pods.extra[slot] > 0 {
				s.weights[i] = max(s.weights[i], p.weigh(w.Works.For(cluster).Class))
				least += pods.least[slot]
			}
		}
		s.inCrowded[i] = s.pods[i].extraIn(w.Workload, p.clusters, none)
		if p.together != nil {
			s.inCrowded[i] = min(s.inCrowded[i], max(0, float64(p.together[i])-least))
		}
		most += s.weights[i] * (least + s.inCrowded[i])
	}
	return most
}

func (s *supply) orderByPrice() {
	for measure := range s.noVolume() {
		var order []int
		for i, w := range s.competitors {
			if s.inCrowded[i] > 0 && w.size[measure] > 0 {
				order = append(order, i)
			}
		}
		price := func(i int) float64 { return s.weights[i] / s.competitors[i].size[measure] }
		slices.SortStableFunc(order, func(i, k int) int { return cmp.Compare(price(i), price(k)) })
		s.cheapestFirst = append(s.cheapestFirst, order)
	}
}

func (s *supply) addClusters() {
	reach := make([][]float64, len(s.fleet.Clusters))
	for id := range reach {
		reach[id] = make([]float64, len(s.competitors))
		s.least = append(s.least, slices.Clone(s.fixedVolume[id]))
	}
	for i, w := range s.competitors {
		for slot, cluster := range w.FeasibleClusters {
			s.least[cluster].add(w.size, s.pods[i].least[slot])
			reach[cluster][i] = min(s.pods[i].extra[slot], s.pods[i].spare)
		}
	}
	for id := range reach {
		if !s.crowded[id] {
			s.extra = append(s.extra, s.outsideCrowded(reach[id]))
			continue
		}
		total := s.noVolume()
		for i, w := range s.competitors {
			total.add(w.size, reach[id][i])
		}
		s.extra = append(s.extra, total)
	}
}

// unreserved returns how many of some extra pods of a competitor can go elsewhere while the crowded get its most.
func (s *supply) unreserved(competitor int, pods float64) float64 {
	return min(pods, s.pods[competitor].spare-s.inCrowded[competitor])
}

// outsideCrowded bounds the extra pods in some other clusters, where reach has the most that each competitor can add.
func (s *supply) outsideCrowded(reach []float64) volume {
	total := s.noVolume()
	for i, w := range s.competitors {
		if reach[i] > 0 {
			total.add(w.size, s.unreserved(i, reach[i]))
		}
	}
	for measure, order := range s.cheapestFirst {
		left := s.excess
		for _, i := range order {
			moved := reach[i] - s.unreserved(i, reach[i])
			if s.weights[i] > 0 {
				moved = min(moved, max(0, left)/s.weights[i])
			}
			left -= moved * s.weights[i]
			total[measure] += moved * s.competitors[i].size[measure]
		}
	}
	return total
}
