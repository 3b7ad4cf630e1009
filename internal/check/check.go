package check

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/predict/odds"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Options says what to judge by.
type Options struct {
	Rules *RuleSet
	// Base, if set, is the state before a change. What holds there is not reported again.
	Base *predict.Prediction
	// FailOn is the least severity that fails the check.
	FailOn result.Severity
	// AllowUndecided lets a check pass that could not be decided.
	AllowUndecided bool
	// MaxStateAge is the oldest snapshot that can decide a check, or 0 for any.
	MaxStateAge time.Duration
	// Quick spares the search for runs that break a rule. What only that would show is then undecided.
	Quick bool
	// MostTraces, if set, is how many findings get the run that shows them. Each is as long as the input.
	MostTraces int
	// Odds, if set, gives a probability to the findings that depend on the run.
	Odds *predict.OddsRequest
	// MaxRisk makes warnings of those whose probability is below it, with 95% confidence.
	MaxRisk Share
	// Touched reports whether the change has a hand in an object. It is nil if all count.
	Touched func(object string) bool
	// Advisories, if set, gives the findings that hold whatever the run, in place of the usual ones.
	Advisories func() []result.Finding
}

// Run judges every run of a prediction.
func Run(ctx context.Context, p *predict.Prediction, o Options) *result.Check {
	if o.Touched == nil {
		o.Touched = func(string) bool { return true }
	}
	if o.Advisories == nil {
		o.Advisories = func() []result.Finding { return lint.Advisories(p) }
	}
	j := &judge{prediction: p, rules: o.Rules, mostTraces: o.MostTraces, base: newBaseline(o.Base, o.Rules)}
	j.odds = sync.OnceValue(func() *odds.Odds { return sampleRuns(ctx, p, o) })
	advisories := parallel.Start(o.Advisories)
	j.rulesWithoutData(o.Touched)
	j.judgeRuns(ctx, o.Quick)
	j.afterFailover(ctx, o.Base)
	j.unusedRules()
	j.findings = slices.Concat(advisories(), lint.AboutState(p, o.MaxStateAge), j.findings)

	assumptions := p.Assumptions().Texts()
	if describeRisks(j.findings) {
		assumptions = append(assumptions, p.OddsAssumption(j.odds()))
	}
	c := Conclude(j.findings, len(p.Fleet.Workloads), assumptions, o)
	c.WithoutPods = p.Fleet.CountWithoutPods()
	c.Prediction = func() *result.Prediction {
		prediction := p.Report(ctx)
		p.AddOdds(ctx, prediction, j.odds())
		return prediction
	}
	return c
}
