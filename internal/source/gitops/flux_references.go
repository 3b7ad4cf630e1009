package gitops

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// objectReference is how Flux's objects name others.
type objectReference struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Optional  bool   `json:"optional"`
	// The rest is for valuesFrom.
	ValuesKey  string `json:"valuesKey"`
	TargetPath string `json:"targetPath"`
	Literal    bool   `json:"literal"`
}

// referable is a Flux source, a ConfigMap or a Secret.
type referable struct {
	built.Object
	head built.Head
}

func isReferable(h built.Head) bool {
	return h.Group() == "source.toolkit.fluxcd.io" || h.APIVersion == "v1" && (h.Kind == "ConfigMap" || h.Kind == "Secret")
}

// is reports whether this is the object that a reference means. Where either has no namespace, it gets one later.
func (o referable) is(reference objectReference) bool {
	own, wanted := o.head.Metadata.Namespace, reference.Namespace
	return o.head.Kind == reference.Kind && o.head.Metadata.Name == reference.Name &&
		(own == "" || wanted == "" || own == wanted)
}

// hasReferencesOf reports whether the ConfigMaps and Secrets that a request names have been deployed.
func (e *expansion) hasReferencesOf(r request) bool {
	var spec struct {
		ValuesFrom []objectReference `json:"valuesFrom"`
		PostBuild  postBuild         `json:"postBuild"`
	}
	_ = decodeSpec(r.object.JSON, &spec) // rendering reports a fault
	for _, reference := range slices.Concat(spec.ValuesFrom, spec.PostBuild.SubstituteFrom) {
		reference.Namespace = r.head.Metadata.Namespace
		if !slices.ContainsFunc(e.deployed, func(o referable) bool { return o.is(reference) }) {
			return false
		}
	}
	return true
}

// looseObjects finds objects in the files as they are written.
type looseObjects struct {
	workspace *Workspace
	texts     func() [][]byte
	// parsed has, by position in the workspace's files, a function that parses the file once.
	parsed sync.Map
}

func newLooseObjects(w *Workspace) *looseObjects {
	return &looseObjects{workspace: w, texts: sync.OnceValue(func() [][]byte {
		texts := make([][]byte, len(w.Files))
		for i, name := range w.Files {
			texts[i], _ = w.Disk.Read(name) // the reader reports a file that it cannot read
		}
		return texts
	})}
}

// find returns the object that is written nearest to a file. Each environment of a repository may have its own.
func (l *looseObjects) find(reference objectReference, near string) (nearest referable, found bool) {
	longest := -1
	for i, text := range l.texts() {
		if !bytes.Contains(text, []byte(reference.Name)) || !bytes.Contains(text, []byte(reference.Kind)) {
			continue
		}
		for _, o := range l.objectsIn(i) {
			if !o.is(reference) {
				continue
			}
			if shared := sharedDirectories(o.File, near); shared > longest {
				nearest, longest = o, shared
			}
		}
	}
	return nearest, longest >= 0
}

func (l *looseObjects) objectsIn(i int) []referable {
	parse, _ := l.parsed.LoadOrStore(i, sync.OnceValue(func() (all []referable) {
		objects, _ := l.workspace.Disk.Split(l.workspace.Files[i], l.texts()[i]) // a template has none
		for _, object := range objects {
			if head := object.Head(); isReferable(head) {
				all = append(all, referable{object, head})
			}
		}
		return all
	}))
	return parse.(func() []referable)()
}

// sharedDirectories counts the directories that two paths start with.
func sharedDirectories(a, b string) int {
	separator := string(filepath.Separator)
	x, y := strings.Split(kustomize.Real(a), separator), strings.Split(kustomize.Real(b), separator)
	count := 0
	for count < min(len(x), len(y))-1 && x[count] == y[count] {
		count++
	}
	return count
}

// references looks up the objects that one app names.
type references struct {
	app   *App
	from  *expansion
	loose *looseObjects
}

func (f *follower) referencesOf(r request, app *App) references {
	return references{app, r.from, f.loose}
}

func (r references) find(reference objectReference) (built.Object, error) {
	reference.Namespace = cmp.Or(reference.Namespace, r.app.Metadata.Namespace)
	r.app.References = append(r.app.References, reference.Kind+"/"+reference.Name)
	if i := slices.IndexFunc(r.from.deployed, func(o referable) bool { return o.is(reference) }); i >= 0 {
		r.app.Consulted = append(r.app.Consulted, r.from.deployed[i].File)
		return r.from.deployed[i].Object, nil
	}
	if o, found := r.loose.find(reference, r.from.File); found {
		r.app.Consulted = append(r.app.Consulted, o.File)
		return o.Object, nil
	}
	return built.Object{}, built.Unavailablef("the %s %s is not in the files. Add it with -f",
		reference.Kind, reference.Name)
}

// dataOf returns the entries of a ConfigMap or a Secret. An optional one that is not in the files is taken to be absent.
func (r references) dataOf(reference objectReference) (map[string]string, error) {
	object, err := r.find(reference)
	if err != nil && reference.Optional {
		r.app.Absent = append(r.app.Absent, reference.Kind+" "+reference.Name)
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var plain struct {
		Data map[string]string `json:"data"`
		SOPS json.RawMessage   `json:"sops"`
	}
	var secret struct {
		Data       map[string][]byte `json:"data"`
		StringData map[string]string `json:"stringData"`
	}
	err = json.Unmarshal(object.JSON, &plain)
	if plain.SOPS != nil {
		r.app.encrypted = append(r.app.encrypted, object.JSON)
		return nil, built.Unavailablef("the %s %s is encrypted", reference.Kind, reference.Name)
	}
	if err == nil && reference.Kind == "Secret" {
		err = json.Unmarshal(object.JSON, &secret)
	}
	if err != nil {
		return nil, fmt.Errorf("the data of the %s %s is not valid", reference.Kind, reference.Name)
	}
	if reference.Kind != "Secret" {
		return plain.Data, nil
	}
	data := map[string]string{}
	for key, value := range secret.Data {
		data[key] = string(value)
	}
	maps.Copy(data, secret.StringData)
	return data, nil
}
