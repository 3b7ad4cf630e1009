package manifest

import (
	"maps"
	"slices"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"
	corev1 "k8s.io/api/core/v1"
)

// FederatedQuota is a FederatedResourceQuota.
type FederatedQuota struct {
	Header
	Spec policyv1.FederatedResourceQuotaSpec
	// Used is nil if the status does not say.
	Used corev1.ResourceList
}

func readFederatedQuota(d *document) Object {
	q := &FederatedQuota{Header: d.Header}
	var status policyv1.FederatedResourceQuotaStatus
	d.strict = true
	d.body(&q.Spec, &status)
	q.Used = status.OverallUsed
	d.notNegativeAmounts("spec.overall", q.Spec.Overall)
	for _, name := range slices.Sorted(maps.Keys(q.Spec.Overall)) {
		left := q.Spec.Overall[name].DeepCopy()
		for _, assignment := range q.Spec.StaticAssignments {
			left.Sub(assignment.Hard[name])
		}
		if left.Sign() < 0 && !d.Stored {
			d.reject("spec.staticAssignments", "the assignments of %s add up to more than overall", name)
		}
	}
	return q
}

// Quota is a ResourceQuota in a member.
type Quota struct {
	Header
	Spec corev1.ResourceQuotaSpec
	// Used is nil if the status does not say.
	Used corev1.ResourceList
}

func readQuota(d *document) Object {
	q := &Quota{Header: d.Header}
	var status corev1.ResourceQuotaStatus
	d.body(&q.Spec, &status)
	if q.Used = status.Used; q.Spec.Hard == nil {
		q.Spec.Hard = status.Hard
	}
	return q
}
