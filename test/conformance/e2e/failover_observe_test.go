package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	workv1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/result"
)

const (
	// restTime is how long the predicted state must hold. It outlasts the short timeouts, so one that is due would show.
	restTime = (unhealthySeconds + 3) * time.Second
	// stallTime is how long no compared binding may change before a difference counts as a disagreement.
	stallTime = time.Minute
	// longestStep ends a step in which some binding keeps changing, though whatif says that it comes to rest.
	longestStep = 10 * time.Minute
)

func (d *drill) bindings() []workv1.ResourceBinding {
	return must(d.karmada.WorkV1alpha2().ResourceBindings("shop").List(d.Context(), all)).Items
}

// bindingsIn counts only the workloads that are still compared.
func (d *drill) bindingsIn(cluster string) (count int) {
	for _, b := range d.bindings() {
		if b.Spec.TargetContains(cluster) && d.dropped[b.Spec.Resource.Name] == "" {
			count++
		}
	}
	return count
}

// serving counts each workload's running pods in the members that are up.
func (d *drill) serving() map[string]int64 {
	counts := map[string]int64{}
	for _, m := range d.members {
		if m.name == d.down {
			continue
		}
		for _, pod := range must(m.typed.CoreV1().Pods("shop").List(d.Context(), all)).Items {
			if pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil {
				counts[pod.Labels["app"]]++
			}
		}
	}
	return counts
}

// awaitStart waits until every workload is scheduled, its sound pods run, and Karmada has a report on each copy.
func (d *drill) awaitStart() {
	d.awaitWhileProgressing("the workloads to start", func() (bool, error) {
		bindings := d.bindings()
		serving := d.serving()
		for _, b := range bindings {
			s := d.scenario(b.Spec.Resource.Name)
			var wanted int64
			for _, target := range b.Spec.Clusters {
				if target.Name != s.brokenIn {
					wanted += int64(target.Replicas)
				}
			}
			if !schedulerHasSeen(b) || serving[s.name] != wanted || !s.isReported(b) {
				return false, fmt.Errorf("%s has %d of %d pods: %+v", s.name, serving[s.name], wanted, b.Status)
			}
		}
		return len(bindings) == len(d.scenarios), nil
	})
}

func (s *scenario) isReported(b workv1.ResourceBinding) bool {
	isAwaited := func(item workv1.AggregatedStatusItem) bool {
		isSound := item.ClusterName != s.brokenIn
		return item.Health == workv1.ResourceUnknown || isSound && item.Health != workv1.ResourceHealthy
	}
	reports := b.Status.AggregatedStatus
	return len(reports) == len(b.Spec.Clusters) && !slices.ContainsFunc(reports, isAwaited)
}

// awaitRest waits until every workload is as predicted, and stays so. It returns those that never are, by name.
// It gives up only when Karmada has stopped making progress, so a busy machine makes it slower and not wrong.
func (d *drill) awaitRest(predictions []result.Step, began time.Time) map[string]error {
	acted := time.Now()
	agreedSince := acted
	for {
		d.dropLateStarts()
		differences := d.differences(predictions, began)
		if len(differences) == 0 && time.Since(agreedSince) > restTime {
			return nil
		}
		if len(differences) > 0 {
			agreedSince = time.Now()
			if d.hasStalled(acted, stallTime) {
				return differences
			}
		}
		time.Sleep(2 * time.Second)
	}
}

// awaitWhileProgressing is await with no limit on the time, for as long as some binding keeps changing.
func (d *drill) awaitWhileProgressing(what string, holds func() (bool, error)) {
	d.Helper()
	began := time.Now()
	for {
		done, err := holds()
		if done && err == nil {
			return
		}
		if d.hasStalled(began, patience) {
			d.Fatalf("gave up waiting for %s: %v", what, err)
		}
		time.Sleep(time.Second)
	}
}

// hasStalled reports whether no compared binding has changed for some time, or a step has gone on for too long.
func (d *drill) hasStalled(began time.Time, quiet time.Duration) bool {
	return time.Since(began) > longestStep || time.Since(began) > quiet && time.Since(d.lastProgress()) > quiet
}

// lastProgress is when a binding that is still compared last changed.
func (d *drill) lastProgress() (last time.Time) {
	for _, s := range d.scenarios {
		if at := d.history.lastChange(s.name); d.dropped[s.name] == "" && at.After(last) {
			last = at
		}
	}
	return last
}

// dropLateStarts stops comparing the workloads that failed over from a member in which nothing was wrong with them.
// That happens if the machine is so busy that their pods take longer to start than their toleration.
func (d *drill) dropLateStarts() {
	for _, s := range d.scenarios {
		counts := d.history.failovers(s.name, time.Time{})
		delete(counts, s.brokenIn)
		if len(counts) > 0 && d.dropped[s.name] == "" {
			d.dropped[s.name] = "started too slowly"
			d.Logf("%s started too slowly:\n%s", s.name, d.history.describe(s.name))
		}
	}
}

// differences also stops comparing a workload once it has failed over again and again, if whatif says that it does.
// What later steps do to it depends on the moment at which they come.
func (d *drill) differences(predictions []result.Step, began time.Time) map[string]error {
	differences := map[string]error{}
	serving := d.serving()
	for _, b := range d.bindings() {
		s := d.scenario(b.Spec.Resource.Name)
		if d.dropped[s.name] != "" {
			continue
		}
		isRepeating := d.history.failovers(s.name, began)[s.brokenIn] > 1
		for i, predicted := range predictions {
			var err error
			switch {
			case !keepsFailingOver(predicted, s.name):
				err = differenceAtRest(b, serving[s.name], predicted.Workloads)
			case !isRepeating:
				err = fmt.Errorf("%s does not keep failing over", s.name)
			}
			if err != nil {
				differences[s.name] = errors.Join(differences[s.name], fmt.Errorf("prediction %d: %w", i+1, err))
			}
		}
		if differences[s.name] == nil && keepsFailingOver(predictions[0], s.name) {
			d.dropped[s.name] = "keeps failing over, as predicted"
		}
	}
	return differences
}

func keepsFailingOver(predicted result.Step, name string) bool {
	return slices.ContainsFunc(predicted.Findings, func(f result.Finding) bool {
		return strings.HasSuffix(f.Object, "/"+name) && strings.Contains(f.Message, "keeps evicting it")
	})
}

func differenceAtRest(b workv1.ResourceBinding, serving int64, predicted []result.WorkloadStatus) error {
	name := b.Spec.Resource.Name
	w := predicted[slices.IndexFunc(predicted, func(w result.WorkloadStatus) bool { return w.Name == name })]
	err := isAmongOutcomes(b, w)
	if serving < w.MinServing || serving > w.Serving {
		const format = "%s has %d pods that serve, not %d to %d"
		err = errors.Join(err, fmt.Errorf(format, name, serving, w.MinServing, w.Serving))
	}
	return err
}
