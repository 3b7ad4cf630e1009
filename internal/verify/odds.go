package verify

import (
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/predict/odds"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// scoreOdds holds a workload's observed outcome against its sampled ones.
func scoreOdds(p *predict.Prediction, w *resolve.Workload, observed result.Outcome, o *odds.Odds) *result.OddsScore {
	outcomes := o.Outcomes(w)
	score := &result.OddsScore{}
	var sumOfSquares float64
	for _, chance := range p.Chances(outcomes, o.Total) {
		sumOfSquares += chance.Probability * chance.Probability
		if chance.Same(observed) {
			score.Probability = chance.Probability
		}
	}
	score.Brier = 1 - 2*score.Probability + sumOfSquares
	score.ExpectedBrier = 1 - sumOfSquares

	replicas := map[string]int64{}
	for _, share := range observed.Clusters {
		replicas[share.Cluster] = int64(share.Replicas)
	}
	for _, c := range p.Fleet.Clusters {
		// A count that is proven to be 0 would flatter the score.
		if p.Range(w, c.ID).Max == 0 && replicas[c.Name] == 0 {
			continue
		}
		score.Counts++
		low, high := odds.SharesIn(outcomes, c.ID).LikelyRange()
		if low <= replicas[c.Name] && replicas[c.Name] <= high {
			score.LikelyCounts++
		}
	}
	return score
}

// summariseOdds adds up the counts of some scored workloads, and takes the means of the rest.
func summariseOdds(workloads []result.Observed) *result.OddsScore {
	total := &result.OddsScore{}
	for _, o := range workloads {
		total.Counts += o.Odds.Counts
		total.LikelyCounts += o.Odds.LikelyCounts
		total.Probability += o.Odds.Probability
		total.Brier += o.Odds.Brier
		total.ExpectedBrier += o.Odds.ExpectedBrier
	}
	count := float64(len(workloads))
	total.Probability /= count
	total.Brier /= count
	total.ExpectedBrier /= count
	return total
}
