package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	workv1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	karmadainformers "github.com/karmada-io/karmada/pkg/generated/informers/externalversions"
)

// history has every state that each binding has been in, by the name of its workload.
type history struct {
	lock   sync.Mutex
	states map[string][]bindingState
}

type bindingState struct {
	since time.Time
	text  string
	// unhealthyIn has the clusters from which application failover is evicting the workload.
	unhealthyIn []string
}

func (p *controlPlane) watchBindings() *history {
	h := &history{states: map[string][]bindingState{}}
	factory := karmadainformers.NewSharedInformerFactory(p.karmada, 0)
	must(factory.Work().V1alpha2().ResourceBindings().Informer().AddEventHandler(onEveryState(h.add)))
	factory.Start(p.Context().Done())
	return h
}

func (h *history) add(b *workv1.ResourceBinding) {
	state := stateOf(b)
	h.lock.Lock()
	defer h.lock.Unlock()
	states := h.states[b.Spec.Resource.Name]
	if len(states) == 0 || states[len(states)-1].text != state.text {
		h.states[b.Spec.Resource.Name] = append(states, state)
	}
}

func stateOf(b *workv1.ResourceBinding) bindingState {
	state := bindingState{since: time.Now()}
	var words []string
	for _, target := range b.Spec.Clusters {
		words = append(words, fmt.Sprint(target.Replicas, " for ", target.Name))
	}
	for _, task := range b.Spec.GracefulEvictionTasks {
		words = append(words, fmt.Sprintf("leaving %s %s (%s)", task.FromCluster, task.PurgeMode, task.Reason))
		if task.Reason == workv1.EvictionReasonApplicationFailure {
			state.unhealthyIn = append(state.unhealthyIn, task.FromCluster)
		}
	}
	for _, item := range b.Status.AggregatedStatus {
		words = append(words, fmt.Sprintf("%s in %s", item.Health, item.ClusterName))
	}
	for _, condition := range b.Status.Conditions {
		words = append(words, condition.Reason)
	}
	state.text = strings.Join(words, ", ")
	return state
}

func (h *history) of(name string) []bindingState {
	h.lock.Lock()
	defer h.lock.Unlock()
	return slices.Clone(h.states[name])
}

// lastChange is the zero time for a binding that has not been seen.
func (h *history) lastChange(name string) time.Time {
	states := h.of(name)
	if len(states) == 0 {
		return time.Time{}
	}
	return states[len(states)-1].since
}

// failovers counts the evictions by application failover from each cluster, after some time.
func (h *history) failovers(name string, after time.Time) map[string]int {
	counts := map[string]int{}
	var earlier bindingState
	for _, state := range h.of(name) {
		for _, cluster := range state.unhealthyIn {
			if state.since.After(after) && !slices.Contains(earlier.unhealthyIn, cluster) {
				counts[cluster]++
			}
		}
		earlier = state
	}
	return counts
}

func (h *history) describe(name string) string {
	var lines []string
	for _, state := range h.of(name) {
		lines = append(lines, state.since.Format(time.TimeOnly)+" "+state.text)
	}
	return strings.Join(lines, "\n")
}
