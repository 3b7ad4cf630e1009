package whatif

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"time"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/parallel"
	"github.com/karmadapn/karmadapn/internal/plane"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Sweeping says which failures to try: every Count of the domains of one kind, or one shard of those.
type Sweeping struct {
	Domain        string
	Count         int
	Shard, Shards int
}

const (
	// mostFailures is the most that one shard tries.
	mostFailures = 20_000
	// sweepHorizon is how long failover is given.
	sweepHorizon = time.Hour
	sweepWorlds  = 16
)

// combinations lists a shard's share of the ways to choose among some names.
func (o Sweeping) combinations(names []string) (chosen [][]string, err error) {
	if o.Count > len(names) {
		return nil, fmt.Errorf("the clusters have only %d of the kind %s, and %d are to fail", len(names), o.Domain, o.Count)
	}
	if new(big.Int).Binomial(int64(len(names)), int64(o.Count)).Cmp(big.NewInt(int64(mostFailures)*int64(o.Shards))) > 0 {
		return nil, fmt.Errorf("that is more than the limit of %d failures; split it with --shard", mostFailures)
	}
	seen := 0
	var extend func(prefix, rest []string)
	extend = func(prefix, rest []string) {
		if len(prefix) == o.Count {
			if seen++; (seen-1)%o.Shards == o.Shard-1 {
				chosen = append(chosen, prefix)
			}
			return
		}
		for i := 0; len(rest)-i >= o.Count-len(prefix); i++ {
			extend(append(slices.Clip(prefix), rest[i]), rest[i+1:])
		}
	}
	extend(nil, names)
	return chosen, nil
}

// Sweep tries each failure on what an analysis predicts.
func Sweep(ctx context.Context, a *model.Analysis, o Sweeping) (*result.Sweep, error) {
	failures, err := o.combinations(a.Domains(o.Domain))
	if err != nil {
		return nil, err
	}
	sweep := &result.Sweep{SchemaVersion: result.SchemaVersion, Assumptions: a.Assumptions(), Failures: make([]result.Failure, len(failures)), Findings: check.Advisories(a)}
	var s *simulation
	if lacks := a.Plane.EvictionLacks(); lacks == "" && specsOf[policyv1.ClusterTaintPolicy](a.Set, "ClusterTaintPolicy") != nil {
		if s, _, err = begin(ctx, a.Model, startOf(a.Set), false, sweepWorlds); err != nil {
			return nil, err
		}
		sweep.Assumptions = append(sweep.Assumptions, "Failover is given an hour")
	} else {
		sweep.Assumptions = append(sweep.Assumptions, "Nothing moves after a failure: that needs "+failoverNeeds(lacks)+" taint")
	}
	if o.Domain == "zone" && slices.ContainsFunc(a.Sites, func(s *model.Site) bool { return len(s.Spec.Zones) > 1 }) {
		sweep.Assumptions = append(sweep.Assumptions, "A cluster that spans zones keeps all its pods unless all its zones fail; a fail step of a scenario follows its Nodes")
	}
	before, present := make([]int64, len(a.Workloads)), make([][]*model.Workload, len(a.Sites))
	for i, w := range a.Workloads {
		before[i] = a.Serving(w, a.Down(o.Domain, nil))
		for slot, cluster := range w.Reach {
			if _, ever := a.Targeted(w, slot); ever && w.Delivery(cluster).Shape != nil {
				present[cluster] = append(present[cluster], w)
			}
		}
	}
	errs := make([]error, len(failures))
	parallel.Each(ctx, len(failures), func(i int) {
		f, down := &sweep.Failures[i], a.Down(o.Domain, failures[i])
		var affected []*model.Workload
		for cluster, workloads := range present {
			if down[cluster] && a.Sites[cluster].Ready() {
				affected = append(affected, workloads...)
			}
		}
		slices.SortFunc(affected, func(x, y *model.Workload) int { return x.Index - y.Index })
		for _, w := range slices.Compact(affected) {
			f.Workloads = append(f.Workloads, result.Survivor{Ref: model.RefOf(w.Key), Before: before[w.Index], Serving: a.Serving(w, down), Exact: a.Prospects[w.Index].Exact})
		}
		if f.Failed = failures[i]; s != nil && affected != nil {
			errs[i] = s.failOver(ctx, a, down, f)
		}
		for _, w := range f.Workloads {
			f.Lost += max(0, w.Before-w.Serving)
		}
	})
	slices.SortStableFunc(sweep.Failures, func(x, y result.Failure) int { return cmp.Compare(y.Lost, x.Lost) })
	return sweep, cmp.Or(errors.Join(errs...), ctx.Err())
}

// failOver follows one failure through time, with only the workloads that it touches. The summaries count the rest.
func (s simulation) failOver(ctx context.Context, a *model.Analysis, down []bool, f *result.Failure) error {
	positions := map[result.Ref]int{}
	for i, w := range f.Workloads {
		positions[w.Ref] = i
	}
	s.worlds, s.doubts = slices.Clone(s.worlds), s.doubts.clone()
	for i, w := range s.worlds {
		w = w.clone()
		w.set = &manifest.Set{Objects: slices.DeleteFunc(slices.Clone(w.set.Objects), func(o manifest.Object) bool {
			t, isTemplate := o.(*manifest.Template)
			_, isBinding := o.(*manifest.Binding)
			_, touched := positions[model.RefOf(headOf(o).Key)]
			return (isBinding || isTemplate && t.Pods != nil) && !touched && !a.Plane.On(plane.WorkloadAffinity)
		})}
		for cluster, site := range a.Sites {
			if down[cluster] {
				w.setReady(&place{Cluster: site.Name}, false)
			}
		}
		s.worlds[i] = w
	}
	rounds, err := s.advance(ctx, &step{Wait: &span{sweepHorizon}})
	for _, l := range s.survey(rounds) {
		if i, touched := positions[l.Ref]; touched {
			f.Workloads[i].Serving, f.Workloads[i].Exact = l.MinServing, l.Exact
		}
		for _, c := range l.Clusters {
			if c.Pending > 0 && !slices.Contains(f.Full, c.Name) {
				f.Full = append(f.Full, c.Name)
			}
		}
	}
	slices.Sort(f.Full)
	return err
}
