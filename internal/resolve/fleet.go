// Package resolve turns what a control plane holds into a read-only [Fleet]: everything that is settled before
// Karmada's scheduler makes its first choice.
//
// [Resolve] works in stages. Each reads what the earlier ones have set, and sets fields of its own. Only a
// [Work] and [ExistingPods] are filled in by several, 6 to 9, in the order in which a member acts on an object:
//
//  1. Clusters: each member's nodes, or one pool the size of its summary.
//  2. The detector: which policy claims each template, the binding that it writes, and whether the scheduler acts.
//  3. Delivery: what propagateDeps sends along with each workload, and the objects that each member has.
//  4. Groups: the workloads whose bindings bear on each other, by affinity or a quota.
//  5. Admission: each member's quotas, limit ranges and priority classes, with those that Karmada sends.
//  6. Works: what each member receives for a workload, after overrides.
//  7. Copies: what becomes of a work in the member, given the copy and the autoscaler that are there.
//  8. Occupancy: the pods that exist at the start, on their nodes, and what they show of new ones.
//  9. Needs: the objects that a member refuses or lacks, and the pods that therefore cannot start.
//  10. Initial outcomes: what each workload gets if it is scheduled first.
//
// Nothing here depends on the order of scheduling or on timing. Package model builds the net that does.
package resolve

import (
	"context"
	"errors"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/manifest/latency"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/claim"
	"github.com/karmadapn/karmadapn/internal/policy/interpret"
	"github.com/karmadapn/karmadapn/internal/policy/override"
	"github.com/karmadapn/karmadapn/internal/state"
)

// Config is what resolving needs to know besides the objects.
type Config struct {
	Karmada karmadaconfig.Config
	Budget  budget.Budget
	// Restarted is true if the scheduler looks at every binding, as after an upgrade or a change to a cluster.
	Restarted bool
	// AlreadyApplied is true if the manifests may have made the members' pods, even those without a binding.
	AlreadyApplied bool
	// UnderFullLoad has each member's autoscaler ask for its maxReplicas.
	UnderFullLoad bool
	// Latency may be nil.
	Latency *latency.Table
	// ScaleUpNodes has, by cluster name, the nodes that an autoscaler can add.
	ScaleUpNodes map[string][]*manifest.Node
	// Provided has patterns, as package selector reads them, of the objects that every member has without Karmada.
	Provided []string
	// OverrideCache may be nil, or that of an earlier fleet.
	OverrideCache *OverrideCache
}

// Fleet is a control plane's workloads and clusters, resolved. Nothing in it may be changed.
type Fleet struct {
	Config Config
	State  *state.State
	// Workloads is in input order.
	Workloads []*Workload
	// Clusters is by ID, which is in order of name.
	Clusters []*Cluster

	// Scheduler has the clusters as Karmada's scheduler sees them, and Space numbers their resources.
	Scheduler    *policy.Fleet
	Space        *resources.Space
	Claims       *claim.Claims
	Interpreters *interpret.Set
	// Overrides applies from now on. StoredOverrides made what the members have, and is the same if none changes.
	Overrides, StoredOverrides *override.Set
	// MissingNamespaces has, by Namespace, the clusters that lack it in some run.
	MissingNamespaces map[string][]policy.ClusterID

	objects map[manifest.Key]manifest.Object
	pods    *podClassifier
	// workloadsByKey is made when it is first needed.
	workloadsByKey func() map[manifest.Key]*Workload
	// hasBindings is the answer of findBindings, which goes through every object.
	hasBindings func() bool
	// commonOverrides is the answer of findCommonOverrides.
	commonOverrides func() map[manifest.Key]bool
	// sentWith has, by object, the workloads whose propagateDeps asks for it.
	sentWith map[manifest.Key][]*Workload
	// refusedByQuota is true of the objects that some member surely refuses.
	refusedByQuota map[manifest.Key]bool
	// overridesRetention is true if an override may add or remove RetainReplicasLabel.
	overridesRetention bool
}

