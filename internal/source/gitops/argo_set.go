package gitops

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/helm"
	"github.com/karmadapn/karmadapn/internal/source/templating"
)

// applicationSet is the spec of an ApplicationSet.
type applicationSet struct {
	GoTemplate        bool             `json:"goTemplate"`
	GoTemplateOptions []string         `json:"goTemplateOptions"`
	Generators        []map[string]any `json:"generators"`
	Template          map[string]any   `json:"template"`
	TemplatePatch     string           `json:"templatePatch"`
	SyncPolicy        struct {
		PreserveResourcesOnDeletion bool   `json:"preserveResourcesOnDeletion"`
		ApplicationsSync            string `json:"applicationsSync"`
	} `json:"syncPolicy"`
}

// generate returns an ApplicationSet as an app, which has the files that its generators read and their gaps, and then
// the Applications that it makes.
func (w *Workspace) generate(ctx context.Context, set *App) []*App {
	var spec applicationSet
	if set.Err = decodeSpec(set.Origin.JSON, &spec); set.Err != nil {
		return []*App{set}
	}
	g := generation{Workspace: w, set: set, spec: &spec, listings: map[string]listing{}}
	var objects [][]byte
	for _, generator := range spec.Generators {
		run := func() ([][]byte, error) { return g.applicationsOf(generator) }
		made, err := templating.Watch(&w.Helm.Watchdog, set.String(), run)
		objects = append(objects, made...)
		set.fail(err, generator, spec.Template, spec.TemplatePatch)
	}
	if set.Gaps != nil { // they count wherever the Applications go, unless the template says
		var template application
		text, _ := json.Marshal(spec.Template) // it came from JSON
		_ = decodeSpec(text, &template)        // a field may hold a parameter in place of its value
		if destination := template.Destination.Server + template.Destination.Name; !strings.Contains(destination, "{{") {
			set.Destination = destinationName(destination)
		}
	}

	deletes := spec.SyncPolicy.ApplicationsSync == "" || spec.SyncPolicy.ApplicationsSync == "create-delete" ||
		spec.SyncPolicy.ApplicationsSync == "sync"
	set.Prunes, set.Cascades = deletes, true
	apps := make([]*App, len(objects))
	parallel.Each(ctx, len(objects), func(i int) {
		app := &App{Head: built.Object{JSON: objects[i]}.Head(), Origin: set.Origin, Parent: set}
		app.APIVersion, app.Kind, app.Metadata.Namespace = set.APIVersion, "Application", set.Metadata.Namespace
		app.Cascades = !spec.SyncPolicy.PreserveResourcesOnDeletion && len(app.Metadata.Finalizers) == 0
		w.renderApplication(app, objects[i])
		apps[i] = app
	})
	if ctx.Err() != nil {
		return nil
	}
	return append([]*App{set}, apps...)
}

// generation runs the generators of one ApplicationSet.
type generation struct {
	*Workspace
	set  *App
	spec *applicationSet
	run  *templating.Run
	// listings has the repositories by their tops. A matrix asks for one many times.
	listings map[string]listing
}

// applicationsOf returns the JSON of the Applications that one generator makes.
func (g generation) applicationsOf(fields map[string]any) (applications [][]byte, err error) {
	g.run = templating.NewRun()
	all, err := g.parametersOf(fields)
	if err != nil {
		return nil, err
	}
	template := g.spec.Template
	for _, options := range fields { // a generator can override parts of the template
		body, _ := options.(map[string]any)
		if own, overrides := body["template"].(map[string]any); overrides {
			template = helm.Merge(template, withoutEmpty(own))
		}
	}
	for _, parameters := range all {
		application, err := g.fill(template, parameters)
		if err != nil {
			return nil, err
		}
		if application, err = g.patch(application, parameters); err != nil {
			return nil, err
		}
		text, _ := json.Marshal(application) // it came from JSON
		applications = append(applications, text)
	}
	return applications, nil
}

func (g generation) patch(application any, parameters parameterSet) (any, error) {
	if g.spec.TemplatePatch == "" {
		return application, nil
	}
	patch, err := g.fillText(g.spec.TemplatePatch, parameters)
	if err != nil {
		return nil, err
	}
	if application, err = mergePatch(application, []byte(patch)); err != nil {
		return nil, fmt.Errorf("spec.templatePatch does not give a valid patch: %w", err)
	}
	return application, nil
}

// withoutEmpty drops the empty strings and nulls of a generator's template, which override nothing.
func withoutEmpty(fields map[string]any) map[string]any {
	kept := map[string]any{}
	for key, value := range fields {
		if inner, isMapping := value.(map[string]any); isMapping {
			kept[key] = withoutEmpty(inner)
		} else if value != nil && value != "" {
			kept[key] = value
		}
	}
	return kept
}
