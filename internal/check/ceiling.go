package check

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/predict/witness"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// ceiling is a user's limit on the use of one resource in one cluster.
type ceiling struct {
	rule    *userRule
	cluster *resolve.Cluster
	// resource is the resource's name, and position its place in a resources.Vector.
	resource string
	position int
	limit    Share
	// allocatable and used are by the cluster's summary, before anything is applied.
	allocatable, used int64
}

func (c ceiling) key() violationKey {
	return violationKey{rule: c.rule.id(), object: c.cluster.String(), subject: c.resource}
}

// excess returns how far above the ceiling the cluster is, once its use has grown by so much.
func (c ceiling) excess(growth resources.Vector) int64 {
	used := resources.Sum(c.used, growth[c.position])
	return max(0, used-c.limit.Of(c.allocatable))
}

// ceilings lists the limits on the resources that each cluster has.
func (s *RuleSet) ceilings(p *predict.Prediction) []ceiling {
	var ceilings []ceiling
	for _, rule := range s.Rules {
		for _, cluster := range p.Fleet.Clusters {
			if rule.limitsUseOf(cluster) && cluster.Object.Status.ResourceSummary != nil {
				ceilings = append(ceilings, rule.ceilingsIn(p, cluster)...)
			}
		}
	}
	return ceilings
}

func (r *userRule) ceilingsIn(p *predict.Prediction, cluster *resolve.Cluster) []ceiling {
	allocatable := p.Fleet.Space.Vector(cluster.Object.Status.ResourceSummary.Allocatable)
	var ceilings []ceiling
	for _, resource := range slices.Sorted(maps.Keys(r.MaxUtilisation)) {
		position := p.Fleet.Space.Position(corev1.ResourceName(resource))
		if allocatable[position] <= 0 {
			continue
		}
		ceilings = append(ceilings, ceiling{
			rule:        r,
			cluster:     cluster,
			resource:    resource,
			position:    position,
			limit:       r.MaxUtilisation[resource],
			allocatable: allocatable[position],
			used:        allocatable[position] - cluster.View.Summary.Free[position],
		})
	}
	return ceilings
}

// askCeilings asks about each ceiling that a run may pass by more than the base did.
func (j *judge) askCeilings() {
	mostGrowth := sync.OnceValue(j.prediction.MaxGrowth)
	for _, c := range j.rules.ceilings(j.prediction) {
		if j.rules.ignores(c.rule.id(), c.cluster.String()) {
			continue
		}
		old := j.base.violations[c.key()].size(wholeRule)
		exceeds := func(growth resources.Vector) bool { return c.excess(growth) > old }
		if exceeds(mostGrowth()[c.cluster.ID].Plus(j.prediction.UncertainUse(c.cluster.ID), 1)) {
			q := &witness.Query{Cluster: c.cluster, Use: exceeds}
			j.ask(func() { j.reportCeiling(c, j.answers[q]) }, q)
		}
	}
}

func (j *judge) reportCeiling(c ceiling, answer *witness.Counterexample) {
	if answer == nil {
		risk := fmt.Sprintf("%s use above %s", c.resource, c.limit)
		j.addUndecided(c.rule.id(), c.cluster.String(), c.cluster.Object.Source, tooManyRuns, risk)
		return
	}
	verb := "can reach"
	if answer.Expected {
		verb = "reaches"
	}
	percent := 100 * float64(c.used+answer.Growth[c.position]) / float64(c.allocatable)
	message := c.rule.explain("%s use %s %.1f%%, above the ceiling of %s", c.resource, verb, percent, c.limit)
	f := j.add(c.rule.id(), c.cluster.String(), c.cluster.Object.Source, message)
	f.Trace = j.trace(answer)
}
