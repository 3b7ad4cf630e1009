package capacity

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
)

// maxNewNodes is Kubernetes's own limit on a cluster's size.
const maxNewNodes = 5000

// goal predicts a state, and returns how each workload that could fall short does.
type goal func(context.Context, *state.State, predict.Options) ([]result.Shortfall, error)

// errTooCostly ends a search whose trials have done all the work that they may.
var errTooCostly = errors.New("the trials are too costly")

// growable is a cluster to which nodes can be added.
type growable struct {
	cluster *resolve.Cluster
	shape   NodeShape
	room    resources.Vector
}

// nodeSearch looks for the fewest nodes that meet a goal. A choice of nodes is a count for each growable cluster.
type nodeSearch struct {
	rest     *predict.Prediction
	goal     goal
	clusters []growable
	// shapeless names the clusters that could grow if the size of their nodes were known.
	shapeless []string
	// beyondHelp has the workloads that fall short with any number of nodes.
	beyondHelp shortfalls
	// tried says of each choice that has been predicted whether it works.
	tried map[string]bool
	// workLeft is what further trials may take, to improve on a choice that works.
	workLeft int
	// leastTrials is how many choices may be tried even when no work is left.
	leastTrials int
	// searchWork is what the searches of all trials have taken.
	searchWork int
	// cheap gives each trial the cheap budget, with which less can be proven.
	cheap bool
	// onlyExpected judges by the expected run, and not by every run.
	onlyExpected bool
	err          error
}

// newNodeSearch lets every Ready cluster grow but the one that is excepted.
func newNodeSearch(rest *predict.Prediction, shapes map[string]NodeShape, g goal, except string) *nodeSearch {
	s := &nodeSearch{rest: rest, goal: g}
	for _, c := range rest.Fleet.Clusters {
		if c.View.Missing || !c.Ready() || c.Name == except {
			continue
		}
		shape := shapeFor(rest.Fleet, c, shapes)
		if shape.Node == nil || c.Object.Status.ResourceSummary == nil {
			s.shapeless = append(s.shapeless, c.Name)
			continue
		}
		s.clusters = append(s.clusters, growable{c, shape, roomOnNewNode(rest.Fleet, c, shape.Node)})
	}
	return s
}

// with returns the state with a choice of nodes added.
func (s *nodeSearch) with(nodes []int) *state.State {
	var objects []manifest.Object
	for i, g := range s.clusters {
		if nodes[i] > 0 {
			objects = append(objects, grown(s.rest.Fleet, g.cluster, g.shape.Node, g.room, nodes[i])...)
		}
	}
	return replacing(s.rest.Input, objects...)
}

func (s *nodeSearch) options() predict.Options {
	options := s.rest.Options
	options.Restarted = true // Karmada looks at its bindings again when a cluster changes
	switch limits := options.Budget.Trials(); {
	case s.onlyExpected:
		options.Budget = options.Budget.ForExpectedRun()
	case s.cheap:
		options.Budget = limits.Cheap
	default:
		options.Budget.PlacementMarkings = limits.PlacementMarkings
	}
	return options
}

func (s *nodeSearch) shortfallsWith(ctx context.Context, nodes []int) shortfalls {
	found := shortfalls{}
	if s.err != nil {
		return found
	}
	ctx, meter := budget.Metered(ctx)
	all, err := s.goal(ctx, s.with(nodes), s.options())
	s.err = err
	s.charge(meter)
	for _, short := range all {
		if s.onlyExpected {
			short.Serving = short.Expected
		}
		found.note(short)
	}
	return found
}

// charge counts the work of a trial.
func (s *nodeSearch) charge(trial *budget.Meter) {
	s.workLeft -= trial.Spent()
	s.searchWork += trial.SpentOnSearch()
	hasFullBudget := !s.cheap && !s.onlyExpected
	if hasFullBudget && s.err == nil && s.searchWork > s.rest.Options.Budget.Trials().SearchWork {
		s.err = errTooCostly
	}
}

// restart forgets the choices that have been tried, and gives further trials some work.
func (s *nodeSearch) restart(work int) {
	s.tried = map[string]bool{}
	s.workLeft = work
	s.leastTrials = s.rest.Options.Budget.MinCapacityTrials
}

// mayTryMore reports whether another choice may be predicted, to improve on one that works.
func (s *nodeSearch) mayTryMore() bool {
	hasWork := s.workLeft > 0 && len(s.tried) < s.rest.Options.Budget.MaxCapacityTrials
	return s.err == nil && (hasWork || len(s.tried) < s.leastTrials)
}

// works reports whether a choice leaves short only the workloads that are beyond help.
func (s *nodeSearch) works(ctx context.Context, nodes []int) bool {
	key := fmt.Sprint(nodes)
	if works, tried := s.tried[key]; tried {
		return works
	}
	s.tried[key] = s.onlyBeyondHelp(s.shortfallsWith(ctx, nodes))
	return s.tried[key]
}

func (s *nodeSearch) onlyBeyondHelp(found shortfalls) bool {
	for ref := range found {
		if _, beyond := s.beyondHelp[ref]; !beyond {
			return false
		}
	}
	return true
}

func (s *nodeSearch) uniform(count int) []int { return slices.Repeat([]int{count}, len(s.clusters)) }

// plenty returns a number of new nodes on which any one cluster could run all that may go there. It is doubled, since
// resource models count a node as the lower bound of its grade.
func (s *nodeSearch) plenty() int {
	var most int64 = 1
	for _, g := range s.clusters {
		var nodes int64
		for _, w := range s.rest.Fleet.Workloads {
			class := w.Works.For(g.cluster.ID).Class
			if class == nil || w.Placement == nil || !w.Placement.Admits(g.cluster.ID) {
				continue
			}
			onEach := max(1, g.room.Fits(class.Request))
			if len(class.Rules) > 0 {
				onEach = 1
			}
			nodes += (int64(w.Spec.Replicas) + onEach - 1) / onEach
		}
		most = max(most, 2*nodes)
	}
	return int(min(most, maxNewNodes))
}

// run returns a choice that works, the shortfalls without it, and whether no smaller choice works.
func (s *nodeSearch) run(ctx context.Context) (nodes []int, today shortfalls, isFewest bool) {
	none := s.uniform(0)
	today = s.shortfallsWith(ctx, none)
	if len(today) == 0 || len(s.clusters) == 0 {
		s.beyondHelp = today
		return none, today, true
	}
	plenty := s.plenty()
	s.beyondHelp = s.shortfallsWith(ctx, s.uniform(plenty))
	// More nodes can draw pods to where they cannot run. What that alone harms is not beyond help.
	maps.DeleteFunc(s.beyondHelp, func(ref result.Ref, _ result.Shortfall) bool { return today[ref].Needed == 0 })
	if s.onlyBeyondHelp(today) {
		return none, today, true
	}
	s.tried[fmt.Sprint(none)] = false
	if nodes, isFewest = s.fewest(ctx, plenty); nodes == nil {
		s.beyondHelp = today
		return none, today, false
	}
	return nodes, today, isFewest
}

// fewest finds the least count that works if every cluster gets it, and then takes nodes away. It returns nil if not
// even the most does.
func (s *nodeSearch) fewest(ctx context.Context, most int) (nodes []int, isFewest bool) {
	if s.works(ctx, s.uniform(0)) {
		return s.uniform(0), true
	}
	tooFew := int(largest(1, int64(most), func(count int64) bool { return !s.works(ctx, s.uniform(int(count))) }))
	if tooFew == most {
		return nil, false
	}
	return s.reduce(ctx, s.uniform(tooFew+1))
}
