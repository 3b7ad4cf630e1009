package bounds

import (
	"slices"
	"strconv"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// contest is the workloads that compete for room under resource models, with all that stays the same while their
// bounds are narrowed. Nothing in it changes once Prove has returned.
type contest struct {
	fleet *resolve.Fleet
	// largestNode is at least as large as any model node.
	largestNode resources.Vector
	// competitors has the workloads whose pods vary. fixed has, by cluster, the pods of all the others.
	competitors []*competitor
	fixed       [][]member.Batch
	fixedVolume []volume
	// readers has the competitors whose bounds can be narrowed.
	readers []*reader
	// sets has each reader's feasible clusters, once.
	sets []clusterSet
	// clusters is as modelledClusters returns it.
	clusters []*modelledCluster
	// podSizes has some of the CPU requests of the competitors' pods.
	podSizes []float64
	// work is what one round costs, in steps.
	work int
}

// clusterSet says, by cluster, which ones belong to it.
type clusterSet []bool

func newClusterSet(fleet *resolve.Fleet, clusters ...policy.ClusterID) clusterSet {
	set := make(clusterSet, len(fleet.Clusters))
	for _, id := range clusters {
		set[id] = true
	}
	return set
}

type competitor struct {
	*resolve.Workload
	// size is at least that of one of its pods in any cluster.
	size volume
}

type reader struct {
	*resolve.Workload
	// competitor and set are positions in the contest's lists.
	competitor, set int
	// first has its estimates at the start. low and high are those that hold without the arguments of this contest.
	first, low, high []int32
	losses           *losses
}

// stepsPerPair is what bounding a workload's share of one cluster costs, counted in steps of losses.
const stepsPerPair = 100

// newContest takes the workloads that the rounds have bounded.
func newContest(deltas *usageDeltas, open []*resolve.Workload) *contest {
	t := deltas.table
	c := &contest{fleet: t.model.Fleet, largestNode: largestModelNode(t.model.Fleet)}
	positions := c.addCompetitors(t)
	c.clusters = c.modelledClusters(t)
	c.podSizes = c.somePodSizes()
	sets, lossesOf := map[string]int{}, map[string]*losses{}
	var scratch estimateBounder
	for _, w := range open {
		set := string(net.AppendKey(nil, w.FeasibleClusters...))
		if _, known := sets[set]; !known {
			sets[set] = len(c.sets)
			c.sets = append(c.sets, newClusterSet(c.fleet, w.FeasibleClusters...))
		}
		demand := w.Spec.Demand
		key := string(strconv.AppendBool(demand.Request.AppendKey(nil), demand.Stated))
		if lossesOf[key] == nil {
			lossesOf[key] = newLosses(c.fleet.Scheduler, c.clusters, demand, c.largestNode)
		}
		ranges := scratch.ranges(deltas, w)
		c.readers = append(c.readers, &reader{
			Workload:   w,
			competitor: positions[w],
			set:        sets[set],
			first:      c.fleet.InitialEstimates(nil, w, w.Unit),
			low:        slices.Clone(ranges.Low),
			high:       slices.Clone(ranges.High),
			losses:     lossesOf[key],
		})
		c.work += stepsPerPair * len(w.FeasibleClusters)
		for _, steps := range lossesOf[key].steps {
			c.work += len(steps)
		}
	}
	return c
}

func largestModelNode(fleet *resolve.Fleet) resources.Vector {
	largest := fleet.Space.Zero()
	for _, c := range fleet.Clusters {
		for _, run := range c.View.Summary.Nodes {
			largest.Raise(run.Free)
		}
	}
	return largest
}

// mostPodSizes is how many sizes of pod are tried for the hardest premise about a full node.
const mostPodSizes = 8

func (c *contest) somePodSizes() (sizes []float64) {
	var all []float64
	for _, w := range c.competitors {
		if cpu := w.size[resources.CPU]; cpu > 0 {
			all = append(all, cpu)
		}
	}
	slices.Sort(all)
	all = slices.Compact(all)
	for alike := range slices.Chunk(all, len(all)/mostPodSizes+1) {
		sizes = append(sizes, alike[len(alike)-1])
	}
	return sizes
}

func (c *contest) noVolume() volume { return make(volume, len(c.largestNode)+1) }

func (c *contest) sizeOf(class *member.PodClass) volume {
	size := c.noVolume()
	if class == nil {
		return size
	}
	for r, amount := range class.Counted {
		size[r] = float64(amount)
	}
	size[len(size)-1] = class.Counted.ShareOf(c.largestNode)
	return size
}

// addCompetitors sorts the workloads into competitors and others, and returns the competitors' positions.
func (c *contest) addCompetitors(t *Table) map[*resolve.Workload]int {
	positions := map[*resolve.Workload]int{}
	fixed := make([]resolve.PodCounts, len(c.fleet.Clusters))
	for _, w := range c.fleet.Workloads {
		if possible := t.Of(w); !possible.Exact() || len(possible.Outcomes) > 1 || possible.Outcomes[0].Remainder != nil {
			var class *member.PodClass
			for _, cluster := range w.FeasibleClusters {
				if own := w.Works.For(cluster).Class; own != nil {
					class = envelope(class, own)
				}
			}
			positions[w] = len(c.competitors)
			c.competitors = append(c.competitors, &competitor{w, c.sizeOf(class)})
			continue
		}
		for _, change := range w.PodChanges(t.Of(w).Outcomes[0]) {
			fixed[change.Cluster] = append(fixed[change.Cluster], resolve.PodCount{Pod: w.NewPod(), Count: change.Add})
		}
	}
	for id, cluster := range c.fleet.Clusters {
		batches, total := c.fleet.Batches(cluster, append(fixed[id], cluster.Start.Load.Pending...)), c.noVolume()
		for _, b := range batches {
			total.add(c.sizeOf(b.Class), float64(b.Count))
		}
		c.fixed = append(c.fixed, batches)
		c.fixedVolume = append(c.fixedVolume, total)
	}
	return positions
}

// modelledClusters is by cluster, and nil for one whose estimates do not come from models alone.
func (c *contest) modelledClusters(t *Table) []*modelledCluster {
	byModels := func(cluster *resolve.Cluster) bool { return cluster.View.Models != nil && !cluster.HasEstimator }
	clusters := make([]*modelledCluster, len(c.fleet.Clusters))
	for id, heaviest := range t.HeaviestLoads(byModels) {
		if cluster := c.fleet.Clusters[id]; byModels(cluster) {
			clusters[id] = newModelledCluster(cluster, c.fleet.Batches(cluster, heaviest.Load.Pending), c.fleet.Space)
		}
	}
	return clusters
}

// podRange is the pods that a competitor can add, by slot: least, and up to extra more.
// All the extra ones together are no more than spare.
type podRange struct {
	least, extra []float64
	spare        float64
}

func (c *contest) podRanges(t *Table) (pods []podRange) {
	for _, w := range c.competitors {
		pods = append(pods, t.podRange(w.Workload))
	}
	return pods
}

func (t *Table) podRange(w *resolve.Workload) podRange {
	slots := len(w.FeasibleClusters)
	pods := podRange{least: make([]float64, slots), extra: make([]float64, slots)}
	var largest, allLeast, allExtra, allMinimums int64
	for slot := range slots {
		least, most := t.AtLeast(w, slot).Add, t.AtMost(w, slot).Add
		least = min(least, most)
		pods.least[slot], pods.extra[slot] = float64(least), float64(most-least)
		largest = max(largest, most)
		allLeast += least
		allExtra += most - least
		allMinimums += int64(t.Of(w).Ranges[slot].Min)
	}
	if allExtra == 0 {
		return pods
	}
	spare := min(allExtra, mostPodsInAll(w, largest)-allLeast)
	if w.Works.FollowShares() && w.Placement.Strategy != manifest.Duplicated {
		spare = min(spare, mostReplicas(w)-allMinimums)
	}
	pods.spare = float64(max(0, spare))
	return pods
}

// extraIn returns the most extra pods that go to some clusters together.
func (p *podRange) extraIn(w *resolve.Workload, in, butNot clusterSet) (pods float64) {
	if p.spare == 0 {
		return 0
	}
	for slot, cluster := range w.FeasibleClusters {
		if in[cluster] && !butNot[cluster] {
			pods += p.extra[slot]
		}
	}
	return min(pods, p.spare)
}
