package check

import (
	"context"
	"fmt"

	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif/outage"
)

// shortfall is a failure that leaves a workload too few serving replicas.
type shortfall struct {
	survivor result.Survivor
	failed   []string
	// witnessed is the fewest replicas that a known run leaves serving.
	witnessed int64
	needed    int64
}

// shown reports whether a run is known that falls short. If not, only a bound does.
func (s shortfall) shown() bool { return s.witnessed < s.needed }

func (s shortfall) missing() int64 { return s.needed - s.survivor.Serving }

// replaces reports whether s is the better one to report: shown rather than possible, and then the graver.
func (s shortfall) replaces(old shortfall) bool {
	if !s.shown() {
		return false
	}
	return !old.shown() || s.survivor.Serving < old.survivor.Serving
}

// shortfalls tries the failures that a rule asks about, and returns the worst for each workload that falls short.
// It also returns those that no run is known for.
func (r *userRule) shortfalls(
	ctx context.Context, p *predict.Prediction,
) (worst map[result.Ref]shortfall, unshown map[result.Ref][]shortfall, err error) {
	s := r.Survives
	sweep, err := outage.SweepAll(ctx, p, s.Failure, min(s.Count, len(p.Fleet.Domains(s.Failure))))
	if err != nil {
		return nil, nil, err
	}
	needed := map[result.Ref]int64{}
	worst = map[result.Ref]shortfall{}
	unshown = map[result.Ref][]shortfall{}
	consider := func(survivor result.Survivor, failed []string) {
		now := shortfall{survivor: survivor, failed: failed, witnessed: survivor.Expected, needed: needed[survivor.Ref]}
		if now.missing() <= 0 {
			return
		}
		if survivor.Exact {
			now.witnessed = survivor.Serving
		}
		if !now.shown() && failed != nil {
			unshown[survivor.Ref] = append(unshown[survivor.Ref], now)
		}
		if old, known := worst[survivor.Ref]; !known || now.replaces(old) {
			worst[survivor.Ref] = now
		}
	}
	// A workload may fall short even before anything fails.
	noFailure := p.Fleet.Down(s.Failure, nil)
	for _, w := range p.Fleet.Workloads {
		if !r.mustSurvive(w) {
			continue
		}
		survivor := result.Survivor{
			Ref:      predict.RefOf(w.Key),
			Serving:  p.Serving(w, noFailure),
			Expected: p.ExpectedServing(w, noFailure),
			Exact:    p.Possible(w).Exact(),
		}
		needed[survivor.Ref] = s.needed(predict.Assigned(w, p.Expected(w)))
		consider(survivor, nil)
	}
	for _, failure := range sweep.Failures {
		for _, survivor := range failure.Workloads {
			consider(survivor, failure.Failed)
		}
	}
	return worst, unshown, nil
}

// findWitness returns the first of some shortfalls of a workload that a run shows, or false.
func (r *userRule) findWitness(
	ctx context.Context, search *outage.WitnessSearch, p *predict.Prediction, w *resolve.Workload, unshown []shortfall,
) (shortfall, bool, error) {
	for _, s := range unshown {
		serving, found, err := search.FallShort(ctx, p.Fleet.Down(r.Survives.Failure, s.failed), w, s.needed)
		if err != nil {
			return shortfall{}, false, err
		}
		if found {
			s.witnessed = serving
			return s, true, nil
		}
	}
	return shortfall{}, false, nil
}

// afterFailover judges the survives rules where an outage moves workloads, and where clusters lack their domains.
func (j *judge) afterFailover(ctx context.Context, base *predict.Prediction) {
	for _, r := range j.rules.Rules {
		if r.Survives == nil {
			continue
		}
		j.unknownDomains(r, base)
		if !j.prediction.FailsOver() {
			continue
		}
		if err := j.reportShortfalls(ctx, r, base); err != nil {
			j.addUndecided(r.id(), r.Name, r.source, "the failures cannot be tried: %v", err)
		}
	}
}

// reportShortfalls reports the workloads that fall short by more than they did in the base.
func (j *judge) reportShortfalls(ctx context.Context, r *userRule, base *predict.Prediction) error {
	now, unshown, err := r.shortfalls(ctx, j.prediction)
	if err != nil {
		return err
	}
	var before map[result.Ref]shortfall
	if base != nil {
		before, _, err = r.shortfalls(ctx, base)
		if err != nil {
			return err
		}
	}
	search := outage.NewWitnessSearch(ctx, j.prediction)
	for _, w := range j.prediction.Fleet.Workloads {
		// A workload without a shortfall has the zero value, which misses nothing.
		ref := predict.RefOf(w.Key)
		worst := now[ref]
		if worst.missing() <= before[ref].missing() {
			continue
		}
		if !worst.shown() {
			witnessed, found, err := r.findWitness(ctx, search, j.prediction, w, unshown[ref])
			if err != nil {
				return err
			}
			if found {
				worst = witnessed
			}
		}
		j.reportShortfall(r, w, worst)
	}
	return nil
}

func (j *judge) reportShortfall(r *userRule, w *resolve.Workload, s shortfall) {
	failed := describeFailure(s.failed)
	if !s.shown() {
		risk := fmt.Sprintf("that fewer than %d replicas serve once %s has failed", s.needed, failed)
		j.addUndecided(r.id(), w.String(), w.Header.Source, tooManyRuns, risk)
		return
	}
	message := r.explain("as few as %d of its replicas serve once %s has failed and failover is over, and %d must",
		s.witnessed, failed, s.needed)
	j.add(r.id(), w.String(), w.Header.Source, message)
}
