package check

import (
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
)

// SurvivalNeeds returns the replicas that the survives rules about one kind of domain ask of each workload, by the
// number of domains that fail together.
func (s *RuleSet) SurvivalNeeds(p *predict.Prediction, kind string) map[int]map[result.Ref]int64 {
	needs := map[int]map[result.Ref]int64{}
	for _, r := range s.Rules {
		if r.Survives == nil || r.Survives.Failure != kind {
			continue
		}
		for _, w := range p.Fleet.Workloads {
			if !r.mustSurvive(w) {
				continue
			}
			count, ref := r.Survives.Count, predict.RefOf(w.Key)
			if needs[count] == nil {
				needs[count] = map[result.Ref]int64{}
			}
			needs[count][ref] = max(needs[count][ref], r.Survives.needed(p.MostAssigned(w)))
		}
	}
	return needs
}
