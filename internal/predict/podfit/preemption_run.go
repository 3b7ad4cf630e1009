package podfit

import (
	"cmp"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/order"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// preemptionRun lets the waiting pods of a placedLoad preempt one by one, as kube-scheduler does, and places the pods
// that their victims' controllers make again.
type preemptionRun struct {
	placedLoad
	// member has the nodes that an autoscaler adds too, once the run has ended.
	member *member.Cluster
	// against, if set, loses every tie. Kubernetes decides those by the pods' ages.
	against *resolve.Workload
	// steps is how many more nodes and pods may be looked at. Several runs share it.
	steps *int
	// pending has the pods that are left without a node.
	pending []ownedPods
	// preemptors names, for each workload that has lost pods, the owner of a pod that took their place.
	preemptors map[*resolve.Workload]string
}

// preempt returns the end of a run, or nil if the steps run out.
func (s *solver) preempt(start placedLoad, against *resolve.Workload, steps *int) *preemptionRun {
	c := start.cluster
	r := &preemptionRun{
		placedLoad: placedLoad{c, slices.Clone(start.nodes), slices.Clone(start.running), slices.Clone(start.waiting)},
		member:     c.Member,
		against:    against,
		steps:      steps,
		preemptors: map[*resolve.Workload]string{},
	}
	for len(r.waiting) > 0 && *steps > 0 {
		slices.SortStableFunc(r.waiting, r.byImportance)
		next := r.waiting[0]
		r.waiting = r.waiting[1:]
		r.schedule(next, s.fleet.Config.Budget)
	}
	if *steps <= 0 {
		return nil
	}
	// The scheduler preempts at once, and an autoscaler adds nodes only for the pods that are left.
	if added := s.fleet.Config.ScaleUpNodes[c.Name]; added != nil {
		r.member, r.nodes = withEmptyNodes(c.Member, r.nodes, added)
		r.running = append(r.running, make([][]ownedPods, len(added))...)
		for i := range r.pending {
			r.place(&r.pending[i], s.fleet.Config.Budget)
		}
	}
	return r
}

func (r *preemptionRun) isAgainst(pods ownedPods) bool {
	return r.against != nil && pods.workload == r.against
}

func (r *preemptionRun) byImportance(a, b ownedPods) int {
	return cmp.Or(
		cmp.Compare(b.class.Priority.Value, a.class.Priority.Value),
		order.FalseFirst(r.isAgainst(a), r.isAgainst(b)))
}

// schedule finds nodes for some pods, by preemption where they do not fit.
func (r *preemptionRun) schedule(pods ownedPods, limits budget.Budget) {
	candidates := make([]*candidateNode, len(r.nodes))
	r.place(&pods, limits)
	for pods.count > 0 && *r.steps > 0 {
		best := r.bestCandidate(pods.class, candidates)
		if best == nil {
			r.pending = append(r.pending, pods)
			return
		}
		r.evict(best, pods.ownerName())
		r.bind(&pods, best.node, 1)
		r.place(&pods, limits) // the victims may have left room for more
		candidates[best.node] = nil
		if r.member.HasRulesAcrossNodes(pods.class) {
			clear(candidates)
		}
	}
}

// place binds those of some pods that fit as the nodes are.
func (r *preemptionRun) place(pods *ownedPods, limits budget.Budget) {
	*r.steps -= len(r.nodes)
	for node, count := range r.member.ScheduleByScore(pods.class, pods.count, r.nodes, limits) {
		if count > 0 {
			r.bind(pods, node, count)
		}
	}
}

func (r *preemptionRun) bind(pods *ownedPods, node int, count int64) {
	bound := *pods
	bound.count = count
	pods.count -= count
	r.nodes[node] = r.nodes[node].With(pods.class, count)
	r.running[node] = append(slices.Clip(r.running[node]), bound)
}

// candidateNode is what preempting on one node would take.
type candidateNode struct {
	node int
	// lower has the node's pods of lower priority, and victims how many of each go. victims is nil if that is no use.
	lower   []ownedPods
	victims []int64
	cost    member.PreemptionCost
	// hitsAgainst is true if the workload that loses ties is among the victims.
	hitsAgainst bool
}

func (c *candidateNode) beats(other *candidateNode) bool {
	return cmp.Or(c.cost.Compare(other.cost), order.FalseFirst(other.hitsAgainst, c.hitsAgainst)) < 0
}

// bestCandidate returns the node on which a pod preempts, or nil. It fills in the candidates that are nil.
func (r *preemptionRun) bestCandidate(class *member.PodClass, candidates []*candidateNode) (best *candidateNode) {
	if !class.CanPreempt(r.cluster.Start.LowestPriority) || r.member.WhyRefused(class, r.nodes, nil) != "" {
		return nil
	}
	// Rules across nodes count every node for each candidate. A pass that cannot be finished is not begun.
	if r.member.HasRulesAcrossNodes(class) && len(r.nodes)*len(r.nodes) > *r.steps {
		*r.steps = 0
		return nil
	}
	for node := range candidates {
		if candidates[node] == nil {
			candidates[node] = r.candidate(class, node)
		}
		if next := candidates[node]; next.victims != nil && (best == nil || next.beats(best)) {
			best = next
		}
	}
	return best
}

func (r *preemptionRun) candidate(class *member.PodClass, node int) *candidateNode {
	stays := func(pods ownedPods) bool { return !class.CanPreempt(pods.class.Priority.Value) }
	c := &candidateNode{node: node, lower: slices.DeleteFunc(slices.Clone(r.running[node]), stays)}
	slices.SortStableFunc(c.lower, r.byImportance)
	batches := make([]member.Batch, len(c.lower))
	for i, pods := range c.lower {
		batches[i] = member.Batch{Class: pods.class, Count: pods.count}
	}
	*r.steps -= len(batches)
	if r.member.HasRulesAcrossNodes(class) {
		*r.steps -= len(r.nodes)
	}
	c.victims = r.member.Victims(class, r.nodes, node, batches)
	c.cost = member.CostOf(batches, c.victims)
	for i, count := range c.victims {
		c.hitsAgainst = c.hitsAgainst || count > 0 && r.isAgainst(c.lower[i])
	}
	return c
}

// evict removes a candidate's victims, and queues their replacements.
func (r *preemptionRun) evict(c *candidateNode, preemptor string) {
	running := slices.Clone(r.running[c.node])
	for i, count := range c.victims {
		if count == 0 {
			continue
		}
		victim := c.lower[i]
		running[slices.Index(running, victim)].count -= count
		r.nodes[c.node] = r.nodes[c.node].With(victim.class, -count)
		r.preemptors[victim.workload] = preemptor
		if class := victim.replacement(r.cluster, c.node); class != nil {
			r.waiting = append(r.waiting, ownedPods{victim.workload, victim.other, class, count})
		}
	}
	r.running[c.node] = slices.DeleteFunc(running, func(pods ownedPods) bool { return pods.count == 0 })
}

// pendingOf counts a workload's pods that are left without a node.
func (r *preemptionRun) pendingOf(w *resolve.Workload) (count int64) {
	for _, pods := range r.pending {
		if pods.workload == w {
			count += pods.count
		}
	}
	return count
}

// whyPending says why a workload has pods without a node. The caller knows that it has.
func (r *preemptionRun) whyPending(w *resolve.Workload) string {
	i := slices.IndexFunc(r.pending, func(pods ownedPods) bool { return pods.workload == w && pods.count > 0 })
	why := r.member.WhyNot(r.pending[i].class, r.nodes)
	if preemptor, preempted := r.preemptors[w]; preempted {
		return preemptor + " preempts them, and their replacements do not fit: " + why
	}
	return why
}
