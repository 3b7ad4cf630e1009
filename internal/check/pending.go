package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/common/order"
	"github.com/karmadapn/karmadapn/internal/predict/witness"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// askPending asks about each cluster that may leave more of a workload's pods pending than the base did.
func (j *judge) askPending(w *resolve.Workload) {
	p := j.prediction
	var questions []*witness.Query
	var unmeasured []string
	// A missing dependency has its own finding. Waiving that must not hide the pods, for which no room was looked for.
	dependenciesJudged := w.Needs != nil && !j.rules.ignores(finding.MissingDependency, w.String())
	for _, id := range w.FeasibleClusters {
		most := p.MaxUnschedulable(w, id)
		if most == 0 || dependenciesJudged && w.LacksIn(id, p.Targeted) {
			continue
		}
		cluster := p.Fleet.Clusters[id]
		old := j.base.violations[pendingKey(w, cluster)].size(wholeRule)
		if most <= old {
			continue
		}
		pods := w.Works.For(id).Class
		switch {
		case !cluster.Measures(pods):
			unmeasured = append(unmeasured, cluster.Name)
		case cluster.MayHideVictims(pods) && !p.PendingRefused(w, cluster):
			j.reportUnknownPreemption(w, cluster)
		default:
			questions = append(questions, &witness.Query{Workload: w, Cluster: cluster, Pending: old})
		}
	}
	add := func() { j.reportPending(w, questions, unmeasured) }
	switch {
	case unmeasured != nil:
		j.askWithoutOdds(add, questions...)
	case questions != nil:
		j.ask(add, questions...)
	}
}

func (j *judge) reportUnknownPreemption(w *resolve.Workload, cluster *resolve.Cluster) {
	message := fmt.Sprintf("it may lack room in %s, and could then preempt pods that are not in the input", cluster.Name)
	j.add(finding.MayPreempt, w.String(), w.Header.Source, message)
	j.addUndecided(finding.Pending, w.String(), w.Header.Source,
		"whether preemption makes room in %s depends on its Pods, which are not in the input", cluster.Name)
}

// reportPending makes one finding of all a workload's clusters, and prefers what was shown to what is only possible.
func (j *judge) reportPending(w *resolve.Workload, questions []*witness.Query, unmeasured []string) {
	var shown []*witness.Query
	var unanswered []string
	for _, q := range questions {
		if j.answers[q] == nil {
			unanswered = append(unanswered, q.Cluster.Name)
		} else {
			shown = append(shown, q)
		}
	}
	// The worst cluster is described: one of the expected run if there is any, and of those the one with the most pods.
	slices.SortStableFunc(shown, func(a, b *witness.Query) int {
		x, y := j.answers[a], j.answers[b]
		return cmp.Or(order.FalseFirst(y.Expected, x.Expected), cmp.Compare(y.Pending, x.Pending))
	})
	switch {
	case shown != nil:
		message := j.describePending(shown) + j.answers[shown[0]].Condition(j.prediction)
		f := j.add(finding.Pending, w.String(), w.Header.Source, message)
		f.Trace = j.trace(j.answers[shown[0]])
		if cluster := shown[0].Cluster; cluster.Member.Pool && !j.prediction.PendingRefused(w, cluster) {
			f.Group = fmt.Sprint(cluster.Name, " is full in the expected run: ", j.answers[shown[0]].Expected)
		}
		j.noteVictim(shown, questions)
	case unmeasured != nil:
		j.addUndecided(finding.Pending, w.String(), w.Header.Source,
			"the summary of %s does not say how much of what its pods request is free",
			result.Enumerate(unmeasured, "clusters"))
	default:
		risk := "pending pods in " + result.Enumerate(unanswered, "clusters")
		j.addUndecided(finding.Pending, w.String(), w.Header.Source, tooManyRuns, risk)
		j.noteVictim(questions, questions)
	}
}

// describePending gives the details for the first cluster, and names the others.
func (j *judge) describePending(shown []*witness.Query) string {
	first := shown[0]
	answer := j.answers[first]
	pods := fmt.Sprintf("%d of its pods can stay", answer.Pending)
	if answer.Expected {
		pods = result.PodsThatStay(answer.Pending)
	}
	message := fmt.Sprintf("%s pending in %s: %s", pods, first.Cluster.Name, answer.Why)
	if a := first.Workload.Works.For(first.Cluster.ID).Autoscaler; a != nil {
		message += fmt.Sprintf(". The HorizontalPodAutoscaler %s keeps at least %d there", a.Name, a.Min)
	}
	var others []string
	var inAll int64
	for _, q := range shown {
		inAll += j.prediction.Pending(q.Workload, q.Cluster.ID)
		if q != first {
			others = append(others, fmt.Sprintf("%s (%d)", q.Cluster.Name, j.answers[q].Pending))
		}
	}
	if others != nil {
		message += ". Pods can also be left pending in " + result.Enumerate(others, "clusters")
	}
	if answer.Expected && inAll > answer.Pending {
		message += fmt.Sprintf("; the expected run leaves %d in all", inAll)
	}
	return message
}
