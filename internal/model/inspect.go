package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/result"
)

// ending is the bindings at the end of one run, with the loads that follow.
type ending struct {
	*hunt
	outcomes []*policy.Outcome
	loads    map[*Site]load
	// loaders has, by cluster, the workloads that change its pods.
	loaders map[*Site]map[*Workload]change
}

func (h *hunt) newEnding(outcomes []*policy.Outcome, only *Site) *ending {
	e := &ending{hunt: h, outcomes: outcomes, loads: map[*Site]load{}, loaders: map[*Site]map[*Workload]change{}}
	for _, s := range h.Sites {
		if h.asksAbout(s) && (only == nil || s == only) {
			e.loads[s], e.loaders[s] = s.start.clone(), map[*Workload]change{}
		}
	}
	for i := 0; len(e.loads) > 0 && i < len(h.movers); i++ {
		w := h.movers[i]
		changes := []change(nil)
		if only == nil {
			changes = w.changes(outcomes[w.Index])
		} else if share, isTarget := outcomes[w.Index].Share(only.Index); isTarget || w.Held(only.Index) >= 0 {
			changes = append(changes, w.change(only.Index, share, isTarget))
		}
		for _, c := range changes {
			if s := h.Sites[c.cluster]; e.loaders[s] != nil && !c.none() {
				e.loads[s], e.loaders[s][w] = e.loads[s].with(w, c), c
			}
		}
	}
	for s, l := range e.loads {
		e.loads[s] = l.summed()
	}
	return e
}

// answer returns what the ending says to q, or nil.
func (e *ending) answer(ctx context.Context, q *Question) *Answer {
	l, known := e.loads[q.Site]
	switch {
	case q.Binding != nil:
		if o := e.outcomes[q.Workload.Index]; o != nil && q.Binding(o) {
			return &Answer{Outcome: o}
		}
	case !known:
	case q.Use != nil:
		if growth := e.growthOf(q.Site, l); q.Use(growth) {
			return &Answer{Growth: growth}
		}
	default:
		if pending, why := e.crowds.crowdOut(ctx, q.Site, l, q.Workload); pending > q.Pending {
			return &Answer{Pending: pending, Why: why}
		}
	}
	return nil
}

// inspect answers the open questions that one run can, about one cluster or all.
func (h *hunt) inspect(ctx context.Context, events plan, outcomes []*policy.Outcome, only *Site, expected bool) {
	e := h.newEnding(outcomes, only)
	h.crowds.forget()
	traces, questions := map[*Site][]string{}, h.open
	if only != nil {
		questions = h.bySite[only]
	}
	for _, q := range questions {
		if ctx.Err() != nil {
			return
		}
		if q.Answer = e.answer(ctx, q); q.Answer == nil {
			continue
		}
		q.Answer.Expected = expected && (q.Binding != nil || q.Use != nil || h.Pending(q.Workload, q.Site.Index) > q.Pending)
		switch {
		case q.Binding != nil:
			upTo := slices.IndexFunc(events, func(e event) bool { return e.workload == q.Workload })
			q.Answer.Trace = h.narrate(h.shorten(ctx, q, events[:upTo+1]))
		case len(events) <= maxShortened && h.replays > 0:
			q.Answer.Trace = h.narrate(h.shorten(ctx, q, events))
		default:
			if traces[q.Site] == nil {
				traces[q.Site] = h.narrate(e.touching(q.Site, events))
			}
			q.Answer.Trace = slices.Clip(traces[q.Site])
		}
		if q.Answer.Pending > 0 {
			q.Answer.Trace = append(q.Answer.Trace, fmt.Sprintf("%s places the pods that fit, and has no room for %s of %s",
				q.Site.Name, result.Plural(q.Answer.Pending, "pod"), q.Workload.Name))
		}
	}
	if answered := func(q *Question) bool { return q.Answer != nil }; slices.ContainsFunc(questions, answered) {
		h.open = slices.DeleteFunc(h.open, answered)
		for s, list := range h.bySite {
			h.bySite[s] = slices.DeleteFunc(list, answered)
		}
	}
}

// touching keeps the refreshes of a plan, and the workloads that load a cluster.
func (e *ending) touching(s *Site, events plan) plan {
	return slices.DeleteFunc(slices.Clone(events), func(ev event) bool {
		_, loads := e.loaders[s][ev.workload]
		return ev.workload != nil && !loads
	})
}

// maxShortened is the longest plan that is worth replaying without each of its events.
const maxShortened = 200

// shorten drops each event of a plan that the answer does not need.
func (h *hunt) shorten(ctx context.Context, q *Question, events plan) plan {
	if len(events) > maxShortened {
		return events
	}
	// holds plays a plan. The workloads after it count only where they free room.
	holds := func(start plan) (plan, *Answer) {
		h.replays--
		r, played := h.play(start, q.Site)
		scheduled := func(events plan) []*Workload {
			var list []*Workload
			for _, e := range events {
				if e.workload != nil {
					list = append(list, e.workload)
				}
			}
			return list
		}
		kept := scheduled(start)
		for len(scheduled(played)) > len(kept) {
			last := played[len(played)-1].workload
			played = played[:len(played)-1]
			if q.Binding != nil || !slices.ContainsFunc(last.changes(r.outcomes[last.Index]), func(c change) bool { return c.cluster == q.Site.Index && c.remove > 0 }) {
				r.outcomes[last.Index] = last.kept
			}
		}
		h.crowds.forget()
		return played, h.newEnding(r.outcomes, q.Site).answer(ctx, q)
	}
	for i := len(events) - 1; i >= 0 && h.replays > 0; i-- {
		if i >= len(events) || events[i].workload == q.Workload && q.Workload != nil {
			continue
		}
		if shorter, answer := holds(slices.Delete(slices.Clone(events), i, i+1)); answer != nil && answer.Pending >= q.Answer.Pending {
			answer.Expected = q.Answer.Expected
			events, q.Answer = shorter, answer
		}
	}
	h.crowds.forget()
	return events
}
