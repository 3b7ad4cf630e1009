package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	workv1 "github.com/karmada-io/api/work/v1alpha2"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Verify compares a prediction with what was observed afterwards. It scores the odds too, unless request is nil.
func Verify(
	ctx context.Context, p *predict.Prediction, observed *manifest.Set, request *predict.OddsRequest,
) (*result.Verification, error) {
	bindings := map[manifest.Key]*manifest.Binding{}
	for _, b := range manifest.All[*manifest.Binding](observed) {
		bindings[b.Template()] = b
	}
	withUIDs, err := predictWithUIDs(ctx, p, bindings)
	if err != nil {
		return nil, err
	}
	sampled, err := p.OddsFor(ctx, request)
	if err != nil {
		return nil, err
	}
	pending := p.CountPending(manifest.All[*manifest.Pod](observed))
	v := &result.Verification{SchemaVersion: result.SchemaVersion, Assumptions: p.Assumptions().Texts()}
	for i, w := range p.Fleet.Workloads {
		binding := bindings[w.Key]
		if !wasScheduled(binding) {
			if w.Unit != nil || w.Binding != nil {
				v.Unobserved = append(v.Unobserved, predict.RefOf(w.Key))
			}
			continue
		}
		expected := withUIDs.Result(withUIDs.Fleet.Workloads[i])
		compared := compareBinding(p, w, observedOutcome(binding, w), expected)
		comparePending(&compared, p.Result(w), expected, pending[w])
		if sampled != nil {
			compared.Odds = scoreOdds(p, w, compared.Observed, sampled)
		}
		v.Workloads = append(v.Workloads, compared)
		if compared.Impossible != nil {
			v.Impossible++
		}
	}
	if v.Workloads == nil {
		return nil, errors.New("--observed has no scheduled ResourceBinding for any of the workloads; " +
			"export them with `kubectl get resourcebindings -A -o yaml`")
	}
	v.Strategies = Summarise(v.Workloads)
	if sampled != nil {
		v.Odds = summariseOdds(v.Workloads)
	}
	if sampled != nil && sampled.Vary() {
		v.Assumptions = append(v.Assumptions, p.OddsAssumption(sampled))
	}
	return v, nil
}

// predictWithUIDs predicts again, with the UIDs that the API server chose.
func predictWithUIDs(
	ctx context.Context, p *predict.Prediction, bindings map[manifest.Key]*manifest.Binding,
) (*predict.Prediction, error) {
	set := *p.Fleet.State.Set
	set.Objects = slices.Clone(set.Objects)
	for i, object := range set.Objects {
		binding := bindings[object.Head().Key]
		if binding != nil && object.Head().UID == "" {
			set.Objects[i] = manifest.Copy(object)
			set.Objects[i].Head().UID = string(binding.Spec.Resource.UID)
		}
	}
	prepared, err := predict.Prepare(ctx, p.Fleet.State.With(&set), p.Options)
	if err != nil {
		return nil, err
	}
	return prepared.Predict(ctx, nil)
}

// wasScheduled reports whether the scheduler has dealt with a binding, successfully or not. b may be nil.
func wasScheduled(b *manifest.Binding) bool {
	if b == nil {
		return false
	}
	return len(b.Spec.Clusters) > 0 || meta.FindStatusCondition(b.Status.Conditions, workv1.Scheduled) != nil
}

func observedOutcome(b *manifest.Binding, w *resolve.Workload) result.Outcome {
	outcome := result.Outcome{Status: policy.Scheduled.String(), Clusters: result.Shares{}}
	condition := meta.FindStatusCondition(b.Status.Conditions, workv1.Scheduled)
	switch {
	case w.Unit == nil && w.Binding != nil:
		// A binding that the scheduler leaves alone keeps the condition that it had.
		outcome.Status = w.InitialOutcomes[0].Status.String()
	case condition != nil && condition.Status != metav1.ConditionTrue:
		outcome.Status = condition.Reason
	}
	for _, target := range b.Spec.Clusters {
		if target.Replicas > 0 {
			outcome.Clusters = append(outcome.Clusters, result.Share{Cluster: target.Name, Replicas: target.Replicas})
		}
	}
	slices.SortFunc(outcome.Clusters, func(x, y result.Share) int { return cmp.Compare(x.Cluster, y.Cluster) })
	return outcome
}

func compareBinding(
	p *predict.Prediction, w *resolve.Workload, observed result.Outcome, expected result.Workload,
) result.Observed {
	o := result.Observed{
		Ref:      expected.Ref,
		Strategy: cmp.Or(expected.Strategy, "none"),
		Observed: observed,
		Expected: expected.ExpectedOutcome(),
		Exact:    p.Listable(w),
		Among:    p.Allows(w, observed),
	}
	o.Equal = observed.Status == o.Expected.Status && slices.Equal(observed.Clusters, o.Expected.Clusters)
	o.Cosine, o.Euclidean = distances(observed.Clusters, o.Expected.Clusters)
	if !o.Among {
		o.Impossible = []string{"its binding is not among the predicted outcomes"}
	}
	return o
}

// comparePending compares the Pending pods in each member with the most that were predicted.
// A member whose Pods were not observed has no entry in pending.
func comparePending(o *result.Observed, predicted, expected result.Workload, pending map[string]int64) {
	for _, name := range slices.Sorted(maps.Keys(pending)) {
		o.Pending += pending[name]
		if placement, found := placementIn(expected, name); found {
			o.ExpectedPending += placement.Pending
		}
		most := predicted.ElsewhereMaxPending
		if placement, found := placementIn(predicted, name); found {
			most = placement.MaxPending
		}
		if pending[name] > most {
			o.Impossible = append(o.Impossible, fmt.Sprintf(
				"%d of its pods are pending in %s, where at most %d were predicted", pending[name], name, most))
		}
	}
}

func placementIn(w result.Workload, cluster string) (result.ClusterPlacement, bool) {
	for _, placement := range w.Clusters {
		if placement.Name == cluster {
			return placement, true
		}
	}
	return result.ClusterPlacement{}, false
}
