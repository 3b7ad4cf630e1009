package resolve

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/claim"
	"github.com/karmadapn/karmadapn/internal/state"
)

// detector does the work of Karmada's resource detector, and decides whether the scheduler then acts.
type detector struct {
	fleet *Fleet
	// clustersChange is true if every binding is queued, as when a cluster is added or edited.
	clustersChange bool
	// compiled has a function that compiles a placement once, by the placement's address and by its JSON. Most policies
	// of a fleet repeat a few placements.
	compiled sync.Map
	// refusals says why a federated quota refuses the update of a binding. It is filled after the parallel part.
	refusals map[*Workload]string
}

// detect returns the workloads, each with the binding that the detector writes for it.
func (f *Fleet) detect(ctx context.Context) []*Workload {
	d := &detector{fleet: f, clustersChange: f.Config.Restarted || slices.ContainsFunc(f.Clusters, isEdited)}
	candidates := f.candidates()
	parallel.Each(ctx, len(candidates), func(i int) { d.resolve(ctx, candidates[i]) })
	if ctx.Err() != nil {
		return nil
	}
	var workloads []*Workload
	for _, w := range candidates {
		if w.Binding != nil || w.Claim.Policy != nil || w.Template.Pods != nil || w.Reading != nil {
			w.Index = len(workloads)
			workloads = append(workloads, w)
		}
	}
	d.enforceQuotas(ctx, workloads)
	return workloads
}

func isEdited(c *Cluster) bool {
	h := &c.Object.Header
	return !c.View.Missing && !h.Stored && (h.Before == nil || state.Changes(h, h.Before.Head()))
}

// candidates lists every template, and every binding whose template is not in the input.
func (f *Fleet) candidates() []*Workload {
	bindings := map[manifest.Key]*manifest.Binding{}
	for _, b := range manifest.All[*manifest.Binding](f.State.Set) {
		if !b.Deleting {
			bindings[b.Template()] = b
			f.Claims.LearnFrom(b)
		}
	}
	var all []*Workload
	for _, object := range f.State.Set.Objects {
		switch o := object.(type) {
		case *manifest.Template:
			w := &Workload{Key: o.Key, Header: &o.Header, Template: o, Binding: bindings[o.Key]}
			if o.Before != nil {
				w.changesStored = sync.OnceValue(func() bool { return state.Changes(&o.Header, o.Before.Head()) })
			}
			all = append(all, w)
		case *manifest.Binding:
			if !o.Deleting && f.objects[o.Template()] == nil {
				all = append(all, &Workload{Key: o.Template(), Header: headerOfTemplate(o), Binding: o})
			}
		}
	}
	return all
}

// headerOfTemplate stands in for a template that only its binding tells of.
func headerOfTemplate(b *manifest.Binding) *manifest.Header {
	return &manifest.Header{
		Key:         b.Template(),
		Source:      b.Source,
		APIVersion:  b.Spec.Resource.APIVersion,
		Annotations: b.Annotations,
		Stored:      true,
	}
}

func (d *detector) resolve(ctx context.Context, w *Workload) {
	w.Spec = policy.Spec{APIVersion: w.Header.APIVersion, Kind: w.Key.Kind}
	if w.Binding != nil {
		w.Progress = d.fleet.State.Progress[w.Binding.Key]
		d.readBinding(w)
	}
	w.Current = w.Spec.Unchanged(policy.Scheduled, "")
	w.Ties = tiesOf(w)
	w.Claim = d.claim(w)
	w.MaxLatency = d.fleet.Config.Latency.Limit(w.Header)
	w.Reading, w.readError = d.interpret(ctx, w)

	update := d.updateBinding(w)
	w.Spec.Replicas, w.Spec.Demand, w.Request = d.demand(w, update)
	w.Placement = d.compile(update.placement)
	if update.reason.Code == HeldBack {
		w.Hold = update.reason.Text
	}
	if update.status != policy.Scheduled {
		w.leaveAlone(update.status, update.reason)
		return
	}
	d.offerToScheduler(w)
	if w.Progress.MayMove && w.Unit == nil {
		d.addAdmittedClusters(w)
	}
}

// addAdmittedClusters has a workload's works and needs resolved for every cluster that its policy allows.
func (d *detector) addAdmittedClusters(w *Workload) {
	w.FeasibleClusters = slices.DeleteFunc(slices.Clone(d.fleet.Scheduler.All()), func(c policy.ClusterID) bool {
		return !w.IsIn(c) && !w.Placement.Admits(c)
	})
}

// offerToScheduler decides what the scheduler does about a binding that it may look at.
func (d *detector) offerToScheduler(w *Workload) {
	if d.staysWithoutFit(w) {
		w.leaveAlone(policy.NoClusterFit, Reason{NotRetried, w.Progress.NoFit})
		return
	}
	w.Reason = d.trigger(w)
	var unit *policy.SchedulingUnit
	if w.Reason.Schedules() {
		w.Spec.QueuedBeforeEviction = d.queuedBeforeEviction(w)
		unit = w.Placement.Filter(w.Spec)
	}
	switch {
	case w.Hold != "" && (unit == nil || w.isCopiedToAll(unit.FeasibleClusters)):
		w.leaveAlone(policy.Suspended, Reason{HeldBack, w.Hold})
	case unit == nil:
		w.leaveAlone(policy.Scheduled, w.Reason)
	default:
		w.Unit = unit
		w.FeasibleClusters = unit.FeasibleClusters
	}
}

