package predict

import "github.com/karmadapn/karmadapn/internal/common/budget"

// The work of a prediction without its searches, in the unit of [budget.Meter]. It was measured on random fleets.
const (
	workPerPrediction = 300
	workPerObject     = 4
	workPerWorkload   = 60
	// workPerCluster is for one workload in one cluster.
	workPerCluster = 3
)

// PlainWork returns about what it takes to predict the state without any search, in the unit of [budget.Meter].
func (in *Prepared) PlainWork() int {
	fleet := in.Fleet
	work := workPerPrediction + workPerObject*len(fleet.State.Set.Objects)
	for _, w := range fleet.Workloads {
		work += workPerWorkload + workPerCluster*len(fleet.Clusters) + w.SchedulingWork()/budget.PairsPerUnit
	}
	return work
}

// One in leastPartLeft of a command's work is left however long its prediction took.
const leastPartLeft = 4

// WorkLeft returns the work that a command may still do once it has made this prediction.
func (p *Prediction) WorkLeft() int {
	all := p.Options.Budget.CommandWork
	return max(all-p.work, all/leastPartLeft)
}
