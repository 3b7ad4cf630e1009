package whatif

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"
	_ "time/tzdata" // a rule's zone must not depend on the machine

	autoscalingv1 "github.com/karmada-io/api/autoscaling/v1alpha1"
	"github.com/robfig/cron/v3"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/result"
)

const (
	autoscalerPeriod = 15 * time.Second
	stabilisation    = 5 * time.Minute
)

// advice is what an autoscaler wanted at some time, and the replicas before it acted.
type advice struct {
	at           time.Time
	wanted, from int32
}

func scaled(namespace string, target autoscalingv2.CrossVersionObjectReference) manifest.Key {
	return manifest.Key{Group: manifest.GroupOf(target.APIVersion), Kind: target.Kind, Namespace: namespace, Name: target.Name}
}

func autoscalerOf(set *manifest.Set, workload manifest.Key) *autoscalingv1.FederatedHPA {
	for _, h := range specsOf[autoscalingv1.FederatedHPA](set, "FederatedHPA") {
		if scaled(h.Namespace, h.Spec.ScaleTargetRef) == workload {
			return h
		}
	}
	return nil
}

func (w *world) replicas(workload manifest.Key) (replicas int32) {
	for _, o := range w.set.Objects {
		if t, ok := o.(*manifest.Template); ok && t.Key == workload && t.Pods != nil {
			return t.Pods.Replicas()
		} else if b, ok := o.(*manifest.Binding); ok && b.Template() == workload {
			replicas = b.Spec.Replicas
		}
	}
	return replicas
}

// goal returns the target of an autoscaler's first metric.
func goal(h *autoscalingv1.FederatedHPA) float64 {
	target := autoscalingv2.MetricTarget{AverageUtilization: new(int32(80))}
	if len(h.Spec.Metrics) > 0 {
		switch m := h.Spec.Metrics[0]; {
		case m.Resource != nil:
			target = m.Resource.Target
		case m.ContainerResource != nil:
			target = m.ContainerResource.Target
		case m.Pods != nil:
			target = m.Pods.Target
		case m.Object != nil:
			target = m.Object.Target
		}
	}
	if value := cmp.Or(target.AverageValue, target.Value); value != nil {
		return max(value.AsApproximateFloat64(), 1e-9)
	}
	return float64(max(1, ptr.Deref(target.AverageUtilization, 80)))
}

// autoscale runs each FederatedHPA once. Without a load it only keeps the count within its limits.
func (w *world) autoscale() {
	for _, h := range specsOf[autoscalingv1.FederatedHPA](w.set, "FederatedHPA") {
		key, name := scaled(h.Namespace, h.Spec.ScaleTargetRef), manifest.Key{Namespace: h.Namespace, Name: h.Name}
		least, most := cmp.Or(w.limits[name][0], ptr.Deref(h.Spec.MinReplicas, 1)), cmp.Or(w.limits[name][1], h.Spec.MaxReplicas)
		current := w.replicas(key)
		next := current
		if demand, loaded := w.demand[key]; loaded && current >= least && current <= most {
			wanted := current
			if ratio := demand / float64(current) / goal(h); math.Abs(ratio-1) > 0.1+1e-9 {
				wanted = int32(max(float64(least), min(math.Ceil(ratio*float64(current)-1e-9), float64(most))))
			}
			if next = w.pace(h, key, current, wanted); next != wanted {
				w.due(w.now.Add(autoscalerPeriod))
			}
		}
		if next = max(least, min(next, most)); current > 0 && next != current {
			w.scale(map[manifest.Key]bool{key: true}, next)
			w.stirred = true
			w.due(w.now.Add(autoscalerPeriod))
		}
	}
}

// pace applies the stabilisation windows and the limits on how fast the count may change.
func (w *world) pace(h *autoscalingv1.FederatedHPA, key manifest.Key, current, wanted int32) int32 {
	past := w.advice[key]
	if past == nil {
		past = []advice{{w.now, current, current}}
	} else if w.now.Sub(past[len(past)-1].at) < autoscalerPeriod {
		return current
	} else if last := past[len(past)-1]; w.now.Sub(last.at) > autoscalerPeriod { // it has wanted the same all along
		past = append(slices.Clip(past), advice{w.now.Add(-autoscalerPeriod), last.wanted, current})
	}
	past = append(slices.DeleteFunc(slices.Clone(past), func(a advice) bool { return w.now.Sub(a.at) > time.Hour }), advice{w.now, wanted, current})
	w.advice[key] = past
	behaviour := cmp.Or(h.Spec.Behavior, &autoscalingv2.HorizontalPodAutoscalerBehavior{})
	rules, window, sign := cmp.Or(behaviour.ScaleUp, &autoscalingv2.HPAScalingRules{}), time.Duration(0), int32(1)
	if wanted < current {
		rules, window, sign = cmp.Or(behaviour.ScaleDown, &autoscalingv2.HPAScalingRules{}), stabilisation, -1
	}
	if rules.StabilizationWindowSeconds != nil {
		window = time.Duration(*rules.StabilizationWindowSeconds) * time.Second
	}
	step := sign * (wanted - current)
	for _, a := range past {
		if w.now.Sub(a.at) < window {
			step = min(step, sign*(a.wanted-current))
		}
	}
	return current + sign*max(0, min(step, w.allowedStep(h, rules, past, current, sign)))
}

