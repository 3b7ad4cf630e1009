package predict

import "strings"

// Texts puts the assumptions into words.
func (list Assumptions) Texts() []string {
	texts := make([]string, len(list))
	for i, a := range list {
		texts[i] = strings.Replace(assumptionTexts[a.Code], "SUBJECT", a.Subject, 1)
	}
	return texts
}

const anyOrder = "Workloads are scheduled in any order, and "

var assumptionTexts = map[AssumptionCode]string{
	KarmadaVersion:   "SUBJECT",
	AnyRefresh:       anyOrder + "each cluster's summary may or may not refresh between two of them",
	PartialRefresh:   anyOrder + "a summary may refresh at any time, seeing only some of a workload's new pods",
	NoRefresh:        anyOrder + "no summary refreshes between them",
	EveryRefresh:     anyOrder + "every summary refreshes between them",
	WholeShares:      "A refresh sees a workload's share whole or not at all",
	PoliciesFirst:    "Policies arrive before workloads",
	BindingsQueued:   "Every existing binding is queued once, and rescheduled only if Karmada would",
	FirstAttemptOnly: "Only each workload's first attempt is predicted; Karmada retries a refused one later",
	TolerationsOver: "Tolerations of NoExecute taints have run out; whatif shows when. " +
		"The evicted copies keep their room until all is scheduled",
	NoExecuteAllowed: "karmada-webhook runs with --allow-no-execute-taint-policy; " +
		"by default it refuses a ClusterTaintPolicy with a NoExecute taint",
	NoRefreshBetweenEvictions: "No summary refreshes between two evictions of one workload",
	NothingHeld:               "Overcommit protection holds nothing at the start",

	EveryAPIServed: "No apiEnablements are given for SUBJECT: every API is taken to be served",
	TakenToBeReady: "No conditions are given for SUBJECT: taken to be Ready",
	NoSummary: "No status.resourceSummary is given for SUBJECT: Karmada counts no room there, " +
		"and whether pods would run is unknown without Nodes",
	NoPodSlots: "No status.resourceSummary.allocatable.pods is given for SUBJECT: Karmada counts no room there",
	NoModelings: "No status.resourceSummary.allocatableModelings are given for SUBJECT: " +
		"Karmada's estimate comes from the totals. A real cluster with resource models often counts less",
	NoNodes: "No Nodes are given for SUBJECT: pods fit if the totals do, " +
		"so fragmentation and node constraints are not checked",
	DaemonsWithoutNodes: "Without Nodes, a DaemonSet has a pod for each Ready node that the summary of SUBJECT counts, " +
		"whatever its node selector",
	PodRulesWithoutNodes: "Without Nodes, pod affinity, anti-affinity, topology spread and host ports " +
		"are not checked in SUBJECT",
	SchedulerProbes: "The scheduler of SUBJECT probes the latency of the node that it has chosen, " +
		"and chooses again if that is too far. The stock kube-scheduler does not",
	ClusterScalesUp: "The autoscaler of SUBJECT adds nodes as the settings describe. " +
		"Karmada's estimates do not count those",
	NoPods: "No Pods are given for SUBJECT: the use in the summary is spread over the nodes in proportion",
	ModelsWithoutNodes: "Without Nodes, a refresh of the resource models of SUBJECT deducts new pods from the model " +
		"nodes, first fit, and gives nothing back for removed ones",
	NodeWithoutSlots: "A node of SUBJECT has no pod slot left. Karmada stops grading at such a node, " +
		"in no fixed order, so its counts can change at any refresh",

	OnlyKeptFields: "For a workload that was not made with kubectl apply, " +
		"a change shows only in the fields that a snapshot keeps",
	OnlyRequestsRoll: "Where the state has a binding and not its template, " +
		"only a change of requests is seen as a rollout",
	StuckPodsTakeNoRoom: "In a rollout or an ordered StatefulSet, pods that lack a ConfigMap or a Secret take no room " +
		"here; really the first of them wait on nodes",
	VolumesAnywhere: "Persistent volumes that are not in the input can be attached on any node",
	InjectedAlike: "The running pods of SUBJECT have more than their template, such as an injected sidecar, " +
		"toleration or label. New pods in the same cluster get that too",
	DocumentsSkipped: "Skipped as not Kubernetes objects: SUBJECT",
}
