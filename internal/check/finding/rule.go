package finding

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Rule names a kind of finding. It is a built-in rule, or the name that a user gave to a rule of their own.
type Rule string

// The built-in rules.
const (
	RemovedEverywhere  Rule = "removed-everywhere"
	Orphaned           Rule = "orphaned"
	Unschedulable      Rule = "unschedulable"
	Pending            Rule = "pending"
	UnreadyCluster     Rule = "unready-cluster"
	BrokenOverride     Rule = "broken-override"
	RefusedUpdate      Rule = "refused-update"
	CountReset         Rule = "count-reset"
	RolloutBlocked     Rule = "rollout-blocked"
	Latency            Rule = "latency"
	UnknownLatency     Rule = "unknown-latency"
	MayPreempt         Rule = "may-preempt"
	NeedsScaleUp       Rule = "needs-scale-up"
	AutoscalerMinimum  Rule = "autoscaler-minimum"
	AutoscalerMaximum  Rule = "autoscaler-maximum"
	VolumesLeft        Rule = "volumes-left"
	NothingMoves       Rule = "nothing-moves"
	IrreplaceablePods  Rule = "irreplaceable-pods"
	IndexedJobDivided  Rule = "indexed-job-divided"
	ServiceApart       Rule = "service-apart"
	BeforeCRD          Rule = "before-crd"
	MissingDependency  Rule = "missing-dependency"
	UnknownDependency  Rule = "unknown-dependency"
	VolumesDeleted     Rule = "volumes-deleted"
	NoRunningPod       Rule = "no-running-pod"
	NotStarted         Rule = "not-started"
	AutoscalerConflict Rule = "autoscaler-conflict"
	CountRetained      Rule = "count-retained"
	LeftRunning        Rule = "left-running"
	SelectsNothing     Rule = "selects-nothing"
	NoPolicy           Rule = "no-policy"
	IneffectiveField   Rule = "ineffective-field"
	UnknownCluster     Rule = "unknown-cluster"
	ClaimRace          Rule = "claim-race"
	NotDivided         Rule = "not-divided"
	NotModelled        Rule = "not-modelled"
	UnknownField       Rule = "unknown-field"
	RepeatedKey        Rule = "repeated-key"
	Unread             Rule = "unread"
	MissingSummary     Rule = "missing-summary"
	UnexpectedState    Rule = "unexpected-state"
	StaleState         Rule = "stale-state"
	MissingState       Rule = "missing-state"
	UnusedRule         Rule = "unused-rule"
	Held               Rule = "held"
	Retry              Rule = "retry"
	StaysUneven        Rule = "stays-uneven"
	UnplacedRename     Rule = "unplaced-rename"
	HiddenByChange     Rule = "hidden-by-change"
	Waived             Rule = "waived"
	Rendering          Rule = "rendering"
	NotPruned          Rule = "not-pruned"
	BadInput           Rule = "bad-input"
)

// addedAfterV1 are the built-in rules whose names a version 1 rules file was free to take. Add each new rule here.
var addedAfterV1 = []Rule{
	Rendering, NotPruned,
	AutoscalerMinimum, RepeatedKey, UnplacedRename, HiddenByChange, Waived, RefusedUpdate, CountReset,
	IrreplaceablePods, IndexedJobDivided, ServiceApart, BeforeCRD, MissingDependency, UnknownDependency, VolumesDeleted,
	NoRunningPod, NotStarted, AutoscalerConflict, CountRetained, LeftRunning, SelectsNothing, UnexpectedState,
}

// Unreserved reports whether a valid rules file may already use this built-in rule's name for a rule of its own.
func (r Rule) Unreserved() bool { return slices.Contains(addedAfterV1, r) }

// Summaries returns a new map with one sentence about each built-in rule, by its name.
func Summaries() map[string]string {
	summaries := make(map[string]string, len(builtIn))
	for rule, info := range builtIn {
		summaries[string(rule)] = info.summary
	}
	return summaries
}

type ruleInfo struct {
	// severity holds unless the user's rules file sets another.
	severity result.Severity
	summary  string
}

