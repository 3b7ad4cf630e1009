package advise

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/advise/patch"
	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
)

// choice maps the position of each edited policy to the position of its variant.
type choice map[int]int

// asWritten is the position of the variant that edits nothing. A choice has no entries for it.
const asWritten = 0

// with returns a copy of the choice in which one policy has another variant.
func (c choice) with(policyIndex, variantIndex int) choice {
	next := choice{}
	maps.Copy(next, c)
	if variantIndex == asWritten {
		delete(next, policyIndex)
	} else {
		next[policyIndex] = variantIndex
	}
	return next
}

// policies returns the positions of the edited policies, in order.
func (c choice) policies() []int { return slices.Sorted(maps.Keys(c)) }

// key is the same for equal choices, as fmt prints a map in the order of its keys.
func (c choice) key() string { return fmt.Sprint(c) }

// candidate is a choice, and what the prediction and the check say of it.
type candidate struct {
	choice choice
	// cost is the sum of the costs of its tweaks.
	cost int
	// drastic counts the variants that admit new clusters or change how many pods run. No objective is worth those.
	drastic int

	// predicted is false if the prediction failed. Such a candidate has more breaches than any other, and no scores.
	predicted bool
	// breaches counts the workloads whose intent it does not keep, and the failures that it adds. One is too many.
	breaches int
	// failures counts the findings that fail the check, and failuresByPolicy those that each policy may cause.
	failures         int
	failuresByPolicy map[int]int
	// surelyFails is true if a longer search of the runs would not make it pass.
	surelyFails bool
	// unplaced counts the pods that can be left pending or refused. It shows how near a candidate is to passing.
	unplaced int64
	// varying counts the workloads with several outcomes.
	varying int
	// scores is by objective.
	scores []score
}

// suspects returns the positions of the policies that may cause the candidate's failures, in order.
func (c *candidate) suspects() []int { return slices.Sorted(maps.Keys(c.failuresByPolicy)) }

// try returns the candidates for some choices, but for new ones that the budget has no room for.
func (s *search) try(ctx context.Context, choices ...choice) []*candidate {
	var candidates, fresh []*candidate
	for _, chosen := range choices {
		key := chosen.key()
		c := s.tried[key]
		if c == nil {
			if len(s.tried) > s.budget {
				continue
			}
			c = &candidate{choice: chosen, breaches: math.MaxInt32}
			s.tried[key] = c
			fresh = append(fresh, c)
		}
		candidates = append(candidates, c)
	}
	for batch := range slices.Chunk(fresh, s.limits.AdviceBatch) {
		markings := s.markingsForCandidate()
		batchCtx, meter := budget.Metered(ctx)
		parallel.Each(batchCtx, len(batch), func(i int) { s.evaluate(batchCtx, batch[i], markings) })
		*s.searchWork += meter.SpentOnSearch()
		for _, c := range batch {
			s.addToFront(c)
		}
	}
	return candidates
}

// optionsFor returns those of a prediction whose searches may visit so many markings.
func (s *search) optionsFor(markings int) predict.Options {
	options := s.prediction.Options
	options.Budget = budget.For(max(1, markings))
	return options
}

// evaluate fills in a candidate. Bounds and the expected run settle most candidates, so the runs are searched, up to so
// many markings, only for one that may yet pass.
func (s *search) evaluate(ctx context.Context, c *candidate, markings int) {
	input := s.editedInput(ctx, c)
	s.judge(ctx, c, input, s.limits.MinAdviceMarkings)
	if c.predicted && c.failures > 0 && !c.surelyFails && markings > s.limits.MinAdviceMarkings {
		s.judge(ctx, c, input, markings)
	}
	for policyIndex, variantIndex := range c.choice {
		v := s.variant(policyIndex, variantIndex)
		c.cost += v.cost
		if v.drastic() {
			c.drastic++
		}
	}
}

// judge predicts and checks a candidate's input.
func (s *search) judge(ctx context.Context, c *candidate, input *state.State, markings int) {
	p, err := predict.Predict(ctx, input, s.optionsFor(markings))
	if err != nil {
		return
	}
	findings := s.quickFindings(ctx, p)
	s.measure(c, p, findings)
	if compareHarm(c, s.best()) <= 0 && s.worsensARule(ctx, p, findings) {
		c.breaches++
	}
}

// editedInput returns the input with a candidate's edits. It drops from the choice those that Karmada would refuse.
func (s *search) editedInput(ctx context.Context, c *candidate) *state.State {
	positions := c.choice.policies()
	edited := make([]manifest.Object, len(positions))
	parallel.Each(ctx, len(positions), func(k int) {
		i := positions[k]
		edited[k] = s.variant(i, c.choice[i]).edited()
	})
	c.choice = maps.Clone(c.choice) // the caller of try may still use the original
	var accepted []manifest.Object
	for k, editedPolicy := range edited {
		if editedPolicy == nil {
			delete(c.choice, positions[k])
		} else {
			accepted = append(accepted, editedPolicy)
		}
	}
	return patch.Over(s.prediction.Input, accepted)
}

// measure fills in a candidate from its prediction and findings.
func (s *search) measure(c *candidate, p *predict.Prediction, findings []result.Finding) {
	*c = candidate{choice: c.choice, predicted: true}
	s.countFailures(c, findings)
	for _, w := range p.Fleet.Workloads {
		before, hasIntent := s.intents[w.Key]
		if hasIntent && len(c.choice) > 0 && !before.isKept(p, w, s.options.Allowed) {
			c.breaches++
			c.surelyFails = true
			c.failuresByPolicy[before.policy] += breachWeight
		}
		if p.Possible(w).Statuses.AnyRefused() {
			c.unplaced += int64(w.Spec.Replicas)
		}
		if c.failures > 0 { // otherwise the user's rules accept any pending pods that there are
			for _, cluster := range w.FeasibleClusters {
				c.unplaced += p.MaxPending(w, cluster)
			}
			isPending := func(t policy.Target) bool { return p.Pending(w, t.Cluster) > 0 }
			c.surelyFails = c.surelyFails || slices.ContainsFunc(p.Expected(w).Targets, isPending)
		}
		if p.Causes(w) != nil {
			c.varying++
		}
	}
	for _, objective := range s.options.Objectives {
		c.scores = append(c.scores, s.score(objective, p))
	}
}

// breachWeight makes a breach count against a policy for more than all the failures that its edit can remove.
const breachWeight = 1 << 20
