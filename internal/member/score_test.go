package member_test

import (
	"testing"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
)

func TestScheduleByScore(t *testing.T) {
	nodes := []*manifest.Node{node("a", "east", 4), node("b", "east", 4), node("c", "west", 8)}
	web := func(rule string) member.Pod { return pod(t, "web", requests("cpu: 1"), rule) }
	tests := []struct {
		name  string
		pod   member.Pod
		count int64
		want  []int64
	}{
		{"the least allocated node", web(""), 1, []int64{0, 0, 1}},
		{"a tie goes by free pod slots, then by name", web(""), 2, []int64{1, 0, 1}},
		{"in proportion to size", web(""), 8, []int64{2, 2, 4}},
		{"more than fit", web(""), 99, []int64{4, 4, 8}},
		{"one eligible node", web("nodeSelector: {host: b}"), 3, []int64{0, 3, 0}},
		{"one to a host", web(affinity("podAntiAffinity", "web", "host")), 5, []int64{1, 1, 1}},
		{"one to a zone", web(affinity("podAntiAffinity", "web", "zone")), 5, []int64{1, 0, 1}},
		{"all after the first", web(affinity("podAffinity", "web", "zone")), 10, []int64{0, 0, 8}},
		{"spread until the small nodes are full", web(spread("web", "host", 1, "")), 99, []int64{4, 4, 5}},
		{"spread over too few domains", web(spread("web", "zone", 2, "minDomains: 3")), 99, []int64{1, 1, 2}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(nodes, nil, test.pod)
			expect(t, f.cluster.ScheduleByScore(f.classes[0], test.count, f.nodes, budget.Default()), test.want)
		})
	}
}

func TestScheduleSpread(t *testing.T) {
	nodes := []*manifest.Node{node("a", "", 4), node("b", "", 4), node("c", "", 16)}
	f := newFixture(nodes, nil, pod(t, "web", requests("cpu: 1")))
	expect(t, f.cluster.ScheduleByScore(f.classes[0], 3, f.nodes, budget.Default()), []int64{0, 0, 3})
	expect(t, f.cluster.ScheduleSpread(f.classes[0], 3, f.nodes, budget.Default()), []int64{1, 1, 1})
	expect(t, f.cluster.ScheduleSpread(f.classes[0], 99, f.nodes, budget.Default()), []int64{4, 4, 16})
}

func TestASmallBudgetPlacesSeveralPodsAtATime(t *testing.T) {
	f := newFixture([]*manifest.Node{node("a", "", 8), node("b", "", 8)}, nil, pod(t, "web", requests("cpu: 1")))
	b := budget.Default()
	expect(t, f.cluster.ScheduleByScore(f.classes[0], 6, f.nodes, b), []int64{3, 3})
	b.ScoredPodsPerNode = 1
	expect(t, f.cluster.ScheduleByScore(f.classes[0], 6, f.nodes, b), []int64{4, 2})
}
