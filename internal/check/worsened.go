package check

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Worsened returns the findings of the user's own rules that an edit breaks anew or by more. It looks for no runs, so
// what only those would show is undecided.
func (s *RuleSet) Worsened(ctx context.Context, before, after *predict.Prediction) []result.Finding {
	if len(s.Rules) == 0 {
		return nil
	}
	options := Options{
		Rules:      s,
		Base:       before,
		FailOn:     result.Error,
		Quick:      true,
		MostTraces: 1,
		Advisories: func() []result.Finding { return nil },
	}
	return slices.DeleteFunc(Run(ctx, after, options).Findings, func(f result.Finding) bool {
		return f.Severity == result.Note || !s.Has(f.Rule)
	})
}
