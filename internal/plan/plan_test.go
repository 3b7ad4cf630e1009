package plan

import (
	"testing"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

var strict = check.Options{Rules: &check.RuleSet{}, FailOn: result.Error}

func changeOf(t *testing.T, fleet fleetgen.Fleet) *Change {
	t.Helper()
	reader := manifest.NewReader(karmadaconfig.Default())
	set, problems := reader.ReadText(t.Context(), manifest.Path{Name: "in"}, fleet.JSON())
	if problems != nil {
		t.Fatal(problems)
	}
	applied, _ := state.Of(&manifest.Set{}).Apply(set)
	p, err := predict.Predict(t.Context(), applied, predict.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	return Applying(p, &manifest.Set{}, set)
}

func smallBatch(seed uint64, apps int) fleetgen.Batch {
	strategies := []manifest.Strategy{
		manifest.Aggregated, manifest.DynamicWeights, manifest.Aggregated, manifest.StaticWeights,
	}
	return fleetgen.Batch{Seed: seed, Clusters: 2 + int(seed%2), Apps: apps, Full: 80, Strategies: strategies[seed%2:]}
}

// passesEverywhere judges some waves in every state that the earlier ones can leave, and merges none.
func passesEverywhere(t *testing.T, c *Change, s *stage, waves []Wave) bool {
	t.Helper()
	r, err := c.predict(t.Context(), s, s.branches[0], waves[0])
	if err != nil {
		t.Fatal(err)
	}
	if check.Run(t.Context(), r.prediction, strict).Verdict != result.Passed {
		return false
	}
	if len(waves) == 1 {
		return true
	}
	for _, b := range r.branches(t.Context(), s.number+1, nil, 10_000) {
		if !passesEverywhere(t, c, &stage{number: s.number + 1, branches: []*branch{b}}, waves[1:]) {
			return false
		}
	}
	return true
}

// someSplitPasses tries every way to give each app one of so many waves.
func someSplitPasses(t *testing.T, c *Change, waves []Wave, apps []manifest.Object) bool {
	if len(apps) == 0 {
		return passesEverywhere(t, c, c.firstStage(t.Context()), waves)
	}
	deployment, policy := apps[0].Head().Key, apps[1].Head().Key
	for _, wave := range waves {
		wave[deployment], wave[policy] = true, true
		if someSplitPasses(t, c, waves, apps[2:]) {
			return true
		}
		wave[deployment], wave[policy] = false, false
	}
	return false
}

func emptyWaves(count int) (waves []Wave) {
	for range count {
		waves = append(waves, Wave{})
	}
	return waves
}

func TestFindAgreesWithTryingEverySplit(t *testing.T) {
	split := 0
	for seed := range uint64(24) {
		c := changeOf(t, smallBatch(seed, 4).Fleet())
		p, err := Find(t.Context(), c, strict)
		if err != nil {
			t.Fatal(err)
		}
		if p.Check.Verdict != result.Passed {
			if p.hopeless == "" || someSplitPasses(t, c, emptyWaves(4), c.edits) {
				t.Errorf("seed %d: no order was found, and that is unproven or untrue: %q", seed, p.hopeless)
			}
			continue
		}
		if len(p.waves) == 1 {
			continue
		}
		if !passesEverywhere(t, c, c.firstStage(t.Context()), p.waves) {
			t.Errorf("seed %d: the plan fails in some state: %v", seed, p.waves)
		}
		split++
		if !p.fewest || someSplitPasses(t, c, emptyWaves(len(p.waves)-1), c.edits) {
			t.Errorf("seed %d: that %d waves are the fewest is unproven or untrue", seed, len(p.waves))
		}
	}
	if split < 5 {
		t.Errorf("only %d batches needed waves", split)
	}
}

// A branch that stands for others must allow for what each of them has in each cluster.
func TestMergedBranchCoversTheOthers(t *testing.T) {
	for seed := range uint64(12) {
		c := changeOf(t, smallBatch(seed, 4).Fleet())
		s := c.firstStage(t.Context())
		r, err := c.predict(t.Context(), s, s.branches[0], c.all())
		if err != nil {
			t.Fatal(err)
		}
		byBounds := r.branches(t.Context(), 1, nil, 1)[0]
		byMerging := mergeNearest(r.branches(t.Context(), 1, nil, 10_000), 1)[0]
		for _, b := range r.branches(t.Context(), 1, nil, 10_000) {
			for group, a := range b.use {
				for _, merged := range []*branch{byBounds, byMerging} {
					bounds := merged.use.amountOf(group, len(a.carried))
					for i, used := range a.carried {
						if used < bounds.least[i] || used > bounds.most[i] {
							t.Fatalf("seed %d: %v has %v, which is outside %v", seed, group, a.carried, bounds)
						}
					}
				}
			}
		}
	}
}

// Whatever hasRoom proves from one merged branch must hold in each state that the branch stands for.
func TestRoomHoldsInEveryState(t *testing.T) {
	proven, refused := 0, 0
	for seed := range uint64(60) {
		batch := smallBatch(seed, 5)
		batch.Full = 30 + int(seed%6)*10
		batch.Strategies = []manifest.Strategy{manifest.Aggregated, manifest.Aggregated, manifest.DynamicWeights}
		c := changeOf(t, batch.Fleet())
		s := c.firstStage(t.Context())
		const firstApps = 3
		first, err := c.predict(t.Context(), s, s.branches[0], keysOf(c.edits[:2*firstApps]))
		if err != nil {
			t.Fatal(err)
		}
		if check.Run(t.Context(), first.prediction, strict).Verdict != result.Passed {
			continue
		}
		wave := keysOf(c.edits[2*firstApps : len(c.edits)-2*int(seed/30)])
		after := &stage{number: 1}
		merged, err := c.predict(t.Context(), after, first.branches(t.Context(), 1, nil, 1)[0], wave)
		if err != nil {
			t.Fatal(err)
		}
		if !merged.hasRoom() {
			refused++
			continue
		}
		proven++
		if !passesEverywhere(t, c, s, []Wave{keysOf(c.edits[:2*firstApps]), wave}) {
			t.Errorf("seed %d: the second wave has no room in some state", seed)
		}
	}
	if proven < 10 || refused < 3 {
		t.Errorf("room was proven for %d batches, and not for %d", proven, refused)
	}
}
