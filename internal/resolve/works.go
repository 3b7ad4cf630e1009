package resolve

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/override"
)

// Work is what one member receives for a workload, and what it makes of that. Karmada has an object of this name.
type Work struct {
	// Class is nil if the workload has no pods, or nothing is known of them.
	Class *member.PodClass
	Pods  *manifest.Pods
	// FixedReplicas, if set, is the number of replicas that Karmada sends whatever the share.
	FixedReplicas *int64
	// Retained is the count of the copy that the member has, if Karmada leaves that alone.
	Retained *int64
	// Autoscaler is the HorizontalPodAutoscaler that scales the member's copy, if any.
	Autoscaler *manifest.MemberAutoscaler
	// Withheld says why the member is not updated, and keeps what it has.
	Withheld string
	// awaitsPurge is true if that is only because a Directly eviction from another cluster has not ended.
	awaitsPurge bool
	// BrokenOverride is set if that is because of an override.
	BrokenOverride *override.Failure
	// Unmanaged is true if that is because the member has an object of the same name that Karmada did not make.
	// Immutable is then true if Karmada tries to take it over, and the member refuses.
	Unmanaged, Immutable bool
	// MaybeUnmanaged is true if the member runs pods of that name, and the input has no bindings to say whose.
	MaybeUnmanaged bool
	// Retains is true if Karmada sets the count only when it creates the member's copy.
	Retains bool
	// NotStarted is true of a Deployment that is paused before it has had pods.
	NotStarted bool
	// CannotStart says what the pods lack, if they are created and scheduled without it, and then wait on their nodes.
	CannotStart string
	// Idle is true if the replicas have no pods, as in a suspended Job.
	Idle bool
}

// Sent returns the count that Karmada writes into the work, given the member's share.
func (w *Work) Sent(share int32) int64 { return ptr.Deref(w.FixedReplicas, int64(share)) }

// Replicas returns the count that the member's copy ends with, given its share.
// Where Karmada and an autoscaler keep undoing each other, it is the larger of their counts.
func (w *Work) Replicas(share int32, isTarget bool) int64 {
	if !isTarget || w.NotStarted {
		return 0
	}
	sent := w.Sent(share)
	if w.Retains {
		return w.Autoscaler.Limit(ptr.Deref(w.Retained, sent))
	}
	return max(sent, w.Autoscaler.Limit(sent))
}

// MayScaleUp reports whether load can raise the member's count for good. Without retention, Karmada undoes that.
func (w *Work) MayScaleUp() bool {
	return w.Retains && w.Autoscaler != nil && w.Autoscaler.Min < w.Autoscaler.Max
}

// FollowsShare reports whether the member's copy ends with just its share.
func (w *Work) FollowsShare() bool {
	return w.FixedReplicas == nil && w.Retained == nil && w.Autoscaler == nil && !w.NotStarted
}

// Works is what each member receives for one workload.
type Works struct {
	usual Work
	// special has the clusters that get something else.
	special map[policy.ClusterID]*Work
	// err is set if the workload's interpreter cannot write a share into it.
	err error
}

// Usual returns what a cluster receives if nothing is special about it.
func (ws *Works) Usual() Work { return ws.usual }

// For returns what a cluster receives.
func (ws *Works) For(cluster policy.ClusterID) Work { return *ws.at(cluster) }

// at is For without the copy, for what is asked of every workload in every cluster. The work must not be changed.
func (ws *Works) at(cluster policy.ClusterID) *Work {
	if ws.special != nil {
		if work := ws.special[cluster]; work != nil {
			return work
		}
	}
	return &ws.usual
}

// FollowShares reports whether every member is told to run just its share, of the same pod.
func (ws *Works) FollowShares() bool { return ws.special == nil && ws.usual.FollowsShare() }

func (ws *Works) set(cluster policy.ClusterID, work Work) {
	if ws.special == nil {
		ws.special = map[policy.ClusterID]*Work{}
	}
	ws.special[cluster] = &work
}

// edit changes what one cluster receives.
func (ws *Works) edit(cluster policy.ClusterID, change func(*Work)) {
	work := ws.For(cluster)
	change(&work)
	ws.set(cluster, work)
}

// renderings is a workload's template as the members get it now, and as they got it before.
type renderings struct {
	now renderedTemplates
	// before is nil if it is the same as now.
	before *renderedTemplates
	// rolled has the targets in which the pod template changes.
	rolled map[policy.ClusterID]bool
}

func (r *renderings) revisionBefore() revision {
	if r.rolled != nil {
		return oldRevision
	}
	return newRevision
}

