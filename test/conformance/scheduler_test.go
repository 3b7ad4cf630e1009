package conformance

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	policyv1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	karmadafake "github.com/karmada-io/karmada/pkg/generated/clientset/versioned/fake"
	"github.com/karmada-io/karmada/pkg/scheduler"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	kubefake "k8s.io/client-go/kubernetes/fake"

	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

// wholeScheduler is karmada-scheduler on fake clients.
type wholeScheduler struct {
	*scheduler.Scheduler
	client   *karmadafake.Clientset
	bindings int
}

func newWholeScheduler(k *Karmada) (*wholeScheduler, error) {
	watch.DefaultChanSize = 10_000
	var objects []runtime.Object
	for _, c := range k.Clusters {
		objects = append(objects, c)
	}
	for _, b := range k.Bindings {
		b.Generation = 1
		b.Labels = map[string]string{policyv1.PropagationPolicyPermanentIDLabel: "claimed"}
		objects = append(objects, b)
	}
	client := karmadafake.NewSimpleClientset(objects...) // the newer constructor has no schema for Clusters
	s, err := scheduler.NewScheduler(nil, client, kubefake.NewClientset(),
		scheduler.WithSchedulerName(scheduler.DefaultScheduler), scheduler.WithEnableSchedulerPlugin([]string{"*"}))
	return &wholeScheduler{Scheduler: s, client: client, bindings: len(k.Bindings)}, err
}

// runScheduler runs the whole scheduler until it has dealt with every binding.
func runScheduler(ctx context.Context, k *Karmada) (map[string]string, error) {
	s, err := newWholeScheduler(k)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go s.Run(ctx)
	return s.awaitOutcomes(ctx)
}

func (s *wholeScheduler) awaitOutcomes(ctx context.Context) (map[string]string, error) {
	outcomes := map[string]string{}
	allScheduled := func(ctx context.Context) (bool, error) {
		list, err := s.client.WorkV1alpha2().ResourceBindings("").List(ctx, metav1.ListOptions{})
		for i := 0; err == nil && i < len(list.Items); i++ {
			b := &list.Items[i]
			if condition := meta.FindStatusCondition(b.Status.Conditions, workv1.Scheduled); condition != nil {
				status := strings.Replace(condition.Reason, workv1.BindingReasonSuccess, "Scheduled", 1)
				outcomes[Name(b)] = theirs(status, b.Spec.Clusters)
			} else if b.Status.SchedulerObservedGeneration == b.Generation { // left as it was
				outcomes[Name(b)] = theirs("Scheduled", b.Spec.Clusters)
			}
		}
		return len(outcomes) == s.bindings, err
	}
	err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, false, allScheduled)
	return outcomes, err
}

// TestWholeSchedulerAgrees covers what lies around the algorithm: when a binding
// is scheduled again, the order of affinity groups, and what a failure leaves.
func TestWholeSchedulerAgrees(t *testing.T) {
	options := withGates(t)
	options.Timing = predict.Burst
	untouched := 0
	eachSeed(t, 200, func(seed uint64) {
		fleet := fleetgen.Random(seed, fleetgen.Mix{Clusters: 5, Workloads: 150, Replicas: 4, Bindings: 80, Odd: true})
		// Rivals that select by kind would claim nearly everything in so large a fleet.
		fleet = slices.DeleteFunc(fleet, func(o fleetgen.Object) bool { return fleetgen.Dig(o, "spec")["priority"] != nil })
		agree(t, seed, fleet, func(f fleetgen.Fleet) (string, error) {
			prediction, err := predictFleet(t.Context(), f, options)
			if err != nil {
				return "", err
			}
			k, err := NewKarmada(decoded(f))
			if err != nil {
				return "", err
			}
			actual, err := runScheduler(t.Context(), k)
			for name, w := range byName(prediction) {
				// Without a UID Karmada breaks ties as the expected run does.
				predicted := ours(prediction, prediction.Expected(w))[0]
				if err == nil && actual[name] != "" && predicted != actual[name] {
					return fmt.Sprintf("%s: Karmada gives %s, karmadapn %s", name, actual[name], predicted), nil
				}
				if w.Unit == nil {
					untouched++
				}
			}
			return "", err
		})
	})
	if untouched == 0 {
		t.Error("no binding was left as it was, so the triggers went untested")
	}
}
