package advise

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/lint"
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

// attemptsWithMends is how often the search is run with fewer and fewer mends, before it is run with none.
const attemptsWithMends = 3

// Advise looks for edits of the policies in a prediction.
func Advise(ctx context.Context, p *predict.Prediction, o Options) (*result.Advice, error) {
	o.Allowed = o.Allowed.withObjectives(o.Objectives)
	o.Check.MostTraces = mostTraces
	original := newSearch(p, check.Run(ctx, p, o.Check), o)

	// The mends are tried together. Those that turn out to do harm are left out, and in the end all are.
	mends := original.mends(ctx)
	for attempt := 1; ; attempt++ {
		s, made, err := original.after(ctx, mends)
		if err != nil {
			return nil, err
		}
		advice, best, err := s.advise(ctx, original, made)
		if err != nil {
			return nil, err
		}
		if len(made) > 0 {
			mends = original.soundMends(made, best, advice.Recommendations[0].Findings)
			if len(mends) < len(made) {
				if attempt == attemptsWithMends {
					mends = nil
				}
				continue
			}
		}
		if !advice.Mended {
			advice.Missing = shortages(best)
			advice.WouldHelp = whatWouldHelp(ctx, s)
		}
		return advice, ctx.Err()
	}
}

// advise searches, and returns its recommendations with the prediction of the first. The search starts from the
// original one's input with some mends. If there are any, they are a recommendation in themselves.
func (s *search) advise(ctx context.Context, original *search, mends []lint.Mend) (*result.Advice, *predict.Prediction, error) {
	advice := &result.Advice{
		SchemaVersion: result.SchemaVersion,
		Assumptions:   original.prediction.Assumptions().Texts(),
		Objectives:    s.options.Objectives,
		Before:        original.standing(original.prediction, original.checked),
		Search:        s.run(ctx),
		Mended:        s.unedited.failures == 0,
	}
	best := s.prediction
	for _, c := range s.shortlist() {
		if !c.worthRecommending(s.unedited) && len(mends) == 0 {
			continue
		}
		recommendation, after, err := s.recommend(ctx, original, c, mends)
		if err != nil {
			return nil, nil, err
		}
		if advice.Recommendations == nil {
			best = after
			advice.Mended = !slices.ContainsFunc(recommendation.Findings, s.isFailure)
		}
		advice.Recommendations = append(advice.Recommendations, recommendation)
	}
	return advice, best, ctx.Err()
}