// resolveWorks works out what each member is to get. It returns, by workload, the pods that each was last told to run.
func (f *Fleet) resolveWorks(ctx context.Context) []map[policy.ClusterID]*ExistingPods {
	rendered := make([]renderings, len(f.Workloads))
	parallel.Each(ctx, len(f.Workloads), func(i int) {
		w := f.Workloads[i]
		rendered[i].now = f.render(ctx, w, w.Template, f.Overrides)
		rendered[i].before = f.renderPrevious(ctx, w)
		rendered[i].rolled = f.rolledTargets(w)
		rendered[i].addOutdated(w)
	})
	f.registerPods(rendered)

	// Pod classes are numbered in order of first use, so this part goes in turn.
	assigned := make([]map[policy.ClusterID]*ExistingPods, len(f.Workloads))
	for i, w := range f.Workloads {
		r := &rendered[i]
		err := r.now.err
		if r.before != nil {
			err = cmp.Or(r.before.err, err)
		}
		works := f.worksOf(w, r.now, newRevision, cmp.Or(err, w.readError, w.bindingRefusal()))
		previous := works
		if r.before != nil {
			previous = f.worksOf(w, *r.before, r.revisionBefore(), cmp.Or(err, w.readError))
		}
		assigned[i] = assignedPods(w, &previous, &works, r.rolled)
		for _, existing := range assigned[i] {
			existing.revision = newRevision
			if r.before != nil {
				existing.revision = r.revisionBefore()
			}
		}
		f.withholdRefused(w, &works)
		f.suspendDispatching(w, &works)
		f.awaitDirectPurge(w, &works)
		works.err = err
		w.Works = works
	}
	return assigned
}

func (f *Fleet) registerPods(rendered []renderings) {
	if !f.pods.hasNodes {
		return
	}
	for _, c := range f.Clusters {
		for _, group := range c.pods {
			f.pods.registerExisting(group.Pod)
		}
	}
	for i, w := range f.Workloads {
		for _, pods := range rendered[i].now.distinctPods() {
			f.pods.register(w.podOf(pods, newRevision))
		}
		for _, pods := range rendered[i].before.distinctPods() {
			f.pods.register(w.podOf(pods, rendered[i].revisionBefore()))
		}
	}
}

// worksOf classifies the pods of some rendered templates. If failure is set, no member gets them.
func (f *Fleet) worksOf(w *Workload, rendered renderedTemplates, hash revision, failure error) Works {
	works := Works{usual: f.workOf(w, rendered.usual, hash)}
	if failure != nil {
		works.usual.Withheld = failure.Error()
	}
	made := map[*renderedTemplate]Work{}
	for _, cluster := range slices.Sorted(maps.Keys(rendered.special)) {
		t := rendered.special[cluster]
		if t.broken == nil && (t.pods == nil || rendered.usual.pods == nil) {
			continue
		}
		work, known := made[t]
		switch {
		case known:
		case t.broken == nil:
			work = f.workOf(w, *t, hash)
		default:
			work = works.usual
			work.BrokenOverride = t.broken
			work.Withheld = t.broken.Error()
		}
		made[t] = work
		works.set(cluster, work)
	}
	if pods := rendered.usual.pods; pods != nil && (f.pods.membersDiffer || pods.PerNode) {
		f.admit(w, &works, hash)
	}
	return works
}

func (f *Fleet) workOf(w *Workload, t renderedTemplate, hash revision) Work {
	if t.pods == nil {
		return Work{}
	}
	class := f.pods.classOf(w.podOf(t.pods, hash), nil, f.pods.priorityClasses)
	work := Work{Class: class, Pods: t.pods, Idle: t.pods.Suspended}
	if !t.followsShare {
		work.FixedReplicas = new(int64(t.pods.Replicas()))
	}
	return work
}

// suspendDispatching withholds the works that the policy suspends. The binding is still scheduled.
func (f *Fleet) suspendDispatching(w *Workload, works *Works) {
	for _, id := range w.FeasibleClusters {
		if w.dispatchingSuspended(f.Clusters[id].Name) {
			works.edit(id, func(work *Work) { work.Withheld = "dispatching is suspended" })
		}
	}
}

func (w *Workload) dispatchingSuspended(cluster string) bool {
	return suspendsDispatching(w.Claim.Policy, cluster)
}

func suspendsDispatching(p *manifest.Policy, cluster string) bool {
	if p == nil || p.Spec.Suspension == nil {
		return false
	}
	suspension := p.Spec.Suspension
	named := suspension.DispatchingOnClusters
	return ptr.Deref(suspension.Dispatching, false) || named != nil && slices.Contains(named.ClusterNames, cluster)
}

// assignedPods returns the pods that each target was last told to run.
func assignedPods(
	w *Workload, before, now *Works, rolled map[policy.ClusterID]bool,
) map[policy.ClusterID]*ExistingPods {
	if now.usual.Class == nil || len(w.Spec.Targets) == 0 {
		return nil
	}
	assigned := make(map[policy.ClusterID]*ExistingPods, len(w.Spec.Targets))
	for _, t := range w.Spec.Targets {
		had, gets := before.For(t.Cluster), now.For(t.Cluster)
		if had.Class == nil {
			had = gets
		}
		e := &ExistingPods{Class: had.Class, Template: had.Pods, Bound: true}
		e.outdated = had.Class != gets.Class || rolled[t.Cluster]
		if !gets.Pods.Update.Keeps {
			e.Replaced = had.Class != gets.Class
			e.Rolled = e.outdated
		}
		e.Sent = had.Sent(t.Replicas)
		if !had.Idle && had.BrokenOverride == nil {
			e.Replicas = had.Replicas(t.Replicas, true)
		}
		e.Pods = e.Replicas
		assigned[t.Cluster] = e
	}
	return assigned
}
