package plan

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/state"
)

// branch is one state that some waves can leave. It may stand for others too.
type branch struct {
	// build returns the state once some more objects are deleted. whole is its result for none, which is made once.
	build func(deleted map[manifest.Key]bool) *state.State
	whole func() *state.State
	// use is what the waves have added to the clusters.
	use use
	// placements describes the binding of each workload that could have got another.
	placements map[manifest.Key]string
	// unsure has the workloads whose bindings are not the same in all the states that it stands for.
	unsure map[manifest.Key]bool
	// mayHoldMore is true if all the clusters together may hold more in one of those states than in its own.
	mayHoldMore bool
}

func newBranch(build func(deleted map[manifest.Key]bool) *state.State) *branch {
	return &branch{
		build:      build,
		whole:      sync.OnceValue(func() *state.State { return build(nil) }),
		use:        use{},
		placements: map[manifest.Key]string{},
		unsure:     map[manifest.Key]bool{},
	}
}

func (b *branch) stateWithout(deleted []manifest.Object) *state.State {
	if len(deleted) == 0 {
		return b.whole()
	}
	return b.build(keysOf(deleted))
}

// inherit takes over what is known of the waves before the last.
func (b *branch) inherit(from *branch) {
	maps.Copy(b.use, from.use)
	maps.Copy(b.placements, from.placements)
	maps.Copy(b.unsure, from.unsure)
	b.mayHoldMore = from.mayHoldMore
}

// absorb has b stand for another branch too.
func (b *branch) absorb(other *branch) {
	b.mayHoldMore = b.mayHoldMore || other.mayHoldMore || !slices.Equal(b.use.total(), other.use.total())
	b.use.cover(other.use)
	maps.Copy(b.unsure, other.unsure)
	for _, placements := range []map[manifest.Key]string{b.placements, other.placements} {
		for key := range placements {
			if b.placements[key] != other.placements[key] {
				b.unsure[key] = true
			}
		}
	}
}

// fewerBranches brings the branches within the budget. First those that use the clusters alike become one, which loses
// only what few later waves read. Only then does a branch stand for some with another use.
func fewerBranches(branches []*branch, limits budget.Waves) []*branch {
	if len(branches) <= limits.FewBranches {
		return branches
	}
	var distinct []*branch
	byUse := map[string]*branch{}
	for _, b := range branches {
		key := b.use.key()
		if first := byUse[key]; first != nil {
			first.absorb(b)
			continue
		}
		byUse[key] = b
		distinct = append(distinct, b)
	}
	if len(distinct) <= limits.Branches {
		return distinct
	}
	return mergeNearest(distinct, limits.FewBranches)
}

// mergeNearest keeps so many branches, the first among them, and merges each other one into the most similar of those.
func mergeNearest(branches []*branch, count int) []*branch {
	var kept []*branch
	for alike := range slices.Chunk(branches, (len(branches)+count-1)/count) {
		kept = append(kept, alike[0])
	}
	for _, b := range branches {
		if slices.Contains(kept, b) {
			continue
		}
		nearest := slices.MinFunc(kept, func(x, y *branch) int {
			return cmp.Compare(x.use.distance(b.use), y.use.distance(b.use))
		})
		nearest.absorb(b)
	}
	return kept
}
