package whatif

import (
	"context"

	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif/outage"
)

// Sweep tries each failure on a prediction, and adds the findings that hold whatever fails.
func Sweep(ctx context.Context, p *predict.Prediction, o outage.Options) (*result.Sweep, error) {
	sweep, err := outage.Sweep(ctx, p, o)
	if err != nil {
		return nil, err
	}
	sweep.Findings = append(unexplainedTroubles(p.Input.Set, p, nil), lint.Advisories(p)...)
	return sweep, nil
}
