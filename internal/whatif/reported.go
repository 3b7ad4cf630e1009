package whatif

import (
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif/scenario"
)

// unexplainedTroubles reports the copies that Karmada says are broken, and whose pods all run in the prediction of the
// start. The cause, such as a crash, is not in the input, so an outage would count on pods that may not serve.
// It passes over those that one of the steps breaks.
func unexplainedTroubles(input *manifest.Set, start *predict.Prediction, steps []*scenario.Step) []result.Finding {
	var findings []result.Finding
	for _, b := range manifest.All[*manifest.Binding](input) {
		for _, trouble := range predict.Troubles(b, nil) {
			w := start.Fleet.Workload(b.Template())
			if w == nil {
				continue
			}
			trouble.Clusters = slices.DeleteFunc(trouble.Clusters, func(name string) bool {
				return !servesInFull(start, w, start.Fleet.Cluster(name)) || breaksCopy(steps, w, name)
			})
			if len(trouble.Clusters) == 0 {
				continue
			}
			message := fmt.Sprintf("Karmada reports that it is %s. The input does not show why, so its pods there "+
				"count as serving. A scenario that starts with an unhealthy step leaves them out", trouble)
			findings = append(findings, finding.New(finding.NotModelled, w.String(), b.Source, message))
		}
	}
	return findings
}

// servesInFull reports whether the expected run has a workload's pods in a cluster, and all of them running.
func servesInFull(p *predict.Prediction, w *resolve.Workload, c *resolve.Cluster) bool {
	if c == nil || c.View.Missing || !c.Ready() {
		return false
	}
	replicas, _ := p.Expected(w).Share(c.ID)
	work := w.Works.For(c.ID)
	return replicas > 0 && !work.Idle && !work.NotStarted && p.Pending(w, c.ID) == 0
}

func breaksCopy(steps []*scenario.Step, w *resolve.Workload, cluster string) bool {
	return slices.ContainsFunc(steps, func(s *scenario.Step) bool {
		return s.Unhealthy != nil && s.Unhealthy.Cluster == cluster && s.Unhealthy.Workload.Matches(w.Header)
	})
}