var builtIn = map[Rule]ruleInfo{
	RemovedEverywhere: {
		severity: result.Error,
		summary:  "A running workload that was not deleted loses all its clusters",
	},
	Orphaned: {
		severity: result.Error,
		summary:  "A running workload loses its only policy, and its pods stay unmanaged",
	},
	Unschedulable: {
		severity: result.Error,
		summary:  "Karmada can refuse a workload",
	},
	Pending: {
		severity: result.Error,
		summary:  "Replicas can be assigned where they cannot run",
	},
	UnreadyCluster: {
		severity: result.Error,
		summary:  "Replicas go to, or stay on, a cluster that is not Ready",
	},
	BrokenOverride: {
		severity: result.Error,
		summary:  "An override cannot be applied, so a cluster does not get a workload",
	},
	RefusedUpdate: {
		severity: result.Error,
		summary:  "The control plane or a member refuses an update",
	},
	CountReset: {
		severity: result.Error,
		summary:  "Removing replicas from a file resets the count to 1",
	},
	RolloutBlocked: {
		severity: result.Error,
		summary:  "A rolling update can stall for lack of room",
	},
	Latency: {
		severity: result.Error,
		summary:  "Replicas can land further from their users than maxLatency",
	},
	UnknownLatency: {
		severity: result.Warning,
		summary:  "A workload with a latency limit can go where there is no figure, so the check is undecided",
	},
	MayPreempt: {
		severity: result.Warning,
		summary:  "Pods may run only by preempting others",
	},
	NeedsScaleUp: {
		severity: result.Note,
		summary:  "Pods fit only once an autoscaler has added nodes",
	},
	AutoscalerMinimum: {
		severity: result.Error,
		summary:  "A workload cannot run at a count that an autoscaler will set",
	},
	AutoscalerMaximum: {
		severity: result.Warning,
		summary:  "A workload cannot run at its autoscaler's maxReplicas",
	},
	VolumesLeft: {
		severity: result.Error,
		summary:  "A workload moves, and its persistent volumes stay behind",
	},
	NothingMoves: {
		severity: result.Note,
		summary:  "A step of a scenario moves less than might be expected",
	},
	IrreplaceablePods: {
		severity: result.Warning,
		summary:  "A quota, a limit range or Pod Security would refuse to replace pods that are running",
	},
	IndexedJobDivided: {
		severity: result.Warning,
		summary:  "An Indexed Job is divided, so some indexes run twice and others never",
	},
	ServiceApart: {
		severity: result.Warning,
		summary:  "Pods can run in a cluster that does not get their Service",
	},
	BeforeCRD: {
		severity: result.Warning,
		summary:  "A custom resource can be scheduled before a cluster serves its CRD",
	},
	MissingDependency: {
		severity: result.Error,
		summary:  "Pods need an object that a cluster does not get",
	},
	UnknownDependency: {
		severity: result.Warning,
		summary:  "Pods need an object that is nowhere in the input",
	},
	VolumesDeleted: {
		severity: result.Error,
		summary:  "A workload leaves a cluster, and its claims there are deleted with their data",
	},
	NoRunningPod: {
		severity: result.Error,
		summary:  "A running workload that was not deleted is left with no running pod",
	},
	NotStarted: {
		severity: result.Warning,
		summary:  "A new workload gets no pod, as when it is paused",
	},
	AutoscalerConflict: {
		severity: result.Warning,
		summary:  "A member's autoscaler and Karmada undo each other's count",
	},
	CountRetained: {
		severity: result.Warning,
		summary:  "A member keeps its own count, so a change of replicas does not reach it",
	},
	LeftRunning: {
		severity: result.Warning,
		summary:  "A copy goes on running in a cluster that is no longer a target",
	},
	SelectsNothing: {
		severity: result.Warning,
		summary:  "A selector or an overrider hits nothing",
	},
	NoPolicy: {
		severity: result.Warning,
		summary:  "No policy selects a workload",
	},
	IneffectiveField: {
		severity: result.Warning,
		summary:  "A valid field does nothing",
	},
	UnknownCluster: {
		severity: result.Warning,
		summary:  "A policy or binding names a cluster that does not exist",
	},
	ClaimRace: {
		severity: result.Warning,
		summary:  "Which policy wins depends on arrival order",
	},
	NotDivided: {
		severity: result.Warning,
		summary:  "A Divided policy selects a kind that Karmada copies whole",
	},
	NotModelled: {
		severity: result.Warning,
		summary:  "Something that affects placement is not modelled, so the check is undecided",
	},
	UnknownField: {
		severity: result.Warning,
		summary:  "An object has a field that its API does not",
	},
	RepeatedKey: {
		severity: result.Warning,
		summary:  "An object has a key twice, and only the last value counts",
	},
	Unread: {
		severity: result.Warning,
		summary:  "A file that may bear on pods was not read, so the check is undecided",
	},
	MissingSummary: {
		severity: result.Warning,
		summary:  "A cluster's summary lacks what Karmada needs to count room",
	},
	UnexpectedState: {
		severity: result.Warning,
		summary:  "The assumed release and feature gates could not have produced a binding",
	},
	StaleState: {
		severity: result.Warning,
		summary:  "The snapshot is old; past --max-state-age the check is undecided",
	},
	MissingState: {
		severity: result.Warning,
		summary:  "The snapshot lacks something; where that matters the check is undecided",
	},
	UnusedRule: {
		severity: result.Warning,
		summary:  "A rule of the user's selects nothing",
	},
	Held: {
		severity: result.Warning,
		summary:  "Karmada holds a workload back, and does not act on its policy",
	},
	Retry: {
		severity: result.Note,
		summary:  "A refused workload could be placed when Karmada retries",
	},
	StaysUneven: {
		severity: result.Note,
		summary:  "A workload stays away from its static weights until it is rebalanced",
	},
	UnplacedRename: {
		severity: result.Error,
		summary:  "A running workload is replaced by one that nothing places",
	},
	HiddenByChange: {
		severity: result.Warning,
		summary:  "A change's own edit of the settings or rules hides a finding, so the check is undecided",
	},
	Rendering: {
		severity: result.Note,
		summary:  "How charts and the apps of Argo CD and Flux were rendered",
	},
	NotPruned: {
		severity: result.Note,
		summary:  "An object leaves the files, and its controller does not delete it",
	},
	Waived: {
		severity: result.Note,
		summary:  "A change waives a finding",
	},
	BadInput: {
		severity: result.Error,
		summary:  "The input cannot be read, or Karmada would reject it",
	},
}
