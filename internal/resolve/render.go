package resolve

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	workv1 "github.com/karmada-io/api/work/v1alpha2"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/interpret"
	"github.com/karmadapn/karmadapn/internal/policy/override"
)

// renderedTemplate is what one cluster gets of a template, whatever its share.
type renderedTemplate struct {
	// pods is nil if it has none that are known.
	pods *manifest.Pods
	// followsShare is true if the share decides the replicas.
	followsShare bool
	broken       *override.Failure
}

// renderedTemplates is one rendered template, and the clusters whose overrides give another.
type renderedTemplates struct {
	usual   renderedTemplate
	special map[policy.ClusterID]*renderedTemplate
	// err is set if the interpreter cannot write a share into the template.
	err error
}

// distinctPods lists each kind of pod among some rendered templates, which may be nil.
func (r *renderedTemplates) distinctPods() []*manifest.Pods {
	if r == nil || r.usual.pods == nil {
		return nil
	}
	list := []*manifest.Pods{r.usual.pods}
	for _, cluster := range slices.Sorted(maps.Keys(r.special)) {
		if pods := r.special[cluster].pods; pods != nil && !slices.Contains(list, pods) {
			list = append(list, pods)
		}
	}
	return list
}

// anyShare is a count that nobody writes. If it survives the overrides, any share would.
const anyShare = 1_299_709

// Revised returns a template with a share written in, as Karmada hands it to the overrides.
// revised is false for a kind that every cluster gets whole.
func (f *Fleet) Revised(
	ctx context.Context, w *Workload, t *manifest.Template, share int32,
) (content manifest.Fields, revised bool, err error) {
	content = t.AsStored()
	if w.CopiedWhole() {
		return content, false, nil
	}
	content, revised, err = f.Interpreters.For(&t.Header).Revise(ctx, content, share)
	if revised {
		return content, true, err
	}
	return f.withShare(w, t, content, share), f.takesShare(w, t), nil
}

// takesShare reports whether Karmada writes a share into a template without the help of an interpreter.
func (f *Fleet) takesShare(w *Workload, t *manifest.Template) bool {
	if w.CopiedWhole() {
		return false
	}
	return f.hasNativeReplicas(t) && t.Kind != "Pod" || t.Pods != nil && w.dividedByBinding()
}

// withShare writes a share into a template's content if it takes one, and returns that content.
func (f *Fleet) withShare(w *Workload, t *manifest.Template, content manifest.Fields, share int32) manifest.Fields {
	if f.takesShare(w, t) {
		manifest.Dig(content, "spec")[t.CountField()] = float64(share)
	}
	return content
}

// render works out what each feasible cluster gets of a template, or of the binding if t is nil.
func (f *Fleet) render(
	ctx context.Context, w *Workload, t *manifest.Template, overrides *override.Set,
) renderedTemplates {
	if t == nil {
		return renderedTemplates{usual: f.renderBinding(w)}
	}
	usual := renderedTemplate{pods: ownPods(t), followsShare: f.hasNativeReplicas(t) || w.dividedByBinding()}
	hasOwnPods := usual.pods != nil
	interpreted := f.Interpreters.For(&t.Header).Reads()
	if !interpreted && !hasOwnPods {
		usual = f.renderBinding(w)
	}
	chain := overrides.For(&t.Header)
	if chain == nil && !interpreted {
		return renderedTemplates{usual: usual}
	}

	r, err := f.newRenderer(ctx, w, t)
	if err != nil {
		return renderedTemplates{err: fmt.Errorf("its interpreter cannot write a share into it: %w", err)}
	}
	if interpreted && !hasOwnPods {
		usual, _ = r.read(ctx, r.content(), false) // the detector has reported any failure
	} else if t.Pods != nil && t.Pods.Custom {
		usual.followsShare = r.revised
	}
	return renderedTemplates{usual: usual, special: r.overrideAll(ctx, chain, w.FeasibleClusters)}
}

// renderPrevious returns what the targets were last sent, or nil if that is what they get now.
func (f *Fleet) renderPrevious(ctx context.Context, w *Workload) *renderedTemplates {
	if len(w.Spec.Targets) == 0 {
		return nil
	}
	t := w.storedTemplate()
	if t == nil && w.Header.Stored && f.StoredOverrides != f.Overrides {
		t = w.Template
	}
	if t != nil {
		return new(f.render(ctx, w, t, f.StoredOverrides))
	}
	if w.Header.Stored || !w.Request.Changes {
		return nil
	}
	// The binding's request is Karmada's reading of the last template.
	return &renderedTemplates{usual: f.renderBinding(w)}
}

// ownPods returns the pods that can be read off a template without an interpreter, or nil.
func ownPods(t *manifest.Template) *manifest.Pods {
	if t.CronPods == nil || t.CronPods.Spec.Affinity == nil {
		return cmp.Or(t.Pods, t.CronPods)
	}
	// A CronJob's pods are only tried on empty nodes, where the pods that they want to be near are absent.
	pods := *t.CronPods
	pods.Spec.Affinity = pods.Spec.Affinity.DeepCopy()
	pods.Spec.Affinity.PodAffinity = nil
	return &pods
}

// interpretedPods says which pods an interpreter has found. Pods of several sizes are all taken to be of the mean size.
func (f *Fleet) interpretedPods(r *interpret.Reading) *manifest.Pods {
	if len(r.Components) > 0 {
		mean, count := f.Scheduler.NewComponentSet(r.Components).Mean()
		requirements := &workv1.ReplicaRequirements{ResourceRequest: f.Space.List(mean)}
		return &manifest.Pods{Count: &count, Spec: interpret.PodFor(requirements)}
	}
	if !r.Counted {
		return nil
	}
	return &manifest.Pods{Count: &r.Replicas, Spec: interpret.PodFor(r.Requirements)}
}

// renderBinding returns the pods that a workload's binding tells of.
func (f *Fleet) renderBinding(w *Workload) renderedTemplate {
	if w.Binding == nil {
		return renderedTemplate{}
	}
	spec := &w.Binding.Spec
	reading := interpret.Reading{
		Counted:      spec.Replicas > 0 || spec.ReplicaRequirements != nil,
		Replicas:     spec.Replicas,
		Requirements: spec.ReplicaRequirements,
		Components:   spec.Components,
	}
	return renderedTemplate{pods: f.interpretedPods(&reading), followsShare: len(spec.Components) == 0}
}
