package lint

import (
	"maps"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
)

// quotas reports the limits of federated quotas that nothing enforces.
func (l *linter) quotas() {
	enforced := l.fleet.Config.Karmada.On(karmadaconfig.FederatedQuota)
	for _, quota := range manifest.All[*manifest.FederatedQuota](l.fleet.State.Set) {
		switch {
		case enforced:
			l.prefixedResources(quota)
		case len(quota.Spec.StaticAssignments) == 0:
			l.addAbout(about(gateOff, "overall"), finding.IneffectiveField, quota, quota.Source,
				"overall limits nothing without the feature gate %s", karmadaconfig.FederatedQuota)
		}
	}
}

// prefixedResources reports names such as requests.cpu, which a ResourceQuota understands and Karmada does not.
func (l *linter) prefixedResources(quota *manifest.FederatedQuota) {
	for _, name := range slices.Sorted(maps.Keys(quota.Spec.Overall)) {
		prefix, resource, _ := strings.Cut(string(name), ".")
		if prefix == "requests" || prefix == "limits" {
			l.addAbout(about(quotaNotEnforced, string(name)), finding.IneffectiveField, quota, quota.Source,
				"Karmada does not enforce %s in overall; it compares requests with %s", name, resource)
		}
	}
}
