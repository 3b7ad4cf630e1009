package predict

import (
	"cmp"
	"slices"

	workv1 "github.com/karmada-io/api/work/v1alpha2"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
)

// DownClusters names the clusters that are not Ready in the state. One that only an applied file takes down is not.
func (p *Prediction) DownClusters() (names []string) {
	for _, c := range p.Fleet.Clusters {
		if c.View.Missing {
			continue
		}
		before, isUpdated := c.Object.Before.(*manifest.Cluster)
		if isUpdated && !before.Ready() || c.Object.Stored && !c.Ready() {
			names = append(names, c.Name)
		}
	}
	return names
}

// Troubles lists what the state says is wrong with a binding, which may be nil. down is from DownClusters.
func Troubles(b *manifest.Binding, down []string) []result.Trouble {
	if b == nil {
		return nil
	}
	troubles := reportedTroubles(b)
	// A cluster that is down keeps its last report, so the binding alone looks well.
	for _, cluster := range down {
		if slices.ContainsFunc(b.Spec.Clusters, func(t workv1.TargetCluster) bool { return t.Name == cluster }) {
			troubles = withTrouble(troubles, result.Stranded, "the cluster is not Ready", cluster)
		}
	}
	return troubles
}

func reportedTroubles(b *manifest.Binding) (troubles []result.Trouble) {
	scheduled := meta.FindStatusCondition(b.Status.Conditions, workv1.Scheduled)
	if scheduled != nil && scheduled.Status == metav1.ConditionFalse {
		cause := "Scheduled=False (" + cmp.Or(scheduled.Reason, "no reason given") + ")"
		troubles = append(troubles, result.Trouble{Kind: result.NotScheduled, Cause: cause})
	}
	for i := range b.Status.Reports {
		report := &b.Status.Reports[i]
		switch {
		case report.NotApplied():
			troubles = withTrouble(troubles, result.NotApplied, b.WhyNotApplied(report), report.Cluster)
		case report.Health == workv1.ResourceUnhealthy:
			troubles = withTrouble(troubles, result.Unhealthy, "", report.Cluster)
		}
	}
	namesCluster := slices.ContainsFunc(troubles, func(t result.Trouble) bool { return t.Kind == result.NotApplied })
	// Karmada also sets FullyApplied=False on a binding that has nowhere to go, such as one scaled to zero.
	goesSomewhere := len(b.Spec.Clusters) > 0 || len(b.Spec.RequiredBy) > 0
	if !namesCluster && goesSomewhere && meta.IsStatusConditionFalse(b.Status.Conditions, workv1.FullyApplied) {
		troubles = append(troubles, result.Trouble{Kind: result.NotApplied, Cause: "FullyApplied=False"})
	}
	return troubles
}

// withTrouble adds a cluster to the trouble of the same kind and cause, or to a new one.
func withTrouble(troubles []result.Trouble, kind, cause, cluster string) []result.Trouble {
	i := slices.IndexFunc(troubles, func(t result.Trouble) bool { return t.Kind == kind && t.Cause == cause })
	if i < 0 {
		return append(troubles, result.Trouble{Kind: kind, Cause: cause, Clusters: []string{cluster}})
	}
	troubles[i].Clusters = append(troubles[i].Clusters, cluster)
	return troubles
}
