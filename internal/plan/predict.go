package plan

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Predict returns the prediction for a change that is applied in the waves that its Argo CD annotations give. whole is
// the prediction for applying it at once.
func Predict(ctx context.Context, c *Change, whole *result.Prediction) (*result.Prediction, error) {
	waves := c.syncWaves()
	if len(waves) == 1 {
		return whole, nil
	}
	rules := &check.RuleSet{}
	findings := slices.DeleteFunc(whole.Findings, func(f result.Finding) bool { return isAboutRuns(f, rules) })
	report := newWaveReport()
	err := c.follow(ctx, waves, func(s *stage, wave Wave, rounds []round) {
		report.add(ctx, rounds)
		for _, r := range rounds {
			advisories := c.ofWave(s, wave, lint.Advisories(r.prediction), rules)
			ofRound := slices.Concat(advisories, r.doubts(rules), c.lateDependencies(s, wave))
			findings = withNewFindings(findings, inWave(s.number+1, ofRound))
		}
	})
	if err != nil {
		return nil, err
	}
	prediction := report.prediction(c, append(whole.Assumptions, c.assumptions(len(waves))...))
	prediction.Findings = append(prediction.Findings, findings...)
	return prediction, nil
}

// waveReport gathers one prediction from the rounds of all waves.
type waveReport struct {
	workloads map[manifest.Key]result.Workload
	// first and last are the clusters in the expected run of the first wave, and of the last so far.
	first, last []result.ClusterUse
}

func newWaveReport() *waveReport { return &waveReport{workloads: map[manifest.Key]result.Workload{}} }

// add takes in a wave. A workload is described by the last wave that schedules it or changes its pods.
func (report *waveReport) add(ctx context.Context, rounds []round) {
	ofWave := map[manifest.Key]result.Workload{}
	active := map[manifest.Key]bool{}
	for _, r := range rounds {
		p, hasRoom := r.prediction, r.hasRoom()
		for i, described := range p.Report(ctx).Workloads {
			w := p.Fleet.Workloads[i]
			active[w.Key] = active[w.Key] || isActive(p, w)
			if hasRoom && isActive(p, w) && hasPods(w) {
				described = withRoom(described)
			}
			if others, found := ofWave[w.Key]; found {
				described = join(others, described)
			}
			ofWave[w.Key] = described
		}
	}
	for key, described := range ofWave {
		earlier, known := report.workloads[key]
		if known && !active[key] {
			described = withPendingOf(earlier, described)
		}
		report.workloads[key] = described
	}
	report.last = rounds[0].prediction.ClusterUse()
	if report.first == nil {
		report.first = report.last
	}
}

func (report *waveReport) prediction(c *Change, assumptions []string) *result.Prediction {
	prediction := &result.Prediction{
		SchemaVersion: result.SchemaVersion,
		Assumptions:   assumptions,
		Clusters:      report.last,
		Findings:      []result.Finding{},
	}
	for _, w := range c.AtOnce.Fleet.Workloads {
		prediction.Workloads = append(prediction.Workloads, report.workloads[w.Key])
	}
	for _, cluster := range prediction.Clusters {
		for i := range cluster.Resources {
			cluster.Resources[i].Before = report.usedAtFirst(cluster.Name, cluster.Resources[i].Name)
		}
	}
	return prediction
}

func (report *waveReport) usedAtFirst(cluster, resource string) int64 {
	for _, c := range report.first {
		for _, r := range c.Resources {
			if c.Name == cluster && r.Name == resource {
				return r.Before
			}
		}
	}
	return 0
}

// withRoom describes a workload that is proven to be scheduled and to run.
func withRoom(w result.Workload) result.Workload {
	w.Statuses = nil
	w.ElsewhereMaxPending = 0
	for i := range w.Clusters {
		w.Clusters[i].MaxPending = 0
	}
	return w
}

// withPendingOf lets a later wave add to a workload's pending pods, as it can by preempting them.
func withPendingOf(earlier, later result.Workload) result.Workload {
	for i := range earlier.Clusters {
		in := &earlier.Clusters[i]
		now := placementIn(later, in.Name)
		in.MaxPending = max(in.MaxPending, now.MaxPending)
		if now.Pending > in.Pending {
			in.Pending, in.WhyPending = now.Pending, now.WhyPending
		}
	}
	return earlier
}

// join describes a workload in the branches of both a and b. The expected run is that of a.
func join(a, b result.Workload) result.Workload {
	joined := a
	joined.Clusters = joinClusters(a, b)
	joined.ElsewhereMax = max(a.ElsewhereMax, b.ElsewhereMax)
	joined.ElsewhereMaxPending = max(a.ElsewhereMaxPending, b.ElsewhereMaxPending)
	joined.RemovedFrom = slices.DeleteFunc(slices.Clone(a.RemovedFrom), func(s result.Share) bool {
		return placementIn(b, s.Cluster).Max > 0
	})
	if statuses := union([]string{a.Status, b.Status}, a.Statuses, b.Statuses); len(statuses) > 1 {
		joined.Statuses = statuses
	}
	joined.Varies = union(a.Varies, b.Varies)
	if !a.Exact || !b.Exact || a.OutcomeCount+b.OutcomeCount > 0 {
		joined.Exact, joined.Method, joined.Outcomes, joined.OutcomeCount = false, "bounded", nil, 0
		return joined
	}
	for _, o := range b.Outcomes {
		same := func(known result.Outcome) bool {
			return known.Status == o.Status && slices.Equal(known.Clusters, o.Clusters)
		}
		if !slices.ContainsFunc(joined.Outcomes, same) {
			joined.Outcomes = append(joined.Outcomes, o)
			joined.Varies = union(joined.Varies, []string{string(predict.EarlierSteps)})
		}
	}
	return joined
}

func joinClusters(a, b result.Workload) []result.ClusterPlacement {
	var names []string
	for _, in := range slices.Concat(a.Clusters, b.Clusters) {
		names = append(names, in.Name)
	}
	joined := []result.ClusterPlacement{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		in, other := placementIn(a, name), placementIn(b, name)
		in.Min = min(in.Min, other.Min)
		in.Max = max(in.Max, other.Max)
		in.MaxPending = max(in.MaxPending, other.MaxPending)
		joined = append(joined, in)
	}
	return joined
}

func placementIn(w result.Workload, cluster string) result.ClusterPlacement {
	for _, in := range w.Clusters {
		if in.Name == cluster {
			return in
		}
	}
	return result.ClusterPlacement{Name: cluster, Max: w.ElsewhereMax, MaxPending: w.ElsewhereMaxPending}
}

// union returns the distinct items of some lists, in their order.
func union(lists ...[]string) (items []string) {
	for _, item := range slices.Concat(lists...) {
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}
