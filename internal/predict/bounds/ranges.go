package bounds

import (
	"context"
	"sync"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// EstimateRanges returns a function that bounds the estimates which a workload can meet in any run, whether or not
// the scheduler acts on it.
func (t *Table) EstimateRanges(ctx context.Context) func(*resolve.Workload) policy.EstimateRanges {
	deltas := sync.OnceValue(func() *usageDeltas { return t.usageDeltas(ctx) })
	return func(w *resolve.Workload) policy.EstimateRanges {
		return new(estimateBounder).ranges(deltas(), w)
	}
}
