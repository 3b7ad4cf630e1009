package lint

import (
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model/control"
)

// ineffectiveControllers reports taint policies and cron rules that Karmada accepts and never acts on.
func (l *linter) ineffectiveControllers() {
	if !l.fleet.Config.Karmada.On(karmadaconfig.Failover) {
		for _, taints := range manifest.All[*manifest.TaintPolicy](l.fleet.State.Set) {
			l.addAbout(about(gateOff), finding.IneffectiveField, taints, taints.Source,
				"it does nothing without the feature gate %s", karmadaconfig.Failover)
		}
	}
	for _, autoscaler := range manifest.All[*manifest.CronAutoscaler](l.fleet.State.Set) {
		for _, rule := range autoscaler.Spec.Rules {
			_, err := control.CronSchedule(rule)
			if err == nil {
				continue
			}
			s := about(invalidCronSchedule, rule.Name, rule.Schedule)
			l.addAbout(s, finding.IneffectiveField, autoscaler, autoscaler.FieldSource("rules"),
				"the rule %s never runs: Karmada accepts the schedule %q, and its controller cannot parse it: %v",
				rule.Name, rule.Schedule, err)
		}
	}
}
