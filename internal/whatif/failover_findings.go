package whatif

import (
	"fmt"
	"time"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/policy/interpret"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif/scenario"
	"github.com/karmadapn/karmadapn/internal/whatif/timeline"
)

// failoverFindings says where a step ends in the middle of a failover.
func failoverFindings(t *timeline.Timeline, step *scenario.Step) []result.Finding {
	findings := unfinishedQueue(t, step)
	p := t.ExpectedRound().Prediction
	repeated := repeatedFailovers(t.ExpectedPage(), step.Duration())
	for _, w := range p.Fleet.Workloads {
		add := func(rule finding.Rule, message string) {
			findings = append(findings, finding.New(rule, w.String(), w.Header.Source, message))
		}
		if cluster := p.Fleet.AwaitsPurgeIn(w); cluster != "" {
			add(finding.NothingMoves, "purgeMode Directly cannot delete its copy in "+cluster+", which is down, "+
				"so Karmada sends nothing to its other clusters until the eviction times out. Gracefully does not wait")
		}
		if repeated[w.Key] {
			add(finding.NotModelled, "application failover keeps evicting it, and the scheduler keeps sending it "+
				"back to a cluster where it is unhealthy; this is one moment of that")
		}
		mayFailOver := w.ApplicationFailover() != nil && p.MayBePending(w)
		if mayFailOver && p.Fleet.Interpreters.HealthCheck(w.Header) == interpret.UsersCheck {
			add(finding.NotModelled, "your own interpreter decides its health, from a status that only the member "+
				"can give. It is taken to be unhealthy while it has pending pods")
		}
	}
	return findings
}

// unfinishedQueue reports evictions that the bindings show, and that Karmada has not got to yet.
func unfinishedQueue(t *timeline.Timeline, step *scenario.Step) []result.Finding {
	lasts := t.ExpectedPage().EvictionQueueLasts()
	if lasts == 0 {
		return nil
	}
	message := fmt.Sprintf("Karmada needs another %s for these evictions, at the pace of --resource-eviction-rate and "+
		"in no fixed order. The placements are those at the end; serving counts only what has moved by now", lasts)
	return []result.Finding{finding.New(finding.NotModelled, step.String(), step.Source(), message)}
}

// repeatedFailovers finds the workloads that application failover has evicted from one cluster more than once,
// within some time before the present.
func repeatedFailovers(page *control.Page, within time.Duration) map[manifest.Key]bool {
	repeated := map[manifest.Key]bool{}
	seen := map[control.Copy]bool{}
	since := page.Now().Add(-within)
	for event := page.History; event != nil && !event.At.Before(since); event = event.Before {
		if event.UnhealthyIn == "" {
			continue
		}
		eviction := control.Copy{Key: event.About, Cluster: event.UnhealthyIn}
		repeated[event.About] = repeated[event.About] || seen[eviction]
		seen[eviction] = true
	}
	return repeated
}
