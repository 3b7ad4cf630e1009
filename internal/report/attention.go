package report

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/result"
)

// The ranks of Attention.
const (
	isFine = iota
	varies
	isNotPropagated
	mayBePending
	mayBeRefused
	isInTrouble
	isPending
	isRefused
)

// Attention says how much a workload needs a look, and why in a few words. Rank 0 is fine, and higher is worse.
func Attention(w *result.Workload) (rank int, problem string) {
	pending := func(c result.ClusterPlacement) bool { return c.Pending > 0 }
	maybePending := func(c result.ClusterPlacement) bool { return c.MaxPending > 0 }
	hasRange := func(c result.ClusterPlacement) bool { return c.Min != c.Max }
	switch {
	case isRefusal(w.Status):
		return isRefused, "refused"
	case slices.ContainsFunc(w.Clusters, pending):
		return isPending, "pods pending"
	case w.Troubles != nil:
		return isInTrouble, "in trouble now"
	case slices.ContainsFunc(w.Statuses, isRefusal):
		return mayBeRefused, "may be refused"
	case slices.ContainsFunc(w.Clusters, maybePending) || w.ElsewhereMaxPending > 0:
		return mayBePending, "pods may be pending"
	case w.MakesNoPods:
		return isFine, ""
	case w.Status != scheduled:
		return isNotPropagated, "not scheduled"
	case slices.ContainsFunc(w.Clusters, hasRange) || w.ElsewhereMax > 0:
		return varies, "placement varies"
	}
	return isFine, ""
}

// isRefusal reports whether a status says that Karmada's scheduler tried, and failed.
func isRefusal(status string) bool {
	return !slices.Contains([]string{scheduled, "NoPolicy", "Suspended", "Deleted"}, status)
}
