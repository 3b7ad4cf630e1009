package whatif

import (
	"cmp"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/result"
)

// doubts stands for the worlds that were too many to carry.
type doubts struct {
	// frozen has the last prediction of each workload that differs in them. It holds until that is scheduled again.
	frozen map[manifest.Key][]result.Living
	// lost has the workloads of which only the widest bounds are known.
	lost map[manifest.Key]bool
}

// after takes in one more scheduling. dropping is true if some of its endings are not carried.
func (d *doubts) after(a *model.Analysis, dropping bool) *doubts {
	earlier := d != nil
	if !earlier {
		d = &doubts{map[manifest.Key][]result.Living{}, map[manifest.Key]bool{}}
	}
	for _, w := range a.Workloads {
		// In a dropped world it may have met other estimates, or started from other targets.
		if earlier && (w.Active() || w.Coupled() || d.frozen[w.Key] != nil && (w.Job != nil || mayBeEvicted(a, d.frozen[w.Key]))) {
			d.lost[w.Key] = true
		}
		if dropping && a.Varies(w) != nil {
			d.frozen[w.Key] = append(slices.Clip(d.frozen[w.Key]), living(round{Analysis: a}, w))
		}
	}
	return d
}

func mayBeEvicted(a *model.Analysis, predictions []result.Living) bool {
	return slices.ContainsFunc(a.Sites, func(s *model.Site) bool {
		evicts := a.Plane.EvictionLacks() == "" && s.Evicts()
		return (evicts || s.Deleting) && slices.ContainsFunc(predictions, func(l result.Living) bool {
			return l.ElsewhereMax > 0 || slices.ContainsFunc(l.Clusters, func(c result.Cell) bool { return c.Name == s.Name })
		})
	})
}

func (d *doubts) clone() *doubts {
	if d == nil {
		return nil
	}
	return &doubts{maps.Clone(d.frozen), maps.Clone(d.lost)}
}

// widen makes a workload's prediction cover the dropped worlds too.
func (d *doubts) widen(l *result.Living, r round, w *model.Workload) {
	if d == nil {
		return
	}
	for _, earlier := range d.frozen[w.Key] {
		// Which clusters are down may have changed since.
		earlier.MinServing = 0
		for _, c := range earlier.Clusters {
			if cluster, known := r.Fleet.Find(c.Name); known && !isDown(r, w, cluster) && c.Effective == int64(c.Replicas) {
				earlier.MinServing += max(0, int64(c.Min)-c.MaxPending)
			}
		}
		merge(l, earlier)
	}
	if d.lost[w.Key] {
		most := max(w.Spec.Replicas, slices.MaxFunc(append(l.Clusters, result.Cell{}), func(a, b result.Cell) int { return cmp.Compare(a.Max, b.Max) }).Max)
		for i := range l.Clusters {
			l.Clusters[i].Min, l.Clusters[i].Max, l.Clusters[i].MaxPending = 0, most, max(int64(most), l.Clusters[i].Effective)
		}
		l.Exact, l.Outcomes, l.OutcomeCount, l.MinServing, l.Varies = false, nil, 0, 0, []string{"order"}
		l.ElsewhereMax, l.ElsewhereMaxPending = most, int64(most)
	}
}
