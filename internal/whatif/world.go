package whatif

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model"
)

// copyIn is a workload's copy in one cluster.
type copyIn struct {
	manifest.Key
	cluster string
}

type waitingPods struct {
	since time.Time
	pods  int64
}

// world is one state that the fleet can be in, with what Karmada's controllers remember.
type world struct {
	set *manifest.Set
	// now is the simulated time, checked when the cron rules were last looked at, and next when something is due, if ever.
	now, checked, next time.Time
	// stirred is true if the state has been edited since it was last scheduled. deleted is to go at the next scheduling.
	stirred bool
	deleted map[manifest.Key]bool

	unhealthy map[copyIn]time.Time
	waiting   map[copyIn]waitingPods
	// demand is a metric's total over all replicas, and limits an autoscaler's least and most as cron rules have set them.
	demand map[manifest.Key]float64
	advice map[manifest.Key][]advice
	limits map[manifest.Key][2]int32
}

func newWorld(set *manifest.Set, now time.Time) *world {
	return &world{
		set: set, now: now, checked: now, unhealthy: map[copyIn]time.Time{}, waiting: map[copyIn]waitingPods{},
		demand: map[manifest.Key]float64{}, advice: map[manifest.Key][]advice{}, limits: map[manifest.Key][2]int32{},
	}
}

func (w *world) clone() *world {
	c := *w
	c.unhealthy, c.waiting, c.demand, c.advice, c.limits = maps.Clone(w.unhealthy), maps.Clone(w.waiting), maps.Clone(w.demand), maps.Clone(w.advice), maps.Clone(w.limits)
	return &c
}

// due reports whether a time has come. If not, the world wakes then.
func (w *world) due(at time.Time) bool {
	if at.After(w.now) && (w.next.IsZero() || at.Before(w.next)) {
		w.next = at
	}
	return !at.After(w.now)
}

func analyse(ctx context.Context, set *manifest.Set, options model.Options) (*model.Analysis, error) {
	m, err := model.Build(ctx, set, options)
	if err != nil {
		return nil, err
	}
	return m.Analyse(ctx)
}

// mostWorlds is how many states are carried from step to step. Beyond that, what may differ gets bounds.
const mostWorlds = 64

// simulation is every world that a scenario has led to, the expected one first.
type simulation struct {
	model.Options
	start       time.Time
	descheduler bool
	worlds      []*world
	// limit is the most worlds. doubts is what the dropped ones could be like, and nil while none has been.
	limit  int
	doubts *doubts
}

// round is one scheduling of one world.
type round struct {
	*model.Analysis
	world *world
}

// schedule lets the net run from a world, and returns the worlds that can follow.
func (s *simulation) schedule(ctx context.Context, w *world, queueAll bool, limit int) (r round, next []*world, err error) {
	options := s.Options
	options.Restarted, r.world = queueAll, w
	if r.Analysis, err = analyse(ctx, w.set, options); err != nil {
		return r, nil, err
	}
	endings, all := r.Endings(ctx, limit)
	if s.doubts != nil || !all {
		s.doubts = s.doubts.after(r.Analysis, !all)
	}
	for _, ending := range endings {
		next = append(next, w.follow(r.Rest(ending), ending))
	}
	return r, next, ctx.Err()
}

// follow returns the world that one ending leaves.
func (w *world) follow(rest model.Rest, ending model.Ending) *world {
	next := w.clone()
	next.stirred, next.deleted = w.deleted != nil, nil
	next.set = rest.State(w.deleted, func(workload *model.Workload, task model.Eviction) bool {
		purged := next.purges(rest, ending[workload.Index], workload, task)
		if purged { // the binding changes, so the scheduler looks again
			delete(next.unhealthy, copyIn{workload.Key, task.FromCluster})
			next.stirred = true
		}
		return purged
	})
	clear(next.waiting)
	for _, workload := range rest.Workloads {
		for _, t := range ending[workload.Index].Targets {
			here := copyIn{workload.Key, rest.Sites[t.Cluster].Name}
			if pods := rest.Waiting(workload, t.Cluster); pods > 0 {
				next.waiting[here] = waitingPods{cmp.Or(w.waiting[here].since, w.now), pods}
			}
		}
	}
	return next
}

// react lets Karmada's controllers act on a world at its present time.
func (s *simulation) react(w *world) (clustersChanged bool) {
	clustersChanged = s.applyTaintPolicies(w)
	s.evict(w)
	w.fireCron()
	w.autoscale()
	return clustersChanged
}

// mostAtOnce stops controllers that undo each other's work from doing so for ever within one instant.
const mostAtOnce = 8

// run takes a world to a later time. It returns the last round of each line of worlds, and the worlds that those leave.
func (s *simulation) run(ctx context.Context, w *world, until time.Time, queueAll bool, limit, repeats int) (rounds []round, ends []*world, err error) {
	w.next = time.Time{}
	queueAll = s.react(w) || queueAll
	r, next, err := s.schedule(ctx, w, queueAll, limit)
	if err != nil {
		return nil, nil, err
	}
	for i, n := range next {
		var later []round
		share, reached := max(1, (limit-len(ends))/(len(next)-i)), []*world{n}
		// An idle probe finds out what is due next without acting on it.
		probe := n.clone()
		s.react(probe)
		switch wake := probe.next; {
		case (n.stirred || probe.stirred) && repeats < mostAtOnce:
			later, reached, err = s.run(ctx, n, until, false, share, repeats+1)
		case !wake.IsZero() && !wake.After(until):
			n.now = wake
			later, reached, err = s.run(ctx, n, until, false, share, 0)
		case n.now.Before(until) && r.anyRefused(): // it is retried within minutes, against summaries that have refreshed
			n.now = until
			later, reached, err = s.run(ctx, n, until, false, share, 0)
		default:
			n.now, n.checked = until, until
			if !slices.ContainsFunc(rounds, func(other round) bool { return other.Analysis == r.Analysis }) {
				later = []round{r}
			}
		}
		if err != nil {
			return nil, nil, err
		}
		rounds, ends = append(rounds, later...), append(ends, reached...)
	}
	return rounds, ends, nil
}

func (r round) anyRefused() bool {
	return slices.ContainsFunc(r.Prospects, func(p model.Prospect) bool { return p.Statuses.AnyRefused() })
}

// advance performs a step, which may be nil, in every world.
func (s *simulation) advance(ctx context.Context, st *step) (rounds []round, err error) {
	var ends []*world
	for i, w := range s.worlds {
		w, until := w.clone(), w.now
		if st != nil && st.Wait != nil {
			until = until.Add(st.Wait.Duration)
		} else if st != nil {
			if err := s.perform(w, st); err != nil {
				return nil, err
			}
		}
		later, reached, err := s.run(ctx, w, until, st != nil && st.place() != nil && st.Unhealthy == nil, max(1, (s.limit-len(ends))/(len(s.worlds)-i)), 0)
		if err != nil {
			return nil, err
		}
		rounds, ends = append(rounds, later...), append(ends, reached...)
	}
	s.worlds = ends
	return rounds, nil
}
