package capacity

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// probeName names the Deployment that stands for a pod size, and its policy.
const probeName = "karmadapn-pod-size"

// ForPodSize finds how many pods with some requests the fleet takes. They are a new Deployment in the reader's
// namespace, which Karmada divides by available replicas among some clusters, or among all if that is nil.
func ForPodSize(
	ctx context.Context, p *predict.Prediction, reader *manifest.Reader, requests corev1.ResourceList, clusters []string,
) (*result.Capacity, error) {
	rest, assumptions, err := atRest(ctx, p)
	if err != nil {
		return nil, err
	}
	probe, problems := reader.ReadText(ctx, manifest.Path{Name: "--pod"}, probeManifests(requests, clusters))
	if problems != nil {
		return nil, problems
	}
	withProbe, err := predict.Predict(ctx, replacing(rest.Input, probe.Objects...), p.Options)
	if err != nil {
		return nil, err
	}
	w := withProbe.Fleet.Workload(probe.Objects[0].Head().Key)
	answer, err := Replicas(ctx, withProbe, []*resolve.Workload{w})
	if err != nil {
		return nil, err
	}
	assumptions = append(assumptions, "The pods are a new Deployment that is divided by available replicas")
	answer.Assumptions = assumptions
	answer.PodSize = map[string]string{}
	for name, amount := range requests {
		answer.PodSize[string(name)] = amount.String()
	}
	return answer, nil
}

func probeManifests(requests corev1.ResourceList, clusters []string) []byte {
	type fields = manifest.Fields
	labels := fields{"app": probeName}
	// Kubernetes wants an extended resource as a limit.
	container := fields{"name": "pod", "image": "pod", "resources": fields{"requests": requests, "limits": requests}}
	deployment := fields{
		"apiVersion": "apps/v1",
		"kind":       "Deployment",
		"metadata":   fields{"name": probeName},
		"spec": fields{
			"replicas": 0,
			"selector": fields{"matchLabels": labels},
			"template": fields{"metadata": fields{"labels": labels}, "spec": fields{"containers": []fields{container}}},
		},
	}
	policy := fields{
		"apiVersion": manifest.PolicyGroup + "/v1alpha1",
		"kind":       "PropagationPolicy",
		"metadata":   fields{"name": probeName},
		"spec": fields{
			"priority":          anyCount,
			"resourceSelectors": []fields{{"apiVersion": "apps/v1", "kind": "Deployment", "name": probeName}},
			"placement": fields{
				"clusterAffinity": fields{"clusterNames": clusters},
				"replicaScheduling": fields{
					"replicaSchedulingType":     "Divided",
					"replicaDivisionPreference": "Weighted",
					"weightPreference":          fields{"dynamicWeight": "AvailableReplicas"},
				},
			},
		},
	}
	// These values can all be marshalled.
	text, _ := json.Marshal(fields{"apiVersion": "v1", "kind": "List", "items": []fields{deployment, policy}})
	return text
}
