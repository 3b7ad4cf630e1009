package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

const pointer = "karmadapn plan looks for a safe order"

// PointToPlan tells the reader of each finding that keeps a check from passing, and that depends on order, about plan.
func PointToPlan(p *predict.Prediction, verdict *result.Check, rules *check.RuleSet) {
	if verdict.Verdict == result.Passed {
		return
	}
	o := newOrdering(p, rules)
	for i, f := range verdict.Findings {
		if f.Blocks && o.dependsOnOrder(f) {
			verdict.Findings[i].Message = strings.TrimSuffix(f.Message, ".") + ". " + pointer
		}
	}
}

// ordering says what the order of applying can change, by the prediction for applying everything at once.
type ordering struct {
	p      *predict.Prediction
	rules  *check.RuleSet
	byName map[string]*resolve.Workload
	// active has the workloads that are scheduled or get other pods.
	active []*resolve.Workload
	// shortage says what the clusters lack in every order, or is "".
	shortage string
}

func newOrdering(p *predict.Prediction, rules *check.RuleSet) *ordering {
	o := &ordering{p: p, rules: rules, byName: map[string]*resolve.Workload{}}
	for _, w := range p.Fleet.Workloads {
		o.byName[w.String()] = w
		if hasPods(w) && isActive(p, w) {
			o.active = append(o.active, w)
		}
	}
	o.shortage = shortageIn(p, o.active)
	return o
}

// dependsOnOrder reports whether another order of scheduling can change a finding.
func (o *ordering) dependsOnOrder(f result.Finding) bool {
	if !isAboutRuns(f, o.rules) || len(o.active) < 2 || o.shortage != "" {
		return false
	}
	w := o.byName[f.Object]
	if w == nil { // a ceiling on a cluster's use
		return slices.ContainsFunc(o.active, o.varies)
	}
	switch finding.Rule(f.Rule) {
	case finding.RolloutBlocked:
		return slices.ContainsFunc(o.active, func(other *resolve.Workload) bool {
			return other != w && shareCluster(w, other) && (o.varies(other) || o.p.Rolls(other) || frees(o.p, other))
		})
	case finding.Pending, finding.NoRunningPod, finding.MayPreempt, finding.NeedsScaleUp:
		return slices.ContainsFunc(o.active, func(other *resolve.Workload) bool {
			return shareCluster(w, other) && o.varies(other)
		})
	}
	return o.varies(w)
}

// mayDependOnOrder is dependsOnOrder, but also allows for the order in which pods reach their nodes, and for a rule
// about all the bindings together.
func (o *ordering) mayDependOnOrder(f result.Finding) bool {
	switch {
	case !isAboutRuns(f, o.rules):
		return false
	case o.dependsOnOrder(f):
		return true
	case len(o.active) < 2 || o.shortage != "":
		return false
	case o.rules.Defines(f.Rule):
		return f.Undecided
	case finding.Rule(f.Rule) == finding.Pending && o.meetsFullPool(o.byName[f.Object]):
		return false
	}
	return f.Undecided || o.p.Fleet.HasNodes() && finding.Rule(f.Rule) != finding.Unschedulable
}

// meetsFullPool reports whether a workload goes to a pool that the expected run overfills.
func (o *ordering) meetsFullPool(w *resolve.Workload) bool {
	return w != nil && slices.ContainsFunc(o.p.Expected(w).Targets, func(t policy.Target) bool {
		return slices.ContainsFunc(o.active, func(other *resolve.Workload) bool {
			return o.p.PendingInFullPool(other, t.Cluster)
		})
	})
}

// varies reports whether a workload's binding depends on what is scheduled before it. Under --timing burst the
// prediction cannot tell, since no summary refreshes there.
func (o *ordering) varies(w *resolve.Workload) bool {
	return o.p.VariesBy(w, predict.Order) || o.p.Options.Timing == predict.Burst && w.ReadsCapacity()
}

func shareCluster(a, b *resolve.Workload) bool {
	return slices.ContainsFunc(a.FeasibleClusters, func(cluster policy.ClusterID) bool {
		_, feasible := b.Slot(cluster)
		return feasible
	})
}

// frees reports whether the expected run leaves a workload with less of some resource in some cluster.
func frees(p *predict.Prediction, w *resolve.Workload) bool {
	return slices.ContainsFunc(w.PodChanges(p.Expected(w)), func(c resolve.PodChange) bool {
		return slices.Min(growthOf(p, c)) < 0
	})
}

func growthOf(p *predict.Prediction, c resolve.PodChange) resources.Vector {
	growth := p.Fleet.Space.Zero()
	if c.Add > 0 {
		growth.Add(c.Added.Counted, c.Add)
	}
	if c.Remove > 0 {
		growth.Add(c.Removed.Counted, -c.Remove)
	}
	return growth
}

// shortageIn says which resource the workloads need more of than all clusters together have free. It returns "" if
// there is none, or if preemption, new nodes or another placement could change the sums.
func shortageIn(p *predict.Prediction, active []*resolve.Workload) string {
	needed, free := p.Fleet.Space.Zero(), p.Fleet.Space.Zero()
	for _, w := range active {
		pod := w.Works.Usual().Class
		if pod == nil || pod.Priority.Value > 0 || p.Options.ScaleUpNodes != nil {
			return ""
		}
		needed.Add(leastGrowth(p, w), 1)
	}
	for _, c := range p.Fleet.Clusters {
		if c.Object.Status.ResourceSummary == nil {
			return ""
		}
		for r, amount := range c.View.Actual.Free {
			free[r] = resources.Sum(free[r], max(0, amount))
		}
	}
	for _, r := range []int{resources.CPU, resources.Memory} {
		if free[r] > 0 && needed[r] > free[r] {
			need, have := p.Fleet.Space.Quantity(r, needed[r]), p.Fleet.Space.Quantity(r, free[r])
			return fmt.Sprintf("the workloads need %s more %s, and all clusters together have %s free",
				&need, p.Fleet.Space.Name(r), &have)
		}
	}
	return ""
}

// leastGrowth bounds from below what a workload adds to all clusters together, if Karmada accepts it.
func leastGrowth(p *predict.Prediction, w *resolve.Workload) resources.Vector {
	growth := p.Fleet.Space.Zero()
	if isNewAndDivided(w) {
		growth.Add(w.Works.Usual().Class.Counted, int64(w.Spec.Replicas))
		return growth
	}
	for _, c := range p.Fleet.Clusters {
		always, _ := p.Targeted(w, c.ID)
		growth.Add(growthOf(p, w.PodChange(c.ID, p.Range(w, c.ID).Min, always)), 1)
	}
	return growth
}
