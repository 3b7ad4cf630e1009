package render

import (
	"context"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Options says what to render.
type Options struct {
	// Clusters is empty for all of them.
	Clusters    []string
	ShowSecrets bool
}

// work is one object to be sent to one member, like Karmada's Work.
type work struct {
	template *manifest.Template
	// workload is nil for an object that goes without a policy of its own.
	workload *resolve.Workload
	replicas int32
}

type renderer struct {
	prediction *predict.Prediction
	options    Options
	// works and notes are by cluster.
	works [][]work
	notes [][]string
	added map[destination]bool
	// secretValues has the values of the Secrets in the input.
	secretValues []string
}

// Render returns what each member receives in the expected run.
func Render(ctx context.Context, p *predict.Prediction, o Options) (*result.Rendering, error) {
	clusters, err := chosenClusters(p, o.Clusters)
	if err != nil {
		return nil, err
	}
	r := &renderer{
		prediction:   p,
		options:      o,
		works:        make([][]work, len(p.Fleet.Clusters)),
		notes:        make([][]string, len(p.Fleet.Clusters)),
		added:        map[destination]bool{},
		secretValues: valuesOfSecrets(p.Fleet.State.Set),
	}
	r.addNamespaces()
	for _, w := range p.Fleet.Workloads {
		r.addWorkload(w)
	}
	for _, w := range p.Fleet.Workloads {
		r.addDependencies(w)
		r.noteNeeds(w)
	}
	r.noteTrimmedOverrides()

	rendering := &result.Rendering{
		SchemaVersion: result.SchemaVersion,
		Assumptions:   p.Assumptions().Texts(),
		Clusters:      make([]result.RenderedCluster, len(clusters)),
	}
	parallel.Each(ctx, len(clusters), func(i int) { rendering.Clusters[i] = r.renderCluster(ctx, clusters[i]) })
	return rendering, ctx.Err()
}

// chosenClusters returns the named clusters, or all of them if names is nil.
func chosenClusters(p *predict.Prediction, names []string) ([]*resolve.Cluster, error) {
	for _, name := range names {
		if _, known := p.Fleet.Scheduler.Find(name); !known {
			suggestion := manifest.Suggest(name, p.Fleet.Scheduler.Names(p.Fleet.Scheduler.All()))
			return nil, fmt.Errorf("--cluster %q is not in the input%s", name, suggestion)
		}
	}
	var chosen []*resolve.Cluster
	for _, cluster := range p.Fleet.Clusters {
		if !cluster.View.Missing && (names == nil || slices.Contains(names, cluster.Name)) {
			chosen = append(chosen, cluster)
		}
	}
	return chosen, nil
}

// add gives a cluster a work, unless it has one for that object.
func (r *renderer) add(cluster policy.ClusterID, w work) {
	if to := (destination{w.template.Key, cluster}); !r.added[to] {
		r.added[to] = true
		r.works[cluster] = append(r.works[cluster], w)
	}
}

func (r *renderer) note(cluster policy.ClusterID, format string, args ...any) {
	r.notes[cluster] = append(r.notes[cluster], fmt.Sprintf(format, args...))
}

func (r *renderer) noteTrimmedOverrides() {
	for _, override := range manifest.All[*manifest.Override](r.prediction.Fleet.State.Set) {
		if !override.Trimmed() {
			continue
		}
		for _, cluster := range r.prediction.Fleet.Clusters {
			r.note(cluster.ID,
				"%s comes from a snapshot, which keeps only the patches that bear on placement", override)
		}
	}
}

// addWorkload adds a work for each cluster in a workload's binding.
func (r *renderer) addWorkload(w *resolve.Workload) {
	for _, target := range r.prediction.Expected(w).Targets {
		cluster := target.Cluster
		if w.Template == nil || w.Header.Trimmed() {
			r.note(cluster, "%s is left out: only its binding, or a snapshot's outline of it, is in the input", w)
			continue
		}
		if reason := w.Works.For(cluster).Withheld; reason != "" {
			r.note(cluster, "%s is not sent: %s", w, reason)
			continue
		}
		r.add(cluster, work{template: w.Template, workload: w, replicas: target.Replicas})
		count := w.Effective(cluster, target.Replicas, true)
		if received := w.Works.For(cluster); count != received.Sent(target.Replicas) {
			r.note(cluster, "%s runs %d replicas there, not the count that is sent", w, count)
		}
		if r.prediction.Causes(w) != nil {
			r.note(cluster, "%s has other outcomes, which predict lists", w)
		}
	}
}

func (r *renderer) renderCluster(ctx context.Context, cluster *resolve.Cluster) result.RenderedCluster {
	rendered := result.RenderedCluster{Name: cluster.Name, Objects: []map[string]any{}}
	var templates []*manifest.Template
	for _, work := range r.works[cluster.ID] {
		object, err := r.renderWork(ctx, work, cluster.ID)
		if err != nil {
			r.note(cluster.ID, "%s is not sent: %v", work.template, err)
			continue
		}
		removeServerFields(object)
		rendered.Objects = append(rendered.Objects, object)
		templates = append(templates, work.template)
	}
	if !r.options.ShowSecrets {
		r.hideSecrets(cluster.ID, rendered.Objects, templates)
	}
	rendered.Notes = r.notes[cluster.ID]
	return rendered
}
