package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/result"
)

// survival asks that replicas go on serving through any failure of Count domains.
type survival struct {
	Failure  string `json:"failure"`
	Count    int    `json:"count"`
	Replicas int64  `json:"replicas"`
	Share    Share  `json:"share"`
}

func (s *survival) validate(file *manifest.OwnFile, field string) {
	if s.Failure, s.Count = cmp.Or(s.Failure, "cluster"), cmp.Or(s.Count, 1); !slices.Contains(model.DomainKinds, s.Failure) {
		file.Reject(field+".failure", "%q is not one of %s", s.Failure, strings.Join(model.DomainKinds, ", "))
	}
	if s.Count < 1 || s.Replicas < 0 || s.Replicas == 0 && s.Share == 0 {
		file.Reject(field, "needs replicas or a share, and a count of at least 1")
	}
}

// left returns the replicas that outlast the worst failure, out of how many, and what fails.
// A cluster with more zones than fail stays up.
func (in intent) left(s *survival, replicas func(slot int) int64) (left, total int64, failed []string) {
	held := map[string]int64{}
	for slot, cluster := range in.w.Reach {
		site := in.Sites[cluster]
		if total += replicas(slot); !site.Ready() {
			continue
		}
		if left += replicas(slot); len(site.In(s.Failure)) > 0 && len(site.In(s.Failure)) <= s.Count {
			held[site.In(s.Failure)[0]] += replicas(slot)
		}
	}
	failed = slices.SortedFunc(maps.Keys(held), func(a, b string) int { return cmp.Or(cmp.Compare(held[b], held[a]), cmp.Compare(a, b)) })
	failed = failed[:min(len(failed), s.Count)]
	for _, name := range failed {
		left -= held[name]
	}
	return left, total, failed
}

func (s *survival) needed(total int64) int64 {
	return max(s.Replicas, int64(math.Ceil(float64(s.Share)*float64(total)-1e-6)))
}

// surviving is the condition where nothing fails over.
func (in intent) surviving(s *survival) condition {
	return condition{
		breach: func(o *policy.Outcome) string {
			assigned := func(slot int) int64 {
				share, isTarget := o.Share(in.w.Reach[slot])
				return in.w.Effective(in.w.Reach[slot], share, isTarget)
			}
			left, total, failed := in.left(s, assigned)
			if o.Same(in.Expected(in.w)) {
				left, _, failed = in.left(s, func(slot int) int64 { return assigned(slot) - in.Pending(in.w, in.w.Reach[slot]) })
			}
			if left >= s.needed(total) {
				return ""
			}
			return fmt.Sprintf("%d of its %d replicas go on serving if %s fails, and %d must", left, total, cmp.Or(strings.Join(failed, " with "), "nothing"), s.needed(total))
		},
		possible: func(b *policy.Bounds) bool {
			at := func(slot int, share int32) int64 { return in.w.Effective(in.w.Reach[slot], share, share > 0) }
			left, _, _ := in.left(s, func(slot int) int64 { return max(0, at(slot, b.Spans[slot].Min)-in.MaxPending(in.w, slot)) })
			_, total, _ := in.left(s, func(slot int) int64 { return at(slot, b.Spans[slot].Max) })
			return left < s.needed(total)
		},
	}
}

// shortfall is the failure that leaves a workload the least, where that is too little.
type shortfall struct {
	result.Survivor
	failed []string
	needed int64
}

func (f shortfall) shown() bool { return f.Exact || f.Expected < f.needed }

// shortfalls sweeps the failures that a rule asks about.
func (r *userRule) shortfalls(ctx context.Context, a *model.Analysis, o Options) (map[result.Ref]shortfall, error) {
	s, found := r.Survives, map[result.Ref]shortfall{}
	sweep, err := o.Failover(ctx, a, s.Failure, min(s.Count, len(a.Domains(s.Failure))))
	if err != nil {
		return nil, err
	}
	needs, up := map[result.Ref]int64{}, a.Down(s.Failure, nil)
	consider := func(w result.Survivor, failed []string) {
		now := shortfall{w, failed, needs[w.Ref]}
		if old, known := found[w.Ref]; w.Serving < now.needed && (!known || now.shown() && (!old.shown() || w.Serving < old.Serving)) {
			found[w.Ref] = now
		}
	}
	for _, w := range a.Workloads {
		if r.applies(w) {
			ref, total := model.RefOf(w.Key), int64(0)
			for _, t := range a.Expected(w).Targets {
				total += w.Effective(t.Cluster, t.Replicas, true)
			}
			needs[ref] = s.needed(total)
			consider(result.Survivor{Ref: ref, Serving: a.Serving(w, up), Expected: a.ExpectedServing(w, up), Exact: a.Prospects[w.Index].Exact}, nil)
		}
	}
	for _, f := range sweep.Failures {
		for _, w := range f.Workloads {
			consider(w, f.Failed)
		}
	}
	return found, nil
}

// afterFailover judges the survives rules where an outage moves workloads.
func (j *judge) afterFailover(ctx context.Context, o Options) {
	for _, r := range j.rules.Rules {
		if r.Survives == nil || !j.FailsOver() {
			continue
		}
		found, err := r.shortfalls(ctx, j.Analysis, o)
		var old map[result.Ref]shortfall
		if err == nil && o.Base != nil {
			old, err = r.shortfalls(ctx, o.Base, o)
		}
		if err != nil {
			j.add(Rule(r.Name), label(r.Name), r.source, "undecided: the failures cannot be tried: %v", err).Undecided = true
			continue
		}
		for _, w := range j.Workloads {
			f, short := found[model.RefOf(w.Key)]
			failed := cmp.Or(strings.Join(f.failed, " with "), "nothing")
			switch was, before := old[f.Ref]; {
			case !short || before && f.needed-f.Serving <= was.needed-was.Serving:
			case f.shown():
				serving := map[bool]int64{true: f.Serving, false: f.Expected}[f.Exact]
				j.add(Rule(r.Name), w, w.Source, "%s", r.explain("as few as %d of its replicas serve once %s has failed and failover is over, and %d must", serving, failed, f.needed))
			default:
				j.undecided(Rule(r.Name), w, fmt.Sprintf("that fewer than %d replicas serve once %s has failed", f.needed, failed))
			}
		}
	}
}