// The input lacks something that every prediction needs.
var (
	ErrNoClusters = errors.New("no Cluster objects in the input; save them from Karmada with " +
		"`karmadapn snapshot --out state/` or `kubectl get clusters -o yaml > clusters.yaml`, and give that to " +
		"--state. `karmadapn lint` judges the files alone, and needs none")
	ErrNoWorkloads = errors.New("no workloads in the input; give -f a Deployment, StatefulSet, ReplicaSet, Job or Pod, " +
		"or any object that a PropagationPolicy selects")
)

// Resolve resolves a state.
func Resolve(ctx context.Context, s *state.State, config Config) (*Fleet, error) {
	if manifest.All[*manifest.Cluster](s.Set) == nil {
		return nil, ErrNoClusters
	}
	f, err := Detect(ctx, s, config)
	if err != nil {
		return nil, err
	}
	f.hasBindings = sync.OnceValue(f.findBindings)
	f.resolveDependencies(ctx)
	f.resolveContents()
	f.formGroups()
	// The outcomes that ignore capacity say where objects without pods go, and which pods may have to leave.
	f.scheduleInitially(ctx, false)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	f.pods = f.resolveAdmission()
	f.setEstimatorPods()
	f.findInMembers()
	assigned := f.resolveWorks(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	copies := f.followCopies(ctx, assigned)
	f.occupy(ctx, assigned)
	holdStuckStatefulSets(copies)
	f.resolveObjectQuotas()
	f.resolveNeeds(ctx)
	f.refuseWhatCannotStart()
	f.markNamesakes()
	// An estimator needs the pods on their nodes.
	f.scheduleInitially(ctx, true)
	return f, ctx.Err()
}

// Detect runs only the first two stages, which need no Cluster. Its workloads have their claims, and no works.
func Detect(ctx context.Context, s *state.State, config Config) (*Fleet, error) {
	f := newFleet(s, config)
	var err error
	f.Clusters, err = f.resolveClusters()
	if err != nil {
		return nil, err
	}
	f.Workloads = f.detect(ctx)
	f.workloadsByKey = sync.OnceValue(f.indexWorkloads)
	return f, ctx.Err()
}

func newFleet(s *state.State, config Config) *Fleet {
	clusters := manifest.All[*manifest.Cluster](s.Set)
	var supplies []corev1.ResourceList
	for _, node := range manifest.All[*manifest.Node](s.Set) {
		supplies = append(supplies, node.Allocatable)
	}
	for _, nodes := range config.ScaleUpNodes {
		for _, node := range nodes {
			supplies = append(supplies, node.Allocatable)
		}
	}
	scheduler := policy.NewFleet(policy.FleetInput{
		Karmada:       config.Karmada,
		Budget:        config.Budget,
		Clusters:      clusters,
		Bindings:      manifest.All[*manifest.Binding](s.Set),
		Supplies:      supplies,
		LastSummaries: s.LastSummaries,
	})
	config.OverrideCache = config.OverrideCache.For(config.Karmada)
	f := &Fleet{
		Config:       config,
		State:        s,
		Scheduler:    scheduler,
		Space:        scheduler.Space,
		Claims:       claim.NewClaims(config.Karmada, manifest.All[*manifest.Policy](s.Set)),
		Interpreters: interpret.NewSet(config.Karmada, config.Budget, s.Set),
		objects:      s.Set.ByKey(),
	}
	f.Overrides, f.StoredOverrides = f.overrideSets()
	f.commonOverrides = sync.OnceValue(f.findCommonOverrides)
	f.overridesRetention = f.overridesMentionRetention()
	return f
}

// Object returns the object with that key, or nil.
func (f *Fleet) Object(key manifest.Key) manifest.Object { return f.objects[key] }

// Cluster returns the cluster of that name, or nil.
func (f *Fleet) Cluster(name string) *Cluster {
	id, known := f.Scheduler.Find(name)
	if !known {
		return nil
	}
	return f.Clusters[id]
}

// ClusterNames lists the clusters in order.
func (f *Fleet) ClusterNames() []string { return f.Scheduler.Names(f.Scheduler.All()) }

// HasNodes reports whether the input has the Nodes of any member.
func (f *Fleet) HasNodes() bool {
	return slices.ContainsFunc(f.Clusters, func(c *Cluster) bool { return !c.Member.Pool })
}