func (w *world) allowedStep(h *autoscalingv1.FederatedHPA, rules *autoscalingv2.HPAScalingRules, past []advice, current, sign int32) int32 {
	var steps []int32
	for _, p := range rules.Policies {
		base := past[slices.IndexFunc(past, func(a advice) bool { return w.now.Sub(a.at) < time.Duration(max(1, p.PeriodSeconds))*time.Second })].from
		change := p.Value
		if p.Type == autoscalingv2.PercentScalingPolicy {
			change = int32(math.Ceil(float64(base) * float64(p.Value) / 100))
		}
		steps = append(steps, change-sign*(current-base))
	}
	switch choice := ptr.Deref(rules.SelectPolicy, ""); {
	case choice == autoscalingv2.DisabledPolicySelect:
		return 0
	case steps != nil && choice == autoscalingv2.MinChangePolicySelect:
		return slices.Min(steps)
	case steps != nil:
		return slices.Max(steps)
	case sign < 0:
		return current
	case h.Spec.Behavior == nil:
		return max(2*current, 4) - current
	}
	return max(current, 4)
}

// fireCron fires the CronFederatedHPA rules whose time it is. A rule without a zone is taken to be in UTC.
func (w *world) fireCron() {
	for _, c := range specsOf[autoscalingv1.CronFederatedHPA](w.set, "CronFederatedHPA") {
		for _, rule := range c.Spec.Rules {
			schedule, err := cron.ParseStandard("CRON_TZ=" + cmp.Or(ptr.Deref(rule.TimeZone, ""), "UTC") + " " + rule.Schedule)
			if err != nil || ptr.Deref(rule.Suspend, false) { // Karmada's webhook refuses a schedule that does not parse
				continue
			}
			if next := schedule.Next(w.checked); !next.IsZero() && w.due(next) {
				w.due(schedule.Next(w.now))
				name := manifest.Key{Namespace: c.Namespace, Name: c.Spec.ScaleTargetRef.Name}
				if w.stirred = true; c.Spec.ScaleTargetRef.Kind == "FederatedHPA" {
					w.limits[name] = [2]int32{ptr.Deref(rule.TargetMinReplicas, w.limits[name][0]), ptr.Deref(rule.TargetMaxReplicas, w.limits[name][1])}
				} else if rule.TargetReplicas != nil {
					w.scale(map[manifest.Key]bool{scaled(c.Namespace, c.Spec.ScaleTargetRef): true}, *rule.TargetReplicas)
				}
			}
		}
	}
	w.checked = w.now
}

// AtMaximum warns of each workload that cannot run at its FederatedHPA's maxReplicas, with all of them there together.
func AtMaximum(ctx context.Context, a *model.Analysis) (findings []result.Finding, err error) {
	autoscalers := specsOf[autoscalingv1.FederatedHPA](a.Set, "FederatedHPA")
	if autoscalers == nil {
		return nil, nil
	}
	w, peaks := &world{set: a.After(ctx, nil)}, map[manifest.Key]int32{}
	for _, h := range autoscalers {
		key := scaled(h.Namespace, h.Spec.ScaleTargetRef)
		peaks[key] = h.Spec.MaxReplicas
		w.scale(map[manifest.Key]bool{key: true}, h.Spec.MaxReplicas)
	}
	peak, err := analyse(ctx, w.set, a.Options)
	for i := 0; err == nil && i < len(peak.Workloads); i++ {
		workload := peak.Workloads[i]
		if replicas, scales := peaks[workload.Key]; scales {
			if trouble := troubleOf(peak.Result(workload)); trouble != "" {
				findings = append(findings, check.New(check.AutoscalerMaximum, workload.String(), workload.Source,
					fmt.Sprintf("at its FederatedHPA's maxReplicas of %d, with the other autoscaled workloads at theirs, %s", replicas, trouble)))
			}
		}
	}
	return findings, err
}

func troubleOf(r result.Workload) string {
	for _, c := range r.Clusters {
		if c.Pending > 0 {
			return fmt.Sprintf("%d of its pods stay pending in %s: %s", c.Pending, c.Name, c.WhyPending)
		}
	}
	switch {
	case r.Status != "Scheduled" && r.Status != "NoPolicy" && r.Status != "Suspended":
		return fmt.Sprintf("Karmada refuses it (%s): %s", r.Status, r.Message)
	case r.Exact && r.Statuses != nil || slices.ContainsFunc(r.Clusters, func(c result.Cell) bool { return c.MaxPending > 0 }):
		return "it may lack room, depending on the order"
	}
	return ""
}
