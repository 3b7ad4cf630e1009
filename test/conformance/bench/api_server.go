package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// apiServer stands in for Karmada's, on loopback. It only lists, from objects that are encoded already.
type apiServer struct {
	*httptest.Server
	lists map[listName][]json.RawMessage
	// resources is what discovery says of each API version.
	resources map[string][]metav1.APIResource
}

// listName has no member for a list of the control plane.
type listName struct{ member, resource string }

// newAPIServer serves the objects in the files of some directories.
func newAPIServer(dirs []string) *apiServer {
	s := &apiServer{lists: map[listName][]json.RawMessage{}, resources: map[string][]metav1.APIResource{}}
	for _, dir := range dirs {
		must(filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				s.addFile(file)
			}
			return err
		}))
	}
	s.Server = httptest.NewServer(http.HandlerFunc(s.answer))
	return s
}

func (s *apiServer) addFile(file string) {
	text, err := os.ReadFile(file)
	must(err)
	for document := range bytes.SplitSeq(text, []byte("\n---\n")) {
		object, err := yaml.YAMLToJSON(document)
		must(err)
		s.add(object)
	}
}

func (s *apiServer) add(object json.RawMessage) {
	var read struct {
		metav1.PartialObjectMetadata
		Items []json.RawMessage `json:"items"`
	}
	must(json.Unmarshal(object, &read))
	if read.Kind == "List" {
		for _, item := range read.Items {
			s.add(item)
		}
		return
	}
	plural, _ := meta.UnsafeGuessKindToResource(read.GroupVersionKind())
	name := listName{read.Annotations[manifest.MemberAnnotation], plural.Resource}
	if name.member == "" && s.lists[name] == nil {
		served := metav1.APIResource{Name: plural.Resource, Kind: read.Kind}
		s.resources[read.APIVersion] = append(s.resources[read.APIVersion], served)
	}
	s.lists[name] = append(s.lists[name], object)
}

func (s *apiServer) answer(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	name, within := listName{resource: path.Base(r.URL.Path)}, r.URL.Path
	if before, after, isProxied := strings.Cut(r.URL.Path, "/proxy"); isProxied {
		name.member, within = path.Base(before), after
	}
	if strings.HasPrefix(name.resource, "v1") {
		version := strings.TrimPrefix(strings.TrimPrefix(within, "/apis/"), "/api/")
		_ = json.NewEncoder(w).Encode(metav1.APIResourceList{APIResources: s.resources[version]})
		return
	}
	s.writePage(w, r, s.lists[name])
}

func (*apiServer) writePage(w http.ResponseWriter, r *http.Request, objects []json.RawMessage) {
	from, _ := strconv.Atoi(r.URL.Query().Get("continue"))
	limit, _ := strconv.Atoi(r.URL.Query().Get("limit"))
	to, next := len(objects), ""
	if limit > 0 && from+limit < to {
		to = from + limit
		next = strconv.Itoa(to)
	}
	items := make([][]byte, 0, to-from)
	for _, object := range objects[from:to] {
		items = append(items, object)
	}
	apiVersion, kind := "v1", "List"
	if strings.Contains(r.Header.Get("Accept"), "PartialObjectMetadataList") {
		apiVersion, kind = "meta.k8s.io/v1", "PartialObjectMetadataList"
	}
	_, _ = fmt.Fprintf(w, `{"apiVersion": %q, "kind": %q, "metadata": {"continue": %q}, "items": [%s]}`,
		apiVersion, kind, next, bytes.Join(items, []byte(",")))
}

func (s *apiServer) kubeconfig() []byte {
	return fmt.Appendf(nil, "{apiVersion: v1, kind: Config, current-context: k, "+
		"contexts: [{name: k, context: {cluster: k}}], clusters: [{name: k, cluster: {server: %q}}]}", s.URL)
}
