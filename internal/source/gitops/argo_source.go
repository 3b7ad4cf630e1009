package gitops

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/helm"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// objectsOf renders one source, by the tool that it names or that its files call for.
func (r argoRenderer) objectsOf(source argoSource) ([]built.Object, error) {
	if source.Chart != "" {
		return r.renderRemoteChart(source)
	}
	if source.Ref != "" && source.Path == "" { // it only lends values files
		return nil, nil
	}
	top, err := r.repository(source.RepoURL)
	if err != nil {
		_, _ = r.valuesOf(source, "", "") // this notes the local files that the gap depends on
		return nil, err
	}
	r.app.noteRevision(source.TargetRevision)
	dir, err := existingPath(top, source.Path)
	if err != nil || r.Skips(dir) {
		return nil, err
	}
	if source, err = r.withOverrideFiles(source.withoutEmptyOptions(), dir); err != nil {
		return nil, err
	}
	named := source.namedTools()
	isNamed := named != nil
	switch {
	case len(named) > 1:
		return nil, fmt.Errorf("a source has options for %s, and Argo CD takes only one", strings.Join(named, " and "))
	case source.Plugin != nil:
		r.app.Read = append(r.app.Read, built.FilesBelow(dir)...)
		return nil, built.Unavailablef("it needs a plugin, and none is run. Render it, and give the result with -f")
	case source.Helm != nil, !isNamed && !kustomize.HasFile(dir) && exists(filepath.Join(dir, helm.ChartFile)):
		return r.renderChart(source, top, dir)
	case source.Kustomize != nil, !isNamed && kustomize.HasFile(dir):
		return r.buildKustomization(source, dir)
	}
	r.listDirectory(source, dir)
	return nil, nil
}

// withOverrideFiles applies the files by which a directory overrides the parameters of the Applications that deploy it.
func (r argoRenderer) withOverrideFiles(source argoSource, dir string) (argoSource, error) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + r.app.Metadata.Name + ".yaml"} {
		if !exists(filepath.Join(dir, name)) {
			continue
		}
		text, err := r.read(r.app, filepath.Join(dir, name))
		if err != nil {
			return source, err
		}
		if source, err = mergePatch(source, text); err != nil {
			return source, fmt.Errorf("%s is not a valid patch of the source", name)
		}
	}
	return source, nil
}

// mergePatch returns a value with a JSON merge patch, which is written in YAML, applied to it.
func mergePatch[T any](value T, patch []byte) (patched T, err error) {
	original, _ := json.Marshal(value) // it came from JSON
	if patch, err = yaml.YAMLToJSON(patch); err != nil || string(patch) == "null" {
		return value, err
	}
	merged, err := jsonpatch.MergePatch(original, patch)
	if err != nil {
		return value, err
	}
	err = json.Unmarshal(merged, &patched)
	return patched, err
}

// expand fills in the variables of Argo CD's build environment. Any other name gives no text, as it does there.
func (r argoRenderer) expand(source argoSource, text string) string {
	variables := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   r.app.Metadata.Name,
		"ARGOCD_APP_NAMESPACE":              r.app.Namespace,
		"ARGOCD_APP_PROJECT_NAME":           r.project,
		"ARGOCD_APP_SOURCE_PATH":            source.Path,
		"ARGOCD_APP_SOURCE_REPO_URL":        source.RepoURL,
		"ARGOCD_APP_SOURCE_TARGET_REVISION": source.TargetRevision,
		// The commit is not known before the merge. A fixed one gives both sides the same text.
		"ARGOCD_APP_REVISION":         strings.Repeat("a", 40),
		"ARGOCD_APP_REVISION_SHORT":   strings.Repeat("a", 7),
		"ARGOCD_APP_REVISION_SHORT_8": strings.Repeat("a", 8),
	}
	return os.Expand(text, func(name string) string { return variables[name] })
}

// withoutEmptyOptions drops options that say nothing, such as directory: {recurse: false}. Argo CD's controller
// removes those from an Application, so they do not choose the tool.
func (s argoSource) withoutEmptyOptions() argoSource {
	if isEmpty(s.Helm) {
		s.Helm = nil
	}
	if isEmpty(s.Kustomize) {
		s.Kustomize = nil
	}
	if isEmpty(s.Directory) {
		s.Directory = nil
	}
	return s
}

// isEmpty reports whether some options hold nothing but false, empty text and empty collections.
func isEmpty(options any) bool {
	text, _ := json.Marshal(options) // they came from JSON
	var fields any
	_ = json.Unmarshal(text, &fields) // it was just written
	flat := parameterSet{}
	flatten(flat, "", fields)
	for key, value := range flat {
		isChartValue := strings.HasPrefix(key, "valuesObject.")
		if isChartValue || value != "" && value != "false" && value != "<nil>" {
			return false
		}
	}
	return true
}

func (s argoSource) namedTools() (names []string) {
	for name, isNamed := range map[string]bool{
		"helm": s.Helm != nil, "kustomize": s.Kustomize != nil, "directory": s.Directory != nil, "plugin": s.Plugin != nil,
	} {
		if isNamed {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// addSource adds the objects of a source, whose manifests the app has already. They replace the objects of the same
// names from earlier sources.
func (r argoRenderer) addSource(objects []built.Object, earlierManifests []string) {
	app := r.app
	if app.Objects == nil && earlierManifests == nil {
		app.Objects = objects
		return
	}
	keyOf := func(object built.Object) string {
		head := object.Head()
		head.Metadata.Namespace = cmp.Or(head.Metadata.Namespace, app.Namespace)
		return head.Group() + "/" + nameOf(head)
	}
	later := map[string]bool{}
	for _, object := range slices.Concat(objects, r.objectsIn(app.Manifests...)) {
		later[keyOf(object)] = true
	}
	isReplaced := func(object built.Object) bool { return later[keyOf(object)] }
	for _, name := range earlierManifests {
		if inFile := r.objectsIn(name); slices.ContainsFunc(inFile, isReplaced) {
			app.Objects = append(app.Objects, inFile...)
		} else {
			app.Manifests = append(app.Manifests, name)
		}
	}
	app.Objects = append(slices.DeleteFunc(app.Objects, isReplaced), objects...)
}
