package conformance

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/karmada-io/karmada/pkg/estimator/client"
	"github.com/karmada-io/karmada/pkg/estimator/pb"
	"github.com/karmada-io/karmada/pkg/estimator/server/framework"
	"github.com/karmada-io/karmada/pkg/estimator/server/framework/plugins"
	estimatorruntime "github.com/karmada-io/karmada/pkg/estimator/server/framework/runtime"
	"github.com/karmada-io/karmada/pkg/estimator/server/replica"
	"github.com/karmada-io/karmada/pkg/estimator/service"
	nodecache "github.com/karmada-io/karmada/pkg/util/lifted/scheduler/cache"
	"google.golang.org/grpc"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/informers"
	kubefake "k8s.io/client-go/kubernetes/fake"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

// memberEstimator is karmada-scheduler-estimator's plugins and its count of unschedulable pods, in place of a gRPC
// client. Karmada's server fills its caches only in the call that also listens on every interface, so it is not used.
type memberEstimator struct {
	service.EstimatorClient

	plugins     framework.Framework
	nodes       nodecache.Cache
	informers   informers.SharedInformerFactory
	deployments map[string]fleetgen.Object
}

// newMemberEstimator returns an estimator that sees the objects of one member.
func newMemberEstimator(ctx context.Context, member string, objects fleetgen.Fleet) (*memberEstimator, error) {
	e := &memberEstimator{
		nodes:       nodecache.New(0, ctx.Done()),
		informers:   informers.NewSharedInformerFactory(kubefake.NewSimpleClientset(), 0),
		deployments: map[string]fleetgen.Object{},
	}
	var err error
	e.plugins, err = estimatorruntime.NewFramework(plugins.NewInTreeRegistry(),
		estimatorruntime.WithInformerFactory(e.informers), estimatorruntime.WithParallelism(1))
	for _, o := range objects {
		if fleetgen.Dig(o, "metadata", "annotations")[manifest.MemberAnnotation] == member {
			err = errors.Join(err, e.add(o))
		}
	}
	return e, err
}

func (e *memberEstimator) add(o fleetgen.Object) error {
	var notConverted, notAdded error
	switch u := (&unstructured.Unstructured{Object: o}); u.GetKind() {
	case "Node":
		e.nodes.AddNode(convert[corev1.Node](o, &notConverted))
	case "Pod":
		pod := convert[corev1.Pod](o, &notConverted)
		notAdded = e.informers.Core().V1().Pods().Informer().GetIndexer().Add(pod)
		if pod.Spec.NodeName != "" {
			notAdded = errors.Join(notAdded, e.nodes.AddPod(pod))
		}
	case "ResourceQuota":
		quota := convert[corev1.ResourceQuota](o, &notConverted)
		notAdded = e.informers.Core().V1().ResourceQuotas().Informer().GetIndexer().Add(quota)
	case "ReplicaSet":
		replicaSet := convert[appsv1.ReplicaSet](o, &notConverted)
		notAdded = e.informers.Apps().V1().ReplicaSets().Informer().GetIndexer().Add(replicaSet)
	case "Deployment":
		e.deployments[u.GetName()] = o
	}
	return errors.Join(notConverted, notAdded)
}

func (e *memberEstimator) MaxAvailableReplicas(
	ctx context.Context, request *pb.MaxAvailableReplicasRequest, _ ...grpc.CallOption,
) (*pb.MaxAvailableReplicasResponse, error) {
	snapshot := nodecache.NewEmptySnapshot()
	if err := e.nodes.UpdateSnapshot(snapshot); err != nil {
		return nil, err
	}
	replicas, err := answer(e.plugins.RunEstimateReplicasPlugins(ctx, framework.ReplicaEstimationContext{
		Snapshot:            snapshot,
		ReplicaRequirements: request.ReplicaRequirements,
		AssumedWorkloads:    request.AssumedWorkloads,
	}))
	return &pb.MaxAvailableReplicasResponse{MaxReplicas: replicas}, err
}

func (e *memberEstimator) MaxAvailableComponentSets(
	ctx context.Context, request *pb.MaxAvailableComponentSetsRequest, _ ...grpc.CallOption,
) (*pb.MaxAvailableComponentSetsResponse, error) {
	snapshot := nodecache.NewEmptySnapshot()
	if err := e.nodes.UpdateSnapshot(snapshot); err != nil {
		return nil, err
	}
	sets, err := answer(e.plugins.RunEstimateComponentsPlugins(ctx, framework.ComponentEstimationContext{
		Snapshot:         snapshot,
		Components:       request.Components,
		Namespace:        request.Namespace,
		AssumedWorkloads: request.AssumedWorkloads,
	}))
	return &pb.MaxAvailableComponentSetsResponse{MaxSets: sets}, err
}

// answer is what Karmada's server makes of the plugins' result.
func answer(count int32, result *framework.Result) (int32, error) {
	switch {
	case result.IsUnschedulable():
		return 0, nil
	case result.IsFailed():
		return 0, result.AsError()
	}
	return count, nil
}

func (e *memberEstimator) GetUnschedulableReplicas(
	_ context.Context, request *pb.UnschedulableReplicasRequest, _ ...grpc.CallOption,
) (*pb.UnschedulableReplicasResponse, error) {
	listers := &replica.ListerWrapper{
		PodLister:        e.informers.Core().V1().Pods().Lister(),
		ReplicaSetLister: e.informers.Apps().V1().ReplicaSets().Lister(),
	}
	deployment := &unstructured.Unstructured{Object: e.deployments[request.Resource.Name]}
	threshold := time.Duration(request.UnschedulableThreshold)
	count, err := replica.GetUnschedulablePodsOfWorkload(deployment, threshold, listers)
	return &pb.UnschedulableReplicasResponse{UnschedulableReplicas: count}, err
}

// deployEstimators has Karmada's own client ask the estimators of some members, until the test ends.
func deployEstimators(t *testing.T, members []string, objects fleetgen.Fleet) *client.SchedulerEstimator {
	t.Helper()
	connections := client.NewSchedulerEstimatorCache()
	for _, member := range members {
		estimator, err := newMemberEstimator(t.Context(), member, objects)
		if err != nil {
			t.Fatal(err)
		}
		connections.AddCluster(member, nil, estimator)
	}
	estimators := client.NewSchedulerEstimator(connections, time.Minute)
	client.RegisterSchedulerEstimator(estimators)
	t.Cleanup(func() {
		delete(client.GetReplicaEstimators(), "scheduler-estimator")
		delete(client.GetUnschedulableReplicaEstimators(), "scheduler-estimator")
	})
	return estimators
}
