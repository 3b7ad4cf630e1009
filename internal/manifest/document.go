package manifest

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest/yamldoc"
)

// MemberAnnotation names the member that an object came from. Karmada's
// search API sets it.
const MemberAnnotation = "resource.karmada.io/cached-from-cluster"

// document is one object on its way from YAML nodes to a typed value.
type document struct {
	Header
	root    *yamldoc.Node
	meta    metav1.ObjectMeta
	karmada karmadaconfig.Config
	// decoder also gathers the faults that validation finds.
	decoder yamldoc.Decoder
	// strict makes an unknown field an error, unless the object is stored.
	strict bool
	// previous is the object before it, if that is a member's pod.
	previous *Pod
}

// newDocument reads an object's metadata.
func (s *stream) newDocument(root *yamldoc.Node, apiVersion, kind string) *document {
	d := &document{
		root:    root,
		karmada: s.reader.Karmada,
		decoder: yamldoc.Decoder{Schemas: &objectSchemas, LoneLetterIsText: s.file.Stored},
	}
	if objects := s.result.objects; len(objects) > 0 {
		d.previous, _ = objects[len(objects)-1].(*Pod)
	}
	d.decodeField("metadata", &d.meta)
	d.Header = Header{
		Key: Key{
			Member:    s.file.Member,
			Group:     GroupOf(apiVersion),
			Kind:      kind,
			Namespace: d.meta.Namespace,
			Name:      d.meta.Name,
		},
		Source:      Source{File: s.file.Name, Line: root.Line},
		APIVersion:  apiVersion,
		UID:         string(d.meta.UID),
		Labels:      d.meta.Labels,
		Annotations: d.meta.Annotations,
		Created:     d.meta.CreationTimestamp.Time,
		Deleting:    d.meta.DeletionTimestamp != nil,
		Stored:      s.file.Stored,
	}
	if s.file.App != nil {
		d.SecretValues = s.file.App.SecretValues
	}
	d.completeKey(cmp.Or(s.file.DefaultNamespace(), s.reader.Namespace))
	return d
}

// completeKey fills in the member, name and namespace where the file leaves them out.
func (d *document) completeKey(defaultNamespace string) {
	if d.Member == "" {
		d.Member = d.Annotations[MemberAnnotation]
	}
	if d.Name == "" && d.meta.GenerateName != "" {
		d.Name = generatedName(d.meta.GenerateName, d.root)
		d.Generated = true
	}
	if slices.Contains(clusterScoped[d.Group], d.Kind) {
		d.Namespace = ""
	} else if d.Namespace == "" {
		d.Namespace = defaultNamespace
	}
}

// mattersInMember reports whether an object of a member is to be read. It rejects one that lacks only a name.
func (d *document) mattersInMember() bool {
	_, matters := memberKinds[d.GroupKind()]
	return matters && d.requireName()
}

// readOnControlPlane returns the typed object, or nil if its faults keep it from being read.
func (d *document) readOnControlPlane(jsonBuffer *[]byte) Object {
	read := d.chooseReader()
	if read == nil || !d.requireName() {
		return nil
	}
	d.keepAppliedFields()
	d.keepJSON(jsonBuffer)
	d.checkSupportingKind()
	return read(d)
}

// chooseReader checks the kind and its version, and returns the function that reads it.
// It returns nil for a plain template that already has a fault.
func (d *document) chooseReader() func(*document) Object {
	reader, known := controlPlaneKinds[d.GroupKind()]
	if !known {
		if cause := whyNoSuchKind(&d.Header); cause != "" {
			d.reject("kind", "%s", cause)
		}
		if d.hasFaults() {
			return nil
		}
		return readTemplate
	}
	if isOldBinding(&d.Header) {
		return readOldBinding
	}
	if !strings.HasSuffix("/"+d.APIVersion, "/"+reader.version) {
		d.reject("apiVersion", "%s", wrongVersion(&d.Header, d.GroupKind()))
	}
	return reader.read
}

func (d *document) requireName() bool {
	d.required("metadata.name", d.Name)
	return d.Name != ""
}

// keepJSON sets d.JSON. It is written in a buffer first, so that the copy is no larger than it needs to be.
func (d *document) keepJSON(buffer *[]byte) {
	yamldoc.DeleteKey(d.node("metadata"), "managedFields")
	*buffer = yamldoc.AppendJSON((*buffer)[:0], d.root)
	d.JSON = bytes.Clone(*buffer)
}

// node follows keys down from the top of the object, and returns nil if one is missing.
func (d *document) node(keys ...string) *yamldoc.Node { return yamldoc.Child(d.root, keys...) }

// decodeField decodes one top-level field, if it is there.
func (d *document) decodeField(name string, target any) { d.decoder.DecodeField(d.root, name, target) }

// topLevelFields is decoded only to find the unknown fields at the top of an object.
type topLevelFields struct {
	APIVersion yamldoc.Ignored `json:"apiVersion"`
	Kind       yamldoc.Ignored `json:"kind"`
	Metadata   yamldoc.Ignored `json:"metadata"`
	Spec       yamldoc.Ignored `json:"spec"`
	Status     yamldoc.Ignored `json:"status"`
}

// decodeBody decodes the spec and the status. Either may be nil, to skip it.
func (d *document) decodeBody(spec, status any) {
	d.decoder.Decode(d.root, &topLevelFields{})
	if spec != nil {
		d.decodeField("spec", spec)
	}
	if status != nil {
		d.decodeField("status", status)
	}
}

// decodeStrictSpec decodes the spec of one of Karmada's kinds, in which an unknown field is an error.
func (d *document) decodeStrictSpec(spec any) {
	d.strict = true
	d.decodeBody(spec, nil)
	d.rememberLines("spec")
}

// rememberLines keeps the line of each key of the mapping at a path, for Header.FieldSource.
func (d *document) rememberLines(path ...string) {
	for key := range yamldoc.Entries(d.node(path...)) {
		d.fieldLines = append(d.fieldLines, fieldLine{name: key.Value, line: key.Line})
	}
}

func (d *document) hasFaults() bool { return len(d.decoder.Faults) > 0 }

// findings returns the object's faults in order of line, and decides what becomes of its unknown fields.
func (d *document) findings() (Problems, []Notice) {
	faults := d.decoder.Faults
	var notices []Notice
	for _, unknown := range d.decoder.Unknown {
		switch {
		case d.strict && !d.Stored:
			faults = append(faults, unknown)
		case d.strict:
			notices = append(notices, Notice{Problem: d.problem(unknown), Kind: UnknownRule})
		case d.UID == "": // one with a UID comes from a server that knew the field
			notices = append(notices, Notice{Problem: d.problem(unknown), Kind: UnknownField})
		}
	}
	slices.SortStableFunc(faults, yamldoc.CompareFaults)
	var problems Problems
	for _, fault := range faults {
		problems = append(problems, d.problem(fault))
	}
	return problems, notices
}

func (d *document) problem(fault yamldoc.Fault) Problem {
	problem := fault.In(d.File)
	problem.Object = d.Key.String()
	problem.Cause = d.withoutSecrets(fault.Cause)
	return problem
}
