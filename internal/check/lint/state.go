package lint

import (
	"time"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
)

// oldState is the age at which a snapshot gets a note.
const oldState = 24 * time.Hour

// AboutState returns the doubts about a snapshot, which a base does not excuse. maxAge is 0 for no limit.
func AboutState(p *predict.Prediction, maxAge time.Duration) []result.Finding {
	l := newLinter(p)
	snapshots := manifest.All[*manifest.Snapshot](p.Fleet.State.Set)
	for _, snapshot := range snapshots {
		l.unlistedKinds(snapshot)
		l.age(snapshot, maxAge)
		l.gaps(snapshot)
	}
	l.unexpectedState()
	interpreters := l.editedInterpreters()
	for _, w := range p.Fleet.Workloads {
		if len(snapshots) > 0 {
			l.trimmedOverrides(w)
			l.trimmedWorkload(w, interpreters)
		}
		if p.Fleet.RunningCountUnknown(w) {
			l.add(finding.MissingState, w, w.Header.Source,
				"the state does not say how many pods its copies have now, so the room that it needs is not known. "+
					"Take a new snapshot, or compare with --base")
		}
	}
	return findingsOf(l.advisories)
}

// age reports an old snapshot. The message leaves out the age itself, so that the same input gives the same bytes.
func (l *linter) age(snapshot *manifest.Snapshot, maxAge time.Duration) {
	age := time.Since(snapshot.Spec.Taken)
	taken := snapshot.Spec.Taken.Format(time.RFC3339)
	switch {
	case maxAge > 0 && age > maxAge:
		l.add(finding.StaleState, snapshot, snapshot.Source,
			"it was taken at %s, and is older than --max-state-age (%s); take a new one", taken, maxAge)
	case age > oldState:
		f := l.add(finding.StaleState, snapshot, snapshot.Source,
			"it was taken at %s, and is more than a day old", taken)
		f.Severity = result.Note
	}
}

// gaps reports what a snapshot says that it could not read.
func (l *linter) gaps(snapshot *manifest.Snapshot) {
	for _, gap := range snapshot.Spec.Missing {
		if gap.Member == "" || MayGetPods(l.prediction, gap.Member) {
			l.add(finding.MissingState, snapshot, snapshot.Source, "%v. The prediction may depend on them", gap)
			continue
		}
		f := l.add(finding.MissingState, snapshot, snapshot.Source, "%v. No new pod can go there", gap)
		f.Severity = result.Note
	}
}

// MayGetPods reports whether a member cluster can get new pods, or has its estimator asked. If not, what the input
// lacks about it changes no answer.
func MayGetPods(p *predict.Prediction, member string) bool {
	cluster, known := p.Fleet.Scheduler.Find(member)
	if !known {
		return false
	}
	for _, w := range p.Fleet.Workloads {
		if _, feasible := w.Slot(cluster); !feasible {
			continue
		}
		estimatorAsked := w.ReadsCapacity() && p.Options.Karmada.SchedulerEstimator
		if estimatorAsked || p.MaxAdded(w, cluster) > 0 {
			return true
		}
	}
	return false
}
