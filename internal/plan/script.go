package plan

import (
	"slices"
	"strings"
	"time"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/render"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// ScriptOptions says how to write the steps of a plan.
type ScriptOptions struct {
	// Refresh is how often Karmada refreshes a cluster's summary.
	Refresh time.Duration
	// ShowSecrets puts Secrets into the script. Otherwise it reads them from their files when it runs.
	ShowSecrets bool
}

// Script returns the steps that apply the plan with kubectl.
func (p *Plan) Script(o ScriptOptions) (*result.Script, error) {
	c := p.change
	script := &result.Script{RefreshSeconds: wholeSeconds(o.Refresh), SummarySeconds: 2 * p.delaySeconds(o.Refresh)}
	writer := &manifestWriter{readings: c.readings}
	if !o.ShowSecrets {
		writer.secrets = render.SecretsIn(c.AtOnce.Fleet.State.Set)
	}
	for i, wave := range p.waves {
		objects := wave.pick(c.edits)
		if i == 0 {
			objects = append(c.editedClusters(), objects...)
		}
		batches, err := writer.batches(objects)
		if err != nil {
			return nil, err
		}
		first, last := c.deletedIn(wave)
		steps := result.ScriptWave{DeleteFirst: targetsOf(first), Batches: batches, DeleteLast: targetsOf(last)}
		p.addWaits(&steps, i)
		script.Waves = append(script.Waves, steps)
	}
	return script, nil
}

// editedClusters returns the applied Clusters that change a stored one. Any other only describes the fleet.
func (c *Change) editedClusters() (edited []manifest.Object) {
	for _, cluster := range manifest.All[*manifest.Cluster](c.applied) {
		if !c.creates(cluster.Key) && c.alters(cluster.Key) {
			edited = append(edited, cluster)
		}
	}
	return edited
}

func (p *Plan) addWaits(steps *result.ScriptWave, index int) {
	prediction := p.expected[index]
	for _, w := range prediction.Fleet.Workloads {
		for _, c := range p.podChanges(index, w) {
			steps.PodGrowth += c.Add - c.Remove
		}
		isApplied := p.waves[index][w.Key] && w.Edited()
		switch {
		case p.deletes(index, w.Key):
			steps.Gone = append(steps.Gone, bindingOf(w))
		case prediction.Expected(w).Status != policy.Scheduled || w.Claim.Policy == nil:
		case isApplied || isActive(prediction, w) && isTouched(prediction, w):
			steps.Waits = append(steps.Waits, waitFor(prediction, w))
		}
	}
}

// waitFor says what shows that a workload has settled.
func waitFor(p *predict.Prediction, w *resolve.Workload) result.Wait {
	wait := result.Wait{Template: targetOf(w.Header), Binding: bindingOf(w), Until: result.UntilApplied}
	if w.Binding != nil && w.Unit != nil && w.Hold == "" && !w.AwaitsActivation() {
		wait.Policy = new(targetOf(&w.Claim.Policy.Header))
	}
	if w.Template == nil || w.Template.Pods == nil || !getsReady(p, w) {
		return wait
	}
	switch w.Header.GroupKind().String() {
	case "Deployment.apps", "StatefulSet.apps":
		wait.Until = result.UntilRolledOut
		if w.Works.FollowShares() {
			wait.Until = result.UntilCounted
		}
	case "DaemonSet.apps":
		wait.Until = result.UntilRolledOut
	case "ReplicaSet.apps", "Pod":
		wait.Until = result.UntilHealthy
	}
	return wait
}

// getsReady is false of a workload that Karmada may never report healthy, though the check passes.
func getsReady(p *predict.Prediction, w *resolve.Workload) bool {
	update := w.Template.Pods.Update
	keepsOldPods := w.Binding != nil && (update.Keeps || update.Partition > 0)
	return !keepsOldPods && !slices.ContainsFunc(w.FeasibleClusters, func(id policy.ClusterID) bool {
		work := w.Works.For(id)
		return work.Withheld != "" || work.NotStarted || p.Pending(w, id) > 0
	})
}

// bindingOf names a workload's binding as Karmada's GenerateBindingName does.
func bindingOf(w *resolve.Workload) result.Target {
	name := strings.ToLower(strings.ReplaceAll(w.Key.Name, ":", ".") + "-" + w.Key.Kind)
	kind := "ResourceBinding"
	if w.Key.Namespace == "" {
		kind = "ClusterResourceBinding"
	}
	return result.Target{Ref: result.Ref{Kind: kind, Namespace: w.Key.Namespace, Name: name}, Group: manifest.WorkGroup}
}

func targetOf(h *manifest.Header) result.Target {
	return result.Target{Ref: predict.RefOf(h.Key), Group: h.Group}
}

func targetsOf(objects []manifest.Object) (targets []result.Target) {
	for _, o := range objects {
		targets = append(targets, targetOf(o.Head()))
	}
	return targets
}
