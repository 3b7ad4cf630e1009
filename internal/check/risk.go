package check

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/predict/odds"
	"github.com/karmadapn/karmadapn/internal/predict/witness"
	"github.com/karmadapn/karmadapn/internal/result"
)

// significance is the chance of error that a 95% upper bound allows.
const significance = 0.05

// sampleRuns returns nil if odds are off. It is called only once some finding needs them.
func sampleRuns(ctx context.Context, p *predict.Prediction, o Options) *odds.Odds {
	if o.Odds == nil || o.Quick {
		return nil
	}
	request := *o.Odds
	if o.MaxRisk > 0 {
		request.MinRuns = runsToShow(o.MaxRisk)
	}
	sampled, _ := p.OddsFor(ctx, &request) // the caller of Run looks at ctx
	return sampled
}

// runsToShow is how many runs without a violation put a risk's upper bound below a limit, rounded up to hundreds.
// Beyond 10,000, the user has to ask for them.
func runsToShow(limit Share) int {
	const step, most = 100, 10_000
	return int(min(most, step*math.Ceil(-math.Log(significance)/float64(limit)/step)))
}

// addRisk gives a finding the share of sampled runs in which any of its questions holds.
// The questions must be about one cluster's use, or else about bindings and pending pods.
func (j *judge) addRisk(f *result.Finding, questions []*witness.Query) {
	sampled := j.odds()
	if sampled == nil {
		return
	}
	var count int
	if q := questions[0]; q.Use != nil {
		count = sampled.CountGrowth(q.Cluster, q.Use)
	} else {
		tests := make([]func(run int) bool, len(questions))
		for i, q := range questions {
			tests[i] = testOf(q, sampled)
		}
		count = sampled.Count(func(run int) bool {
			return slices.ContainsFunc(tests, func(holds func(int) bool) bool { return holds(run) })
		})
	}
	if count == sampled.Total && !sampled.Vary() {
		return // it does not depend on the run
	}
	f.Probability = new(float64(count) / float64(sampled.Total))
	f.Runs = sampled.Total
}

// testOf returns whether a question about a binding or about pending pods holds in a sampled run.
func testOf(q *witness.Query, sampled *odds.Odds) func(run int) bool {
	if q.Binding == nil {
		return func(run int) bool { return sampled.Pending(run, q.Workload, q.Cluster.ID) > q.Pending }
	}
	// A CEL expression is too slow to evaluate for every run.
	known := map[string]bool{}
	var key []byte
	return func(run int) bool {
		outcome := sampled.Binding(run, q.Workload)
		key = outcome.AppendKey(key[:0])
		holds, found := known[string(key)]
		if !found {
			holds = q.Binding(outcome)
			known[string(key)] = holds
		}
		return holds
	}
}

// canSample reports whether sampled runs would show all that some questions ask about, and whether that can differ
// between runs at all.
func (j *judge) canSample(questions []*witness.Query) bool {
	p := j.prediction
	for _, q := range questions {
		switch {
		case q.Binding != nil && j.holdsInEveryRun(q):
			return false
		case q.Binding == nil && q.Use == nil && !p.SamplesPending(q.Workload, q.Cluster.ID):
			return false
		}
	}
	return len(questions) > 0
}

// describeRisks adds each finding's odds to its message, and returns whether any has them.
func describeRisks(findings []result.Finding) (described bool) {
	for i := range findings {
		if f := &findings[i]; f.Probability != nil {
			f.Message = strings.TrimSuffix(f.Message, ".") + ". Sampling shows it " + result.InRuns(*f.Probability, f.Runs)
			described = true
		}
	}
	return described
}

// accept makes a warning of a finding that is rare enough.
func (o Options) accept(f result.Finding) result.Finding {
	if f.Probability == nil || !isBelow(*f.Probability, f.Runs, o.MaxRisk) {
		return f
	}
	f.Undecided = false
	f.Message = strings.TrimPrefix(f.Message, undecidedPrefix) + ", which is within --max-risk " + o.MaxRisk.String()
	if f.Severity == result.Error {
		f.Severity = result.Warning
	}
	return f
}

// isBelow reports whether the one-sided 95% Clopper-Pearson bound on a probability is below a limit. It is if, at a
// true risk of the limit, so few of the runs would show it less than one time in twenty.
func isBelow(probability float64, runs int, limit Share) bool {
	if probability >= float64(limit) {
		return false
	}
	n, risk := float64(runs), float64(limit)
	logChance := n * math.Log1p(-risk) // that no run shows it
	atMost := math.Exp(logChance)
	for k := 1.0; k <= math.Round(probability*n); k++ {
		logChance += math.Log((n - k + 1) / k * risk / (1 - risk))
		atMost += math.Exp(logChance)
	}
	return atMost < significance
}

// asksToSurvive reports whether a rule is a user's rule about the replicas that serve after a failure.
func (s *RuleSet) asksToSurvive(rule finding.Rule) bool {
	return slices.ContainsFunc(s.Rules, func(r *userRule) bool { return r.id() == rule && r.Survives != nil })
}
