package capacity

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

const settledAssumption = "What is still to be scheduled is applied first, and has settled as in predict's expected run"

// isUnsettled reports whether applying the input can start or stop some of a workload's pods.
func isUnsettled(p *predict.Prediction, w *resolve.Workload) bool {
	if w.MakesNoPods() {
		return false
	}
	return !p.Possible(w).Exact() || slices.ContainsFunc(p.Possible(w).Outcomes, changesPods(w))
}

// unsettled lists the workloads whose pods the input starts or stops.
func unsettled(p *predict.Prediction) (workloads []*resolve.Workload) {
	for _, w := range p.Fleet.Workloads {
		if isUnsettled(p, w) {
			workloads = append(workloads, w)
		}
	}
	return workloads
}

// atRest returns the prediction for the fleet once the input has been applied, and the assumptions that go with it.
func atRest(ctx context.Context, p *predict.Prediction) (*predict.Prediction, []string, error) {
	assumptions := p.Assumptions().Texts()
	if unsettled(p) == nil {
		return p, assumptions, nil
	}
	// Karmada retries the workloads that it has refused, and some fit once the others have made room.
	const rounds = 3
	for round := 0; round < rounds && unsettled(p) != nil; round++ {
		var err error
		if p, err = predict.Predict(ctx, p.Next(ctx, nil), p.Options); err != nil {
			return nil, nil, err
		}
	}
	return p, append(assumptions, settledAssumption), nil
}

func changesPods(w *resolve.Workload) func(*policy.Outcome) bool {
	return func(o *policy.Outcome) bool { return len(w.PodChanges(o)) > 0 }
}
