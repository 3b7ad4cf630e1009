package predict

import (
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Assumption is something that a prediction takes for granted.
type Assumption struct {
	Code AssumptionCode
	// Subject is what it is about, such as some clusters, for the codes that have one.
	Subject string
}

// AssumptionCode says what is taken for granted.
type AssumptionCode int

// The assumptions. assumption_texts.go says what each means.
const (
	KarmadaVersion AssumptionCode = iota
	AnyRefresh
	PartialRefresh
	NoRefresh
	EveryRefresh
	WholeShares
	PoliciesFirst
	BindingsQueued
	FirstAttemptOnly
	TolerationsOver
	NoExecuteAllowed
	NoRefreshBetweenEvictions
	NothingHeld
	EveryAPIServed
	TakenToBeReady
	NoSummary
	NoPodSlots
	NoModelings
	NoNodes
	DaemonsWithoutNodes
	PodRulesWithoutNodes
	SchedulerProbes
	ClusterScalesUp
	NoPods
	ModelsWithoutNodes
	NodeWithoutSlots
	OnlyKeptFields
	OnlyRequestsRoll
	VolumesAnywhere
	StuckPodsTakeNoRoom
	InjectedAlike
	DocumentsSkipped
)

// Assumptions is a list of them, in the order in which they are shown.
type Assumptions []Assumption

// Assumptions lists what the prediction takes for granted, where it applies.
func (p *Prediction) Assumptions() Assumptions {
	list := Assumptions{{KarmadaVersion, p.Options.Karmada.Describe()}}
	add := func(code AssumptionCode, applies bool) {
		if applies {
			list = append(list, Assumption{Code: code})
		}
	}
	addIfAny := func(code AssumptionCode, test func(*resolve.Workload) bool) { add(code, p.Prepared.anyWorkload(test)) }

	timing := p.Options.Timing
	orderMatters := len(p.Fleet.Workloads) > 1 && p.Prepared.anyWorkload((*resolve.Workload).ReadsCapacity)
	add(timingAssumptions[timing], orderMatters)
	add(WholeShares, orderMatters && timing != Burst && timing != Partial)
	addIfAny(PoliciesFirst, func(w *resolve.Workload) bool { return len(w.Claim.Matches) > 1 && !w.Header.Stored })
	addIfAny(BindingsQueued, func(w *resolve.Workload) bool { return w.Binding != nil })
	add(FirstAttemptOnly, p.MayRefuse())
	addIfAny(TolerationsOver, func(w *resolve.Workload) bool { return w.Spec.Leaving != nil && !p.Input.OnTimeline() })
	add(NoExecuteAllowed, p.assumesNoExecuteAllowed())
	addIfAny(NoRefreshBetweenEvictions, func(w *resolve.Workload) bool {
		return w.Unit != nil && w.Unit.EvictionOrderMatters()
	})
	add(NothingHeld, orderMatters && p.model.HoldsRoom())
	list = append(list, p.Prepared.clusterAssumptions(orderMatters && timing != Burst)...)
	addIfAny(OnlyKeptFields, updatesUnappliedTemplate)
	addIfAny(OnlyRequestsRoll, func(w *resolve.Workload) bool {
		return w.Template != nil && w.Existing != nil && !w.Header.Stored && w.Header.Before == nil
	})
	add(VolumesAnywhere, p.Prepared.anyPods(func(pods *manifest.Pods) bool { return pods.Volumes }))
	addIfAny(StuckPodsTakeNoRoom, (*resolve.Workload).WaitsOffNodes)
	if injected := p.injectedWorkloads(); injected != nil {
		list = append(list, Assumption{InjectedAlike, result.Enumerate(injected, "workloads")})
	}
	if skipped := p.Input.Set.Skipped; skipped > 0 {
		list = append(list, Assumption{DocumentsSkipped, result.Plural(skipped, "YAML document")})
	}
	return list
}

var timingAssumptions = map[Timing]AssumptionCode{
	Any:     AnyRefresh,
	Partial: PartialRefresh,
	Burst:   NoRefresh,
	Settled: EveryRefresh,
}

// assumesNoExecuteAllowed is true if a ClusterTaintPolicy has yet to pass a webhook whose flag was not given.
func (p *Prediction) assumesNoExecuteAllowed() bool {
	if p.Options.Karmada.AllowNoExecuteTaintPolicy != nil {
		return false
	}
	needsFlag := func(taints *manifest.TaintPolicy) bool { return !taints.Stored && taints.Evicts() }
	return slices.ContainsFunc(manifest.All[*manifest.TaintPolicy](p.Input.Set), needsFlag)
}

// updatesUnappliedTemplate is true if a snapshot has the template, and no digest of what was last applied.
func updatesUnappliedTemplate(w *resolve.Workload) bool {
	if w.Header.Before == nil || w.Template.Pods == nil {
		return false
	}
	stored := w.Header.Before.Head()
	return stored.Trimmed() && stored.Annotations[manifest.TrimmedAnnotation] == ""
}

// injectedWorkloads names the workloads whose running pods have more than their template in some cluster.
func (p *Prediction) injectedWorkloads() (names []string) {
	for _, c := range p.Fleet.Clusters {
		for w := range c.Start.Injected {
			names = append(names, w.String())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p *Prepared) anyWorkload(test func(*resolve.Workload) bool) bool {
	return slices.ContainsFunc(p.Fleet.Workloads, test)
}

func (p *Prepared) anyPods(test func(*manifest.Pods) bool) bool {
	return p.anyWorkload(func(w *resolve.Workload) bool {
		pods := w.Works.Usual().Pods
		return pods != nil && test(pods)
	})
}

func (p *Prepared) clusterAssumptions(refreshesMatter bool) (list Assumptions) {
	readsCapacity := p.anyWorkload((*resolve.Workload).ReadsCapacity)
	daemons := p.anyPods(func(pods *manifest.Pods) bool { return pods.PerNode })
	podRules := p.anyPods(func(pods *manifest.Pods) bool { return member.HasPodRules(&pods.Spec) })
	usesModels := readsCapacity && p.Options.Karmada.On(karmadaconfig.ResourceModels)

	names := map[AssumptionCode][]string{}
	for _, c := range p.Fleet.Clusters {
		note := func(code AssumptionCode, applies bool) {
			if applies && !c.View.Missing {
				names[code] = append(names[code], c.Name)
			}
		}
		status, pool := &c.Object.Status, c.Member.Pool
		summary := status.ResourceSummary
		note(EveryAPIServed, len(status.APIEnablements) == 0)
		note(TakenToBeReady, len(status.Conditions) == 0)
		note(NoSummary, summary == nil)
		note(NoPodSlots, summary != nil && summary.Allocatable.Pods().IsZero())
		note(NoModelings, summary != nil && usesModels && c.View.Models == nil && len(c.Object.Spec.ResourceModels) > 0)
		note(NoNodes, pool)
		note(DaemonsWithoutNodes, pool && daemons)
		note(PodRulesWithoutNodes, pool && podRules)
		note(SchedulerProbes, c.Member.Latency != nil)
		note(ClusterScalesUp, p.Options.ScaleUpNodes[c.Name] != nil)
		note(NoPods, summary != nil && !pool && !c.PodsKnown && len(summary.Allocated) > 0)
		note(ModelsWithoutNodes, pool && refreshesMatter && c.View.Models != nil)
		note(NodeWithoutSlots, readsCapacity && c.Graded() && len(c.Start.Nodes) > 1 && hasFullNode(c))
	}
	for _, code := range slices.Sorted(maps.Keys(names)) {
		list = append(list, Assumption{code, result.Enumerate(names[code], "clusters")})
	}
	return list
}

func hasFullNode(c *resolve.Cluster) bool {
	return slices.ContainsFunc(c.Start.Nodes, func(node member.NodeInfo) bool { return node.Free[resources.Pods] <= 0 })
}

// Without returns the list less the assumptions with some codes.
func (list Assumptions) Without(codes ...AssumptionCode) Assumptions {
	return slices.DeleteFunc(slices.Clone(list), func(a Assumption) bool { return slices.Contains(codes, a.Code) })
}
