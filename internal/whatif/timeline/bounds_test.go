package timeline

import (
	"reflect"
	"testing"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/result"
)

type slot struct {
	cluster    string
	replicas   policy.ReplicaRange
	maxPending int64
}

func between(fewest, most int32) policy.ReplicaRange {
	return policy.ReplicaRange{Min: fewest, Max: most}
}

// testBounds returns bounds that are not exact. The last slot is for the clusters that are not named.
func testBounds(status policy.Status, minServing int64, slots ...slot) workloadBounds {
	b := workloadBounds{expectedStatus: status, minServing: minServing}
	b.binding.Statuses.Add(status)
	for _, s := range slots {
		if s.cluster != "" {
			b.clusters = append(b.clusters, s.cluster)
		}
		b.addSlot(s.replicas, s.maxPending)
	}
	return b
}

func TestJoin(t *testing.T) {
	nowhereElse := slot{}
	inA := testBounds(policy.Scheduled, 2, slot{"a", between(2, 2), 0}, nowhereElse)
	expectedInA := result.ClusterPlacement{Name: "a", Replicas: 2}

	tests := map[string]struct {
		other workloadBounds
		want  result.WorkloadStatus
	}{
		"equal branches": {
			other: inA,
			want: result.WorkloadStatus{MinServing: 2, Workload: result.Workload{
				Clusters: []result.ClusterPlacement{{Name: "a", Replicas: 2, Min: 2, Max: 2}},
			}},
		},
		"another cluster": {
			other: testBounds(policy.Scheduled, 1, slot{"b", between(2, 2), 1}, nowhereElse),
			want: result.WorkloadStatus{MinServing: 1, Workload: result.Workload{
				Clusters: []result.ClusterPlacement{
					{Name: "a", Replicas: 2, Max: 2},
					{Name: "b", Max: 2, MaxPending: 1},
				},
				Varies: []string{"earlier steps"},
			}},
		},
		"a refusal, or any cluster": {
			other: testBounds(policy.Unschedulable, 0, slot{"", between(0, 5), 3}),
			want: result.WorkloadStatus{Workload: result.Workload{
				Clusters:            []result.ClusterPlacement{{Name: "a", Replicas: 2, Max: 5, MaxPending: 3}},
				ElsewhereMax:        5,
				ElsewhereMaxPending: 3,
				Statuses:            []string{"Scheduled", "Unschedulable"},
				Varies:              []string{"earlier steps"},
			}},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			var got result.WorkloadStatus
			got.Clusters = []result.ClusterPlacement{expectedInA}
			joined := join(inA, test.other)
			joined.writeTo(&got)
			if !reflect.DeepEqual(got, test.want) {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
			if replicas := inA.binding.Ranges[inA.slotOf("a")]; replicas != between(2, 2) {
				t.Errorf("join changed its argument to %v, which other branches share", replicas)
			}
		})
	}
}
