package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// survival asks that replicas go on serving through any failure of Count domains.
type survival struct {
	Failure  string `json:"failure"`
	Count    int    `json:"count"`
	Replicas int64  `json:"replicas"`
	Share    Share  `json:"share"`
}

func (s *survival) validate(file *manifest.OwnFile, field string) {
	s.Failure = cmp.Or(s.Failure, "cluster")
	s.Count = cmp.Or(s.Count, 1)
	if !slices.Contains(resolve.DomainKinds, s.Failure) {
		file.Reject(field+".failure", "%q is not one of %s", s.Failure, strings.Join(resolve.DomainKinds, ", "))
	}
	asksForNothing := s.Replicas == 0 && s.Share == 0
	if s.Count < 1 || s.Replicas < 0 || asksForNothing {
		file.Reject(field, "needs replicas or a share, and a count of at least 1")
	}
}

// mustSurvive leaves out a Job that is suspended or has finished, and a CronJob: neither has pods to lose.
func (r *userRule) mustSurvive(w *resolve.Workload) bool {
	return r.applies(w) && !w.Works.Usual().Idle
}

// needed returns how many of so many replicas must go on serving.
func (s *survival) needed(total int64) int64 {
	return max(s.Replicas, s.Share.atLeastOf(total))
}

// outage is the worst failure that the rule asks about, with nothing failing over.
func (s *survival) outage(p *predict.Prediction, w *resolve.Workload) predict.Outage {
	return func(pods []int64) int64 { return p.Fleet.WorstFailure(w, s.Failure, s.Count, pods).Left }
}

// condition is the rule where nothing fails over. A breach's size is how many replicas too few are left.
func (s *survival) condition(p *predict.Prediction, w *resolve.Workload) condition {
	kind := breachKind{cause: tooFewSurvivors}
	worstFailure := func(o *policy.Outcome) resolve.Failure {
		return p.Fleet.WorstFailure(w, s.Failure, s.Count, p.Running(w, o))
	}
	return condition{
		violation: func(o *policy.Outcome) violation {
			return violationOf(kind, s.needed(predict.Assigned(w, o))-worstFailure(o).Left)
		},
		describe: func(o *policy.Outcome) string {
			failure := worstFailure(o)
			total := predict.Assigned(w, o)
			return fmt.Sprintf("%d of its %d replicas go on serving if %s fails, and %d must",
				failure.Left, total, describeFailure(failure.Domains), s.needed(total))
		},
		worst: func(*policy.Bounds) violation {
			left := p.LeastLeft(w, s.outage(p, w))
			return violationOf(kind, s.needed(p.MostAssigned(w))-left)
		},
	}
}

func describeFailure(domains []string) string {
	return cmp.Or(strings.Join(domains, " with "), "nothing")
}
