package odds

import (
	"slices"
	"time"

	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/predict/podfit"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

const (
	// DefaultRefreshPeriod is Karmada's default --cluster-status-update-frequency.
	DefaultRefreshPeriod = 10 * time.Second
	// TimePerObject is what kubectl apply takes for one object. docs/odds.md says how that was measured.
	TimePerObject = 50 * time.Millisecond
	// lag is the time from a workload's binding until a summary can count its pods: the work is made and sent, and the
	// member's controllers make and place the pods.
	lag = 100 * time.Millisecond
	// longestLag is the most that this takes for one workload in one cluster. It decides the order in which pods are
	// placed, for which the lag is taken to be anything up to twice the usual.
	longestLag = 2 * lag
	// defaultWork limits the default number of runs times the size of one, to about a second of CPU time.
	defaultWork = 3_000_000
	// defaultWork allows for placing pods on fewNodes, which costs freePlacingWork.
	fewNodes, freePlacingWork = 16, 7
)

// defaultRuns are the numbers of runs to choose from, by the size of the input.
var defaultRuns = []int{10_000, 5000, 2000, 1000, 500, 200}

// Options says which runs to sample.
type Options struct {
	// Runs is how many. If it is 0 the size of the input decides, and there are at least MinRuns.
	Runs, MinRuns int
	Seed          uint64
	// ApplyTime is from the first workload to the last. If it is nil, each applied object takes TimePerObject.
	ApplyTime     *time.Duration
	RefreshPeriod time.Duration
	// PlacingWork is what [PlacingWork] gives, which adds to the size of a run.
	PlacingWork int

	// mostRuns is set by Within.
	mostRuns int
}

// DefaultOptions returns the options of a command without flags.
func DefaultOptions() Options { return Options{Seed: 1, RefreshPeriod: DefaultRefreshPeriod} }

// runsFor returns how many runs of some workloads to sample.
func (o Options) runsFor(workloads []*resolve.Workload) int {
	if o.Runs > 0 {
		return o.Runs
	}
	size := o.PlacingWork
	for _, w := range workloads {
		size += w.SchedulingWork()
	}
	most := defaultWork / max(1, size)
	if o.mostRuns > 0 {
		most = min(most, o.mostRuns)
	}
	choices := defaultRuns
	for len(choices) > 1 && choices[0] > most {
		choices = choices[1:]
	}
	return max(choices[0], o.MinRuns)
}

// PlacingWork returns what it costs to put one run's pods on nodes, and whether the fewest default runs can afford that.
func PlacingWork(table *bounds.Table, pods *podfit.Result) (work int, isAffordable bool) {
	clusters := table.Model().Fleet.Clusters
	isCrowded := make([]bool, len(clusters))
	for id, c := range clusters {
		isCrowded[id] = pods.MayLeaveAnyPending(c)
	}
	var onManyNodes, onFewNodes, forGrades int
	for _, w := range table.Movers() {
		for _, id := range w.FeasibleClusters {
			switch c := clusters[id]; {
			case !isCrowded[id]:
			case len(c.Start.Nodes) > fewNodes:
				onManyNodes += podfit.PlacingWork(c, w.Works.For(id).Class) - freePlacingWork
			default:
				onFewNodes++
			}
		}
		for _, target := range w.InitialOutcomes[0].Targets {
			if c := clusters[target.Cluster]; c.Graded() {
				forGrades += podfit.PlacingWork(c, nil)
			}
		}
	}
	// About half of the pods come before some refresh, which grades their nodes.
	return onManyNodes + onFewNodes + forGrades/2, onManyNodes*slices.Min(defaultRuns) <= defaultWork
}

// applyTimeFor returns the time from the first workload to the last.
func (o Options) applyTimeFor(fleet *resolve.Fleet) time.Duration {
	if o.ApplyTime != nil {
		return *o.ApplyTime
	}
	applied := 0
	for _, object := range fleet.State.Set.Objects {
		// Clusters and what is in them describe the fleet, and so do bindings.
		if h := object.Head(); !h.Stored && h.Member == "" && h.Kind != "Cluster" && h.Kind != "ResourceBinding" {
			applied++
		}
	}
	// The workloads that Karmada queues by itself are taken to be as far apart.
	return TimePerObject * time.Duration(max(applied, len(arrivalsIn(fleet))))
}

// arrivalsIn lists the workloads that are applied, or that Karmada schedules again.
func arrivalsIn(fleet *resolve.Fleet) (workloads []*resolve.Workload) {
	for _, w := range fleet.Workloads {
		if w.Unit != nil || w.Template != nil && !w.Header.Stored {
			workloads = append(workloads, w)
		}
	}
	return workloads
}
