package control

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	autoscalingv1 "github.com/karmada-io/api/autoscaling/v1alpha1"
	"github.com/robfig/cron/v3"
	"k8s.io/utils/ptr"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// CronSchedule parses a rule's schedule as Karmada's controller does. That knows fewer forms than
// the webhook lets through, and never runs the others. A rule without a zone is taken to be in UTC.
func CronSchedule(rule autoscalingv1.CronFederatedHPARule) (cron.Schedule, error) {
	zone := cmp.Or(ptr.Deref(rule.TimeZone, ""), "UTC")
	return cron.ParseStandard("CRON_TZ=" + zone + " " + rule.Schedule)
}

// cronController runs the rules of CronFederatedHPAs.
func cronController(p *places) controller[cronRule] {
	return controller[cronRule]{
		name:     "Cron",
		guard:    "a CronFederatedHPA rule's time has come",
		arcs:     edits(p.cronRules, p.autoscalers, p.templates, p.bindings, p.queue).reading(p.policies, p.clock),
		subjects: allCronRules,
		due:      cronRuleDue,
		act:      runCronRule,
	}
}

// cronRuleKey names one rule of a CronFederatedHPA.
type cronRuleKey struct{ namespace, owner, rule string }

type cronRule struct {
	key      cronRuleKey
	owner    *manifest.CronAutoscaler
	spec     autoscalingv1.CronFederatedHPARule
	schedule cron.Schedule
}

func allCronRules(v view) []cronRule {
	var rules []cronRule
	for _, owner := range policiesOfType[*manifest.CronAutoscaler](v) {
		for i, spec := range owner.Spec.Rules {
			schedule, err := CronSchedule(spec)
			if err != nil {
				continue
			}
			key := cronRuleKey{owner.Namespace, owner.Name, cmp.Or(spec.Name, strconv.Itoa(i+1))}
			rules = append(rules, cronRule{key: key, owner: owner, spec: spec, schedule: schedule})
		}
	}
	return rules
}

// cronRuleDue has a new rule noted at once, so that its first run is the next one after that.
func cronRuleDue(v view, rule cronRule) (time.Time, bool) {
	last, seen := v.cronRules.get(v, rule.key)
	if !seen {
		return atOnce, true
	}
	next := rule.schedule.Next(last)
	return next, !next.IsZero()
}

func runCronRule(m *mode, rule cronRule) {
	m.cronRules.put(m, rule.key, m.now())
	isNew := !m.cronRules.has(m.view, rule.key)
	if isNew || ptr.Deref(rule.spec.Suspend, false) {
		return
	}
	subject := fmt.Sprintf("the cron rule %s of %s", rule.key.rule, rule.key.owner)
	target := rule.owner.Spec.ScaleTargetRef
	if replicas := rule.spec.TargetReplicas; target.Kind != "FederatedHPA" && replicas != nil {
		m.scale(rule.owner.Target(), *replicas)
		m.describe(manifest.Key{}, "%s scales %s to %d", subject, target.Name, *replicas)
		return
	}
	key := autoscalerKey(rule.owner.Namespace, target.Name)
	memory, _ := m.autoscalers.get(m.view, key)
	memory.minReplicas = ptr.Deref(rule.spec.TargetMinReplicas, memory.minReplicas)
	memory.maxReplicas = ptr.Deref(rule.spec.TargetMaxReplicas, memory.maxReplicas)
	m.autoscalers.put(m, key, memory)
	m.describe(manifest.Key{}, "%s sets the limits of the FederatedHPA %s", subject, target.Name)
}

// CronFirings counts the different times at which a cron rule fires from now until some time, up to a limit.
func (p *Page) CronFirings(until time.Time, limit int) int {
	times := map[int64]bool{}
	for _, rule := range allCronRules(p.view()) {
		next := rule.schedule.Next(p.Now())
		for ; !next.IsZero() && !next.After(until) && len(times) < limit; next = rule.schedule.Next(next) {
			times[next.Unix()] = true
		}
	}
	return len(times)
}
