package explain

import (
	"fmt"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/common/prose"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
)

const (
	// maxReplicasShown is the most replicas that are shown one by one.
	maxReplicasShown = 12
	// maxClustersShown is the most clusters in a list of weights or shares.
	maxClustersShown = 20
)

// divisionOpenings has the first sentence for each mode. Each takes the number of replicas to divide.
var divisionOpenings = map[policy.Mode]string{
	policy.Copy:   "Duplicated: each cluster gets all %d, whatever its room.",
	policy.Static: "The policy's weights share %d, whatever the clusters' room.",
	policy.Keep:   "The selected clusters already hold the total, so %d are added.",
	policy.Grow:   "The estimates are the weights that share the %d to be added. What clusters hold stays.",
	policy.Shrink: "It shrinks to %d, with what each cluster holds as its weight.",
	policy.Afresh: "A reschedule shares all %d afresh, with estimate plus what is held as the weight.",
}

// division says how replicas are divided among the selected clusters.
func (x explainer) division(d policy.Division) []string {
	opening := fmt.Sprintf(divisionOpenings[d.Mode], d.Amount)
	if d.Tier > 0 {
		opening = fmt.Sprintf("Overflow group %d. %s", d.Tier, opening)
	}
	lines := []string{opening}
	weights, shares := x.weightsAndShares(d)
	if d.Mode == policy.Copy || weights == nil {
		return lines
	}
	if x.workload.Placement.Strategy == manifest.Aggregated {
		lines = append(lines, "Aggregated keeps the fewest clusters that cover them, heaviest first, "+
			"and shares in proportion among those.")
	}
	lines = append(lines, "Weights: "+prose.FirstFew(maxClustersShown, weights)+".")
	lines = append(lines, x.rounding(d)...)
	return append(lines, "Result: "+prose.FirstFew(maxClustersShown, shares)+".")
}

func (x explainer) weightsAndShares(d policy.Division) (weights, shares []string) {
	for _, part := range d.Parts {
		name := x.clusterName(part.Cluster)
		if part.Competes && part.Weight > 0 {
			weights = append(weights, fmt.Sprintf("%s %d", name, part.Weight))
		}
		switch {
		case part.Kept > 0:
			shares = append(shares, fmt.Sprintf("%s %d+%d", name, part.Kept, part.Given))
		case part.Given > 0:
			shares = append(shares, fmt.Sprintf("%s %d", name, part.Given))
		}
	}
	return weights, shares
}

// rounding says how weights become whole replicas.
func (x explainer) rounding(d policy.Division) []string {
	if !x.prediction.Options.Karmada.Has(karmadaconfig.WebsterRounding) {
		return []string{"Each share is rounded down, and the spare replicas go to the heaviest."}
	}
	lines := []string{"Each replica goes to the highest weight / (2 x replicas so far + 1); " +
		"equal quotients go to fewer replicas, then by name (Webster's method)."}
	if d.Amount > maxReplicasShown {
		return lines
	}
	for i, award := range d.Awards(x.workload.Ties[0]) {
		quotient := float64(award.Weight) / float64(award.Divisor)
		line := fmt.Sprintf("Replica %d: %s, %d/%d = %.4g",
			i+1, x.clusterName(award.Cluster), award.Weight, award.Divisor, quotient)
		if award.Tied {
			line += " (a tie)"
		}
		lines = append(lines, line)
	}
	return lines
}