// leaveAlone gives a workload the one outcome in which its binding stays as it is.
func (w *Workload) leaveAlone(status policy.Status, reason Reason) {
	w.Reason = reason
	unchanged := w.Spec.Unchanged(status, reason.Text)
	w.InitialOutcomes = []*policy.Outcome{unchanged}
	for _, t := range unchanged.Targets {
		w.FeasibleClusters = append(w.FeasibleClusters, t.Cluster)
	}
}

// isCopiedToAll reports whether just these clusters have a whole copy, so that scheduling again changes nothing.
func (w *Workload) isCopiedToAll(clusters []policy.ClusterID) bool {
	isCopy := func(t policy.Target, cluster policy.ClusterID) bool {
		return t.Cluster == cluster && t.Replicas == w.Spec.Replicas
	}
	isCopied := w.Placement.Strategy == manifest.Duplicated || w.CopiedWhole()
	return isCopied && !w.Spec.Fresh && len(clusters) > 0 && slices.EqualFunc(w.Current.Targets, clusters, isCopy)
}

// staysWithoutFit reports whether nothing queues a binding for which no cluster fitted. Karmada retries every other
// refusal by itself.
func (d *detector) staysWithoutFit(w *Workload) bool {
	if w.Progress.NoFit == "" || d.clustersChange || w.Edited() {
		return false
	}
	p := w.Claim.Policy
	return p == nil || w.Hold != "" || !claim.Edited(p) && p.Key == w.Claim.Was
}

// readBinding takes the targets and the evictions from the existing binding.
func (d *detector) readBinding(w *Workload) {
	spec, status := &w.Binding.Spec, &w.Binding.Status
	for _, t := range spec.Clusters {
		id, _ := d.fleet.Scheduler.Find(t.Name) // the fleet has every cluster that a binding names
		w.Spec.Targets = append(w.Spec.Targets, policy.Target{Cluster: id, Replicas: t.Replicas})
	}
	firstUnseen := len(spec.GracefulEvictionTasks) - w.Progress.NewEvictions
	for i, task := range spec.GracefulEvictionTasks {
		id, known := d.fleet.Scheduler.Find(task.FromCluster)
		if !known {
			continue
		}
		evicted := policy.Target{Cluster: id, Replicas: *cmp.Or(task.Replicas, new(int32))}
		w.Spec.Evicted = append(w.Spec.Evicted, id)
		if !w.Progress.CopyIsGone(task.FromCluster) {
			w.Evictions = append(w.Evictions, evicted)
		}
		if i >= firstUnseen {
			w.Spec.Leaving = append(w.Spec.Leaving, evicted)
		}
	}
	w.Spec.Group = status.Group
	triggered, scheduled := spec.RescheduleTriggeredAt, status.LastScheduled
	w.Spec.Fresh = w.Progress.Rebalance || triggered != nil && scheduled != nil && triggered.After(scheduled.Time)
}

// tiesOf goes by the template's UID or, failing that, by how an earlier tie was seen to fall.
func tiesOf(w *Workload) []policy.Tie {
	uid := w.Header.UID
	if uid == "" && w.Binding != nil {
		uid = string(w.Binding.Spec.Resource.UID)
	}
	switch {
	case uid == "" && w.Progress.Tie == state.FirstNameWins:
		return []policy.Tie{policy.FirstName}
	case uid == "" && w.Progress.Tie == state.LastNameWins:
		return []policy.Tie{policy.LastName}
	}
	return policy.TiesFor(uid)
}

func (d *detector) claim(w *Workload) claim.Claim {
	if w.Template != nil {
		return d.fleet.Claims.Claim(w.Header, w.Binding)
	}
	// Without the template's labels, the binding's own claim has to stand.
	was := claim.ClaimedBy(w.Header.Annotations)
	return claim.Claim{Policy: d.fleet.Claims.Policy(was), Reason: claim.Kept, Was: was}
}

// compile returns nil for a nil placement.
func (d *detector) compile(placement *manifest.Placement) *policy.CompiledPlacement {
	if placement == nil {
		return nil
	}
	shared, known := d.compiled.Load(placement)
	if !known {
		text, _ := json.Marshal(placement) // it was read from JSON
		once := sync.OnceValue(func() *policy.CompiledPlacement { return d.fleet.Scheduler.Compile(placement) })
		shared, _ = d.compiled.LoadOrStore(string(text), once)
		d.compiled.Store(placement, shared)
	}
	return shared.(func() *policy.CompiledPlacement)()
}

// trigger says whether the scheduler acts on a binding that it is allowed to.
func (d *detector) trigger(w *Workload) Reason {
	if w.Binding == nil {
		return Reason{NewBinding, "it is new"}
	}
	// A binding that is known to be settled is queued only if something touches it.
	queued := !w.Progress.Settled || w.Edited()
	if trigger := w.Placement.Trigger(&w.Spec, w.Binding.Applied, queued, d.clustersChange); trigger.Fires() {
		return Reason{Triggered, trigger.Text}
	}
	return Reason{Code: UpToDate}
}

// queuedBeforeEviction reports whether the scheduler would act on a binding even without its new evictions.
func (d *detector) queuedBeforeEviction(w *Workload) bool {
	if w.Spec.Leaving == nil {
		return false
	}
	return w.Placement.Trigger(new(w.Spec.BeforeEvictions()), w.Binding.Applied, false, false).Fires()
}

// HasNothingToPredict reports whether the input has no workload, and no object that a policy may have been meant for.
func (f *Fleet) HasNothingToPredict() bool {
	if len(f.Workloads) > 0 {
		return false
	}
	return manifest.All[*manifest.Policy](f.State.Set) == nil || manifest.All[*manifest.Template](f.State.Set) == nil
}
