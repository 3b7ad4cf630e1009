package conformance

import (
	"context"
	"flag"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	workv1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/scheduler/core"
	"github.com/karmada-io/karmada/pkg/util"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	clienttesting "k8s.io/client-go/testing"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

type refusal struct {
	name, placement string
	status          policy.Status
}

// refusals has a workload for each way in which the scheduler can refuse one, and some with two groups of clusters.
var refusals = []refusal{
	{"no-cluster", "{clusterAffinity: {clusterNames: [none]}}", policy.NoClusterFit},
	{"no-room", "{" + aggregated + "}", policy.Unschedulable},
	{"too-few-clusters", "{spreadConstraints: [{minGroups: 2, maxGroups: 2}]}", policy.SchedulerError},
	{overQuota, "{}", policy.QuotaExceeded},
	{"no-cluster-twice", "{clusterAffinities: [" + emptyGroup + ", {affinityName: too, clusterNames: [none]}]}",
		policy.NoClusterFit},
	{"no-cluster-then-no-room", "{clusterAffinities: [" + emptyGroup + ", " + fullGroup + "], " + aggregated + "}",
		policy.NoClusterFit},
	{"no-room-then-no-cluster", "{clusterAffinities: [" + fullGroup + ", " + emptyGroup + "], " + aggregated + "}",
		policy.Unschedulable},
}

const (
	aggregated = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Aggregated}"
	emptyGroup = "{affinityName: empty, clusterNames: [none]}"
	fullGroup  = "{affinityName: full, clusterNames: [a]}"
	overQuota  = "over-quota"
)

// countingAlgorithm counts the runs of the scheduling algorithm for each workload.
type countingAlgorithm struct {
	core.ScheduleAlgorithm
	runs map[string]*atomic.Int32
}

func (a countingAlgorithm) Schedule(
	ctx context.Context, spec *workv1.ResourceBindingSpec, status *workv1.ResourceBindingStatus,
	options *core.ScheduleAlgorithmOption,
) (core.ScheduleResult, error) {
	a.runs[spec.Resource.Name].Add(1)
	return a.ScheduleAlgorithm.Schedule(ctx, spec, status, options)
}

// attempts allows for one attempt running the algorithm once for each group.
func (a countingAlgorithm) attempts(r refusal) int32 {
	groups := max(1, strings.Count(r.placement, "affinityName"))
	return a.runs[r.name].Load() / int32(groups)
}

// refuseOverQuota answers for one workload as the webhook does when a FederatedResourceQuota is exceeded.
func refuseOverQuota(action clienttesting.Action) (bool, runtime.Object, error) {
	patch := action.(clienttesting.PatchAction)
	isRefused := patch.GetName() == overQuota+"-deployment" && patch.GetSubresource() == ""
	status := metav1.Status{Code: http.StatusForbidden, Reason: util.QuotaExceededReason}
	return isRefused, nil, &apierrors.StatusError{ErrStatus: status}
}

var slowRetries = flag.Bool("slow-retries", false, "also wait out the five minutes of the scheduler's priority queue")

func TestRetriesAgree(t *testing.T) {
	// The pauses between attempts double, so six take far longer than the first retry of any other binding would.
	t.Run("plain queue", func(t *testing.T) {
		withGates(t, "PriorityBasedScheduling=false")
		compareRetries(t, 6, time.Minute)
	})
	t.Run("priority queue", func(t *testing.T) {
		if !*slowRetries {
			t.Skip("an Unschedulable binding waits five minutes; give -slow-retries")
		}
		compareRetries(t, 2, 7*time.Minute)
	})
}

// compareRetries leaves the whole scheduler alone with refused bindings, and sees which it comes back to.
// It waits until those that karmadapn has it retry have had so many attempts.
func compareRetries(t *testing.T, awaited int32, patience time.Duration) {
	fleet := fleetgen.Fleet{readyCluster("a", 1, 100)}
	counter := countingAlgorithm{runs: map[string]*atomic.Int32{}}
	for _, r := range refusals {
		deployment := fleetgen.Deployment("shop", r.name, 2, fleetgen.Object{"cpu": "1"})
		fleet = append(fleet, deployment, fleetgen.Policy(deployment, parsed("%s", r.placement)))
		counter.runs[r.name] = &atomic.Int32{}
	}
	k, err := NewKarmada(decoded(fleet))
	must(t, err)
	s, err := newWholeScheduler(k)
	must(t, err)
	s.client.PrependReactor("patch", "resourcebindings", refuseOverQuota)
	counter.ScheduleAlgorithm = s.Algorithm
	s.Algorithm = counter
	go s.Run(t.Context())

	outcomes, err := s.awaitOutcomes(t.Context())
	must(t, err)
	allRetried := func(context.Context) (bool, error) {
		for _, r := range refusals {
			if r.status.Retried() && counter.attempts(r) < awaited {
				return false, nil
			}
		}
		return true, nil
	}
	_ = wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, patience, false, allRetried) // judged below
	for _, r := range refusals {
		if outcome := outcomes["Deployment/shop/"+r.name]; outcome != theirs(r.status.String(), nil) {
			t.Errorf("%s: Karmada gives %s, not %s", r.name, outcome, r.status)
		}
		if attempts := counter.attempts(r); attempts > 1 != r.status.Retried() {
			t.Errorf("%s had %d attempts; karmadapn has it retried: %t", r.name, attempts, r.status.Retried())
		}
	}
}
