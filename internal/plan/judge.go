package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
)

var (
	// runRules are judged wave by wave, like the user's own. What the whole change at once says of them does not count.
	runRules = []finding.Rule{
		finding.RemovedEverywhere, finding.Unschedulable, finding.Pending, finding.UnreadyCluster, finding.NoRunningPod,
		finding.Latency, finding.RolloutBlocked, finding.MayPreempt, finding.NeedsScaleUp, finding.Retry,
	}
	// interimRules are judged both ways, since a wave can lack something that a later one brings.
	interimRules = []finding.Rule{finding.MissingDependency, finding.NoPolicy, finding.Orphaned}
)

func isAboutRuns(f result.Finding, rules *check.RuleSet) bool {
	return slices.Contains(runRules, finding.Rule(f.Rule)) || rules.Defines(f.Rule)
}

// Check judges a change that is applied in the waves that its Argo CD annotations give.
func Check(ctx context.Context, c *Change, o check.Options) (*result.Check, error) {
	waves := c.syncWaves()
	if len(waves) == 1 {
		verdict := check.Run(ctx, c.AtOnce, o)
		PointToPlan(c.AtOnce, verdict, o.Rules)
		return verdict, nil
	}
	o.Odds = nil // sampled runs apply everything at once
	quick := o
	quick.Quick = true
	verdict := check.Run(ctx, c.AtOnce, quick)
	report := newWaveReport()
	err := c.judgeWaves(ctx, waves, verdict, o, func(_ *stage, _ Wave, rounds []round) { report.add(ctx, rounds) })
	verdict.InWaves = true
	verdict.Prediction = func() *result.Prediction { return report.prediction(c, verdict.Assumptions) }
	return verdict, err
}

// judgeWaves turns the verdict on the whole change at once into that on some waves. It also passes on their rounds.
func (c *Change) judgeWaves(
	ctx context.Context, waves []Wave, verdict *result.Check, o check.Options, visit func(*stage, Wave, []round),
) error {
	findings := slices.DeleteFunc(slices.Clone(verdict.Findings), func(f result.Finding) bool {
		return isAboutRuns(f, o.Rules)
	})
	err := c.follow(ctx, waves, func(s *stage, wave Wave, rounds []round) {
		for _, r := range rounds {
			findings = withNewFindings(findings, inWave(s.number+1, c.judge(ctx, s, wave, r, o)))
		}
		visit(s, wave, rounds)
	})
	verdict.Assumptions = append(verdict.Assumptions, c.assumptions(len(waves))...)
	check.Revise(verdict, findings)
	return err
}

// judge returns the findings of one round that depend on the waves.
func (c *Change) judge(ctx context.Context, s *stage, wave Wave, r round, o check.Options) []result.Finding {
	o.Advisories = func() []result.Finding { return advisoriesOf(r.prediction, o) }
	// The whole change in one wave has to pass as check itself judges it.
	hasRoom := len(wave) < len(c.edits)+len(c.deleted) && r.hasRoom()
	o.Quick = o.Quick || hasRoom && len(o.Rules.Rules) == 0
	findings := c.ofWave(s, wave, check.Run(ctx, r.prediction, o).Findings, o.Rules)
	if hasRoom {
		findings = r.withoutDisproved(findings)
	}
	own := slices.Concat(r.doubts(o.Rules), c.lateDependencies(s, wave))
	return append(findings, check.Conclude(own, 0, nil, o).Findings...)
}

func advisoriesOf(p *predict.Prediction, o check.Options) []result.Finding {
	if o.Base == nil {
		return lint.Advisories(p)
	}
	return lint.NewAdvisories(p, o.Base, o.Touched)
}

// ofWave keeps the findings that depend on the waves, and that are not about a workload whose turn is yet to come.
func (c *Change) ofWave(s *stage, wave Wave, findings []result.Finding, rules *check.RuleSet) []result.Finding {
	excused := c.excused(s, wave)
	return slices.DeleteFunc(findings, func(f result.Finding) bool {
		return excused[f.Object] || !isAboutRuns(f, rules) && !slices.Contains(interimRules, finding.Rule(f.Rule))
	})
}

// excused names the workloads that a wave is not judged by: those that the change deletes, and, if there is no base to
// say what was wrong before, those that only a later wave changes.
func (c *Change) excused(s *stage, wave Wave) map[string]bool {
	excused := map[string]bool{}
	for _, o := range c.deleted {
		excused[o.Head().String()] = true
	}
	if c.base != nil {
		return excused
	}
	all := c.all()
	isLater := func(key manifest.Key) bool { return all[key] && !s.done[key] && !wave[key] }
	for _, w := range c.AtOnce.Fleet.Workloads {
		awaitsPolicy := w.Binding != nil && w.Claim.Policy != nil && isLater(w.Claim.Policy.Key)
		if isLater(w.Key) || awaitsPolicy {
			excused[w.String()] = true
		}
	}
	return excused
}

// lateDependencies reports the workloads of a wave whose pods need something that only a later wave creates.
func (c *Change) lateDependencies(s *stage, wave Wave) (findings []result.Finding) {
	for _, w := range c.AtOnce.Fleet.Workloads {
		if !wave[w.Key] || !w.HasReplicas() {
			continue
		}
		i := slices.IndexFunc(w.References, func(reference manifest.Reference) bool {
			key := reference.In(w.Key.Namespace)
			return c.creates(key) && !s.done[key] && !wave[key] && !reference.ToPull
		})
		if i >= 0 {
			message := fmt.Sprintf("its pods need %s, which a later wave creates, so this one never becomes ready. "+
				"Put that into the same wave or an earlier one", w.References[i].In(w.Key.Namespace))
			findings = append(findings, finding.New(finding.MissingDependency, w.String(), w.Header.Source, message))
		}
	}
	return findings
}

func inWave(number int, findings []result.Finding) []result.Finding {
	for i := range findings {
		findings[i].Message = fmt.Sprintf("wave %d: %s", number, findings[i].Message)
	}
	return findings
}

// findingKey identifies a finding across rounds.
type findingKey struct{ rule, object string }

func keyOf(f result.Finding) findingKey { return findingKey{f.Rule, f.Object} }

// withNewFindings adds the findings of a round that no other has had. One that is shown replaces an undecided one.
func withNewFindings(known, findings []result.Finding) []result.Finding {
	earlier := len(known)
	for _, f := range findings {
		i := slices.IndexFunc(known[:earlier], func(k result.Finding) bool { return keyOf(k) == keyOf(f) })
		switch {
		case i < 0:
			known = append(known, f)
		case known[i].Undecided && !f.Undecided && (f.Blocks || !known[i].Blocks), f.Blocks && !known[i].Blocks:
			known[i] = f
		}
	}
	return known
}

func (c *Change) assumptions(waves int) []string {
	var list []string
	if waves > 1 {
		list = append(list, fmt.Sprintf(
			"Each of the %d waves is applied once the one before has settled and every summary has refreshed", waves))
	}
	if waves > 1 && c.AtOnce.Fleet.HasNodes() {
		list = append(list, "The pods of earlier waves are on the nodes that kube-scheduler's default scores choose")
	}
	return list
}
