package advise

import (
	"context"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Options says what to look for.
type Options struct {
	Check check.Options
	// Objectives has some of the names in [Objectives], the most important first.
	Objectives []string
	// Budget is the most candidates to try, or 0 for as many as suit the size of the input.
	Budget  int
	Seed    uint64
	Allowed Allowed
	// Reader reads the edited files.
	Reader *manifest.Reader
}

// Advise looks for edits of the policies in a prediction.
func Advise(ctx context.Context, p *predict.Prediction, o Options) (*result.Advice, error) {
	limits := p.Options.Budget
	if o.Budget == 0 {
		o.Budget = defaultCandidates(p, o.Check.Rules, limits)
	}
	o.Allowed = o.Allowed.withObjectives(o.Objectives)
	s := newSearch(ctx, p, o, limits)
	advice := &result.Advice{
		SchemaVersion: result.SchemaVersion,
		Assumptions:   p.Assumptions().Texts(),
		Objectives:    o.Objectives,
		Before:        s.standing(ctx, p),
	}

	s, released, err := afterTakeovers(ctx, s, advice.Before.Findings)
	if err != nil {
		return nil, err
	}
	unedited := s.best()
	method := s.run(ctx)
	advice.Search = result.Search{Method: method, Tried: len(s.tried) - 1, Budget: o.Budget, Seed: o.Seed}
	advice.Mended = s.passes()

	best := s.prediction
	for i, c := range s.shortlist() {
		if !c.worthRecommending(unedited) && released.edits == nil {
			continue
		}
		recommendation, after, err := s.recommend(ctx, p, c, released)
		if err != nil {
			return nil, err
		}
		advice.Recommendations = append(advice.Recommendations, recommendation)
		if i == 0 {
			best = after
		}
	}
	if !advice.Mended {
		advice.Missing = shortages(best)
		advice.WouldHelp = whatWouldHelp(ctx, s)
	}
	return advice, ctx.Err()
}

// The work of one prediction, in units of one object, or of one workload in one cluster.
const (
	workPerPrediction = 300
	workPerWorkload   = 10
	// workPerPair is for each pair of workloads that compete for room, up to as many as one search can take.
	workPerPair = 100
	mostPairs   = 400
	// predictionsPerFailover is about what it takes to follow the failures that a rule asks about.
	predictionsPerFailover = 20
)

// defaultCandidates returns how many candidates to try, so that a large input takes little longer than a small one.
func defaultCandidates(p *predict.Prediction, rules *check.RuleSet, limits budget.Budget) int {
	scheduling := len(p.Fleet.Workloads) * (workPerWorkload + len(p.Fleet.Clusters))
	competing := 0
	for _, w := range p.Fleet.Workloads {
		if w.ReadsCapacity() {
			competing++
		}
	}
	searching := workPerPair * min(competing*(competing-1), mostPairs)
	work := workPerPrediction + len(p.Fleet.State.Set.Objects) + scheduling + searching
	if rules.HasSurvives() && p.Options.Karmada.EvictionLacks() == "" {
		work *= predictionsPerFailover
	}
	usual := min(limits.MaxAdviceCandidates, limits.AdviceWork/work)
	useful := min(limits.UsefulAdviceCandidates, limits.ExtendedAdviceWork/work)
	return max(limits.MinAdviceCandidates, useful, usual)
}
