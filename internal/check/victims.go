package check

import (
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/predict/witness"
	"github.com/karmadapn/karmadapn/internal/result"
)

// victim is a pending finding about a workload that can lose pods to preemption.
type victim struct {
	// finding is a position in the judge's findings.
	finding int
	cause   preemption
	// expected is true if the expected run preempts it.
	expected bool
	// asked has all the questions behind the finding, answered or not.
	asked []*witness.Query
}

// preemption is what several victims can have in common.
type preemption struct {
	clusters string
	// preemptor is "" if no run was found that shows it.
	preemptor string
}

// noteVictim records the last finding as a victim's, if one preemptor is behind all the questions that it reports.
func (j *judge) noteVictim(questions, asked []*witness.Query) {
	v := victim{finding: len(j.findings) - 1, asked: asked}
	var clusters []string
	for i, q := range questions {
		var preemptor string
		if answer := j.answers[q]; answer != nil {
			preemptor = answer.Preemptor
		}
		if !j.prediction.OnlyIfPreempted(q.Workload, q.Cluster.ID) || i > 0 && preemptor != v.cause.preemptor {
			return
		}
		v.cause.preemptor = preemptor
		v.expected = v.expected || j.prediction.Pending(q.Workload, q.Cluster.ID) > 0
		clusters = append(clusters, q.Cluster.Name)
	}
	v.cause.clusters = fmt.Sprint(clusters)
	j.victims = append(j.victims, v)
}

// mergeVictims reports in one finding the workloads that the same preemption can hit in place of each other.
// The victims of the expected run are no alternatives, so each keeps its own.
func (j *judge) mergeVictims() {
	first := map[preemption]victim{}
	for _, v := range j.victims {
		if known, found := first[v.cause]; !found || v.expected && !known.expected {
			first[v.cause] = v
		}
	}
	others := map[preemption][]string{}
	var merged []int
	for _, v := range j.victims {
		if !v.expected && v.finding != first[v.cause].finding {
			others[v.cause] = append(others[v.cause], j.findings[v.finding].Object)
			merged = append(merged, v.finding)
			first[v.cause] = j.takeOverRisk(first[v.cause], v)
		}
	}
	for cause, v := range first {
		j.findings[v.finding].Message += cause.describe(others[cause])
		if f := &j.findings[v.finding]; others[cause] != nil && f.Probability != nil {
			j.addRisk(f, v.asked)
		}
	}
	for _, position := range slices.Backward(merged) {
		j.findings = slices.Delete(j.findings, position, position+1)
	}
}

// takeOverRisk returns a victim whose finding also stands for another's. That has odds only if both had.
func (j *judge) takeOverRisk(kept, merged victim) victim {
	kept.asked = slices.Concat(kept.asked, merged.asked)
	if j.findings[merged.finding].Probability == nil {
		j.findings[kept.finding].Probability = nil
		j.findings[kept.finding].Runs = 0
	}
	return kept
}

// describe names a preemption's other victims, and says what to do.
func (p preemption) describe(others []string) string {
	const fix = ". Add room there, or lower the priority of "
	listed := result.Enumerate(others, "workloads")
	switch {
	case p.preemptor == "" && others == nil:
		return ". Its pods may be preempted" + fix + "the new pods"
	case p.preemptor == "":
		return ". Its pods may be preempted, as may those of " + listed + fix + "the new pods"
	case others == nil:
		return fix + p.preemptor
	}
	return ". The victims can also be pods of " + listed + fix + p.preemptor
}
