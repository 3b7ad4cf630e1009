package plan

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Plan is a change in waves, with the verdict on applying it so.
type Plan struct {
	Check  *result.Check
	change *Change
	waves  []Wave
	// expected has the prediction of each wave in the expected branch.
	expected []*predict.Prediction
	// fewest is true if the check cannot pass in fewer waves. hopeless says why it passes in none, if that is known.
	fewest   bool
	hopeless string
}

// Find splits a change into the fewest waves in which it passes the check. If it finds none, the plan has one wave.
func Find(ctx context.Context, c *Change, o check.Options) (*Plan, error) {
	quick := o
	quick.Quick = true
	atOnce := check.Run(ctx, c.AtOnce, quick)
	s := c.newSearch(ctx, quick)
	ordering := newOrdering(c.AtOnce, o.Rules)
	mayHelp := c.deletesPods() && ordering.shortage == ""
	for _, f := range atOnce.Findings {
		switch {
		case !s.rulesOut(f):
		case ordering.mayDependOnOrder(f):
			mayHelp = true
		default:
			s.tolerated[keyOf(f)] = true
		}
	}

	plan := &Plan{change: c, waves: []Wave{c.all()}, expected: []*predict.Prediction{c.AtOnce}, fewest: true}
	if mayHelp {
		var units []*unit
		s.first, units = c.split()
		waves, proven := s.fewest(ctx, units)
		plan.fewest = proven
		if waves != nil {
			plan.waves = waves
		}
		if waves == nil && proven {
			plan.hopeless = "every split into waves was tried"
		}
	}
	if err := plan.judge(ctx, atOnce, o); err != nil {
		return nil, err
	}
	if len(s.tolerated) > 0 {
		plan.hopeless = cmp.Or(ordering.shortage, "what keeps the check from passing does not depend on the order")
	}
	return plan, ctx.Err()
}

func (c *Change) newSearch(ctx context.Context, o check.Options) *search {
	return &search{
		Change:    c,
		options:   o,
		tolerated: map[findingKey]bool{},
		inChange:  c.all(),
		start:     c.firstStage(ctx),
		workLeft:  c.AtOnce.WorkLeft(),
	}
}

// deletesPods reports whether the change deletes a workload. The prediction for all of it at once takes that room to
// be free from the start, which only a wave of its own makes true.
func (c *Change) deletesPods() bool {
	return slices.ContainsFunc(c.deleted, func(o manifest.Object) bool {
		w := c.base.Fleet.Workload(o.Head().Key)
		return w != nil && hasPods(w)
	})
}

// judge reaches the verdict on the waves. quick is that on the whole change at once, with no search for runs.
func (p *Plan) judge(ctx context.Context, quick *result.Check, o check.Options) error {
	p.Check = quick
	if len(p.waves) == 1 && !p.change.deletesPods() {
		if slices.ContainsFunc(quick.Findings, func(f result.Finding) bool { return f.Undecided }) {
			p.Check = check.Run(ctx, p.change.AtOnce, o)
		}
		return nil
	}
	p.expected = nil
	return p.change.judgeWaves(ctx, p.waves, p.Check, o, func(_ *stage, _ Wave, rounds []round) {
		p.expected = append(p.expected, rounds[0].prediction)
	})
}

// Result describes the plan. refresh is how often Karmada refreshes a cluster's summary.
func (p *Plan) Result(refresh time.Duration) *result.Plan {
	r := result.PlanOf(p.Check)
	r.Fewest = p.fewest
	if p.Check.Verdict != result.Passed {
		r.Fewest = false
		r.NoOrderHelps = p.hopeless
	}
	for i := range p.waves {
		r.Waves = append(r.Waves, p.describe(i))
	}
	if len(p.waves) > 1 {
		r.WaveDelaySeconds = p.delaySeconds(refresh)
	}
	return r
}

func (p *Plan) describe(index int) result.Wave {
	wave, whole := p.waves[index], p.change.AtOnce
	described := result.Wave{Workloads: []string{}}
	for _, w := range whole.Fleet.Workloads {
		if p.waveOf(w) == index {
			described.Workloads = append(described.Workloads, w.String())
		}
	}
	for _, o := range wave.pick(p.change.edits) {
		if whole.Fleet.Workload(o.Head().Key) == nil {
			described.Others = append(described.Others, o.Head().String())
		}
	}
	for _, o := range wave.pick(p.change.deleted) {
		described.Deleted = append(described.Deleted, o.Head().String())
	}
	return described
}

// waveOf returns the index of the wave that applies a workload, or else of the last that acts on it, or -1.
func (p *Plan) waveOf(w *resolve.Workload) int {
	if index := slices.IndexFunc(p.waves, func(wave Wave) bool { return wave[w.Key] }); index >= 0 && w.Edited() {
		return index
	}
	for index, prediction := range slices.Backward(p.expected) {
		there := prediction.Fleet.Workload(w.Key)
		if there != nil && isActive(prediction, there) && isTouched(prediction, there) {
			return index
		}
	}
	return slices.IndexFunc(p.waves, func(wave Wave) bool { return wave[w.Key] })
}

// isTouched is false of a workload that the scheduler looks at, and leaves as it is in every run.
func isTouched(p *predict.Prediction, w *resolve.Workload) bool {
	changesPods := func(c resolve.PodChange) bool { return !c.None() }
	stays := p.Causes(w) == nil && p.Expected(w).Same(w.Current)
	return !stays || slices.ContainsFunc(w.PodChanges(p.Expected(w)), changesPods)
}

const (
	// propagationSeconds is allowed for a workload to be scheduled and sent, and for its pods to get their nodes.
	propagationSeconds = 10
	// defaultGraceSeconds is how long Kubernetes lets a pod take to end.
	defaultGraceSeconds = 30
)

// delaySeconds is the time from applying a wave until the summaries show it. It allows for one refresh that comes
// too early, for one that is late, and for removed pods to end.
func (p *Plan) delaySeconds(refresh time.Duration) int64 {
	var grace int64
	for i, prediction := range p.expected[:len(p.expected)-1] {
		for _, w := range prediction.Fleet.Workloads {
			removesPods := func(c resolve.PodChange) bool { return c.Remove > 0 }
			if slices.ContainsFunc(p.podChanges(i, w), removesPods) {
				grace = max(grace, graceSeconds(w))
			}
		}
	}
	return propagationSeconds + 2*wholeSeconds(refresh) + grace
}

// podChanges lists what the expected run of a wave does to a workload's pods, its deletion included.
func (p *Plan) podChanges(index int, w *resolve.Workload) []resolve.PodChange {
	if p.deletes(index, w.Key) {
		return w.PodChanges(&policy.Outcome{})
	}
	return w.PodChanges(p.expected[index].Expected(w))
}

func (p *Plan) deletes(index int, key manifest.Key) bool {
	return p.waves[index][key] && slices.ContainsFunc(p.change.deleted, func(o manifest.Object) bool {
		return o.Head().Key == key
	})
}

func graceSeconds(w *resolve.Workload) int64 {
	if w.Template == nil || w.Template.Pods == nil || w.Template.Pods.Spec.TerminationGracePeriodSeconds == nil {
		return defaultGraceSeconds
	}
	return *w.Template.Pods.Spec.TerminationGracePeriodSeconds
}

func wholeSeconds(d time.Duration) int64 { return int64(math.Ceil(d.Seconds())) }
