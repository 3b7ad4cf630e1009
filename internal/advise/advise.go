package advise

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check"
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

// mostTraces keeps the answer for a large input small. check has a trace for every finding.
const mostTraces = 20

// Advise looks for edits of the policies in a prediction.
func Advise(ctx context.Context, p *predict.Prediction, o Options) (*result.Advice, error) {
	o.Allowed = o.Allowed.withObjectives(o.Objectives)
	o.Check.MostTraces = mostTraces
	checked := check.Run(ctx, p, o.Check)
	s := newSearch(p, checked.Findings, o)
	advice := &result.Advice{
		SchemaVersion: result.SchemaVersion,
		Assumptions:   p.Assumptions().Texts(),
		Objectives:    o.Objectives,
		Before:        s.standing(p, checked),
	}

	s, released, err := afterTakeovers(ctx, s, advice.Before.Findings)
	if err != nil {
		return nil, err
	}
	advice.Search = s.run(ctx)
	advice.Mended = s.unedited.failures == 0

	best := s.prediction
	for _, c := range s.shortlist() {
		if !c.worthRecommending(s.unedited) && released.edits == nil {
			continue
		}
		recommendation, after, err := s.recommend(ctx, p, c, released)
		if err != nil {
			return nil, err
		}
		if advice.Recommendations == nil {
			best = after
			advice.Mended = !slices.ContainsFunc(recommendation.Findings, s.isFailure)
		}
		advice.Recommendations = append(advice.Recommendations, recommendation)
	}
	if !advice.Mended {
		advice.Missing = shortages(best)
		advice.WouldHelp = whatWouldHelp(ctx, s)
	}
	return advice, ctx.Err()
}
