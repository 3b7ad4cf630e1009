package whatif

import (
	"context"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/predict"
)

// tryMemberMaximums returns the workloads whose pods do not fit once the members' own autoscalers are at their maximum.
func tryMemberMaximums(ctx context.Context, p *predict.Prediction) ([]shortage, error) {
	maximums := memberMaximums(p)
	if len(maximums) == 0 {
		return nil, nil
	}
	options := p.Options
	options.UnderFullLoad = true
	scaled, err := predict.Predict(ctx, p.Next(ctx, nil), options)
	if err != nil {
		return nil, err
	}
	found := shortagesIn(scaled, finding.AutoscalerMaximum, maximums)
	for i := range found {
		found[i].isNote = true // one maximum is sent to members of every size
	}
	return found, nil
}

// memberMaximums returns the largest count to which a member can raise each workload. It leaves out those that do not
// run in full even now, since they have their own findings.
func memberMaximums(p *predict.Prediction) autoscaledCounts {
	maximums := autoscaledCounts{}
	for _, w := range p.Fleet.Workloads {
		if w.Works.FollowShares() || p.MayBePending(w) || p.Possible(w).Statuses.AnyRefused() {
			continue
		}
		for _, target := range p.Expected(w).Targets {
			if work := w.Works.For(target.Cluster); work.MayScaleUp() {
				maximums.raise(w.Key, new(int32(work.Autoscaler.Max)), "its HorizontalPodAutoscaler's maxReplicas")
			}
		}
	}
	return maximums
}
