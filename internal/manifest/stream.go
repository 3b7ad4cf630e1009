package manifest

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"
	"sync/atomic"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/manifest/yamldoc"
	"github.com/karmadapn/karmadapn/internal/source"
)

// stream finds the objects in the documents of one file, or of one piece of it.
type stream struct {
	reader *Reader
	file   source.Document
	// total counts the objects of all files, for the limit.
	total *atomic.Int64
	// jsonBuffer is used again for the JSON of each object.
	jsonBuffer []byte

	result fileResult
}

// readText reads a file, in parallel if it is large.
func (r *Reader) readText(ctx context.Context, file source.Document, text []byte, total *atomic.Int64) fileResult {
	whole, pieces := yamldoc.Split(text)
	if len(pieces) > 1 {
		result := r.readPieces(ctx, file, pieces, total)
		if !result.malformed {
			return result
		}
		// The fault may come from a cut in the wrong place, so start again.
		total.Add(-result.counted)
	}
	return r.readWhole(ctx, file, whole, total)
}

func (r *Reader) readWhole(ctx context.Context, file source.Document, p yamldoc.Piece, total *atomic.Int64) fileResult {
	s := stream{reader: r, file: file, total: total}
	s.read(ctx, &yamldoc.Parser{Limits: r.Limits, Line: file.Line}, p)
	return s.result
}

// readPieces reads the pieces of a file in parallel, and gives up as soon as one is malformed.
func (r *Reader) readPieces(
	ctx context.Context, file source.Document, pieces []yamldoc.Piece, total *atomic.Int64,
) fileResult {
	parser := &yamldoc.Parser{Limits: r.Limits, Line: file.Line}
	results := make([]fileResult, len(pieces))
	var malformed atomic.Bool
	parallel.Each(ctx, len(pieces), func(i int) {
		if malformed.Load() {
			return
		}
		s := stream{reader: r, file: file, total: total}
		s.read(ctx, parser, pieces[i])
		results[i] = s.result
		if s.result.malformed {
			malformed.Store(true)
		}
	})
	var all fileResult
	for i := range results {
		all.addPiece(&results[i])
	}
	return all
}

func (s *stream) read(ctx context.Context, parser *yamldoc.Parser, piece yamldoc.Piece) {
	fault := parser.Parse(piece, func(d yamldoc.Document) bool {
		objectsBefore := len(s.result.objects)
		s.readDocument(d, piece.List)
		s.noteOverwritten(d.Overwritten, s.result.objects[objectsBefore:])
		return ctx.Err() == nil && !s.overLimit()
	})
	if fault != nil {
		s.rejectMalformed(fault.Line, fault.Cause)
	}
}

// readDocument reads a document or, if list is set, some items that were cut from a List.
func (s *stream) readDocument(d yamldoc.Document, list *yamldoc.ItemType) {
	switch {
	case d.Fault != nil && !d.MayBeObject:
		s.result.skipped++
		s.result.malformed = true
	case d.Fault != nil:
		s.rejectMalformed(d.Fault.Line, d.Fault.Cause)
	case list == nil:
		s.readNode(d.Root, "", "")
	case yamldoc.IsList(d.Root):
		s.readItems(d.Root, list.APIVersion, list.Kind)
	default:
		s.readNode(d.Root, list.APIVersion, list.Kind)
	}
}

// readNode reads an object or a list of them. apiVersion and kind are for the items
// of a typed list, which leave out their own when the API server returns them.
func (s *stream) readNode(n *yamldoc.Node, apiVersion, kind string) {
	if yamldoc.IsNull(n) || s.overLimit() {
		return
	}
	ownKind := yamldoc.Text(yamldoc.Child(n, "kind"))
	if ownKind != "" || kind == "" {
		apiVersion = yamldoc.Text(yamldoc.Child(n, "apiVersion"))
		kind = ownKind
	}
	items := yamldoc.Child(n, "items")
	metadata := yamldoc.Child(n, "metadata")
	hasName := yamldoc.Child(metadata, "name") != nil || yamldoc.Child(metadata, "generateName") != nil
	isList := items != nil && (strings.HasSuffix(kind, "List") || kind != "" && holdsObjects(items))
	switch {
	case isList:
		s.readItems(items, apiVersion, strings.TrimSuffix(kind, "List"))
	case GroupOf(apiVersion) == "kustomize.config.k8s.io":
		s.result.skipped++
	case apiVersion != "" && kind != "" && (metadata != nil || isKnownKind(apiVersion, kind)):
		s.result.counted++
		s.total.Add(1)
		s.readObject(n, apiVersion, kind)
	case hasName && (apiVersion != "" || kind != ""):
		s.rejectMalformed(n.Line, "an object needs both apiVersion and kind")
	case items != nil && apiVersion != "" && kind == "":
		s.rejectMalformed(n.Line, "this List has no kind; the file may have been cut short")
	case holdsObjects(n):
		s.readItems(n, "", "")
	default:
		s.result.skipped++
	}
}

// holdsObjects reports whether n is a list with an object in it.
func holdsObjects(n *yamldoc.Node) bool {
	isObject := func(item *yamldoc.Node) bool {
		return yamldoc.Child(item, "apiVersion") != nil && yamldoc.Child(item, "metadata") != nil
	}
	return yamldoc.IsList(n) && slices.ContainsFunc(n.Content, isObject)
}

func (s *stream) readItems(items *yamldoc.Node, apiVersion, kind string) {
	if !yamldoc.IsList(items) && !yamldoc.IsNull(items) {
		s.rejectMalformed(items.Line, "items: must be a list")
		return
	}
	if len(items.Content) == 0 {
		s.result.member.emptyList = true
	}
	for _, item := range items.Content {
		s.readNode(item, apiVersion, kind)
	}
}

// readObject adds an object to the result or, if it has faults, adds those.
func (s *stream) readObject(n *yamldoc.Node, apiVersion, kind string) {
	d := s.newDocument(n, apiVersion, kind)
	var object Object
	switch {
	case d.isPassingHook(s.file.IsRendered):
		s.result.hasHooks = true
		return
	case d.Member == "":
		object = d.readOnControlPlane(&s.jsonBuffer)
	case d.mattersInMember():
		s.result.member.objects = true
		object = memberKinds[d.GroupKind()].read(d)
	case memberObjectKinds[d.GroupKind()] && d.requireName():
		if PodPath(d.Group, d.Kind) != nil {
			s.result.member.workloads = true
		} else {
			s.result.member.objects = true
		}
		object = d.readMemberObject(&s.jsonBuffer)
	}
	if object == nil && !d.hasFaults() {
		return // it cannot matter
	}
	problems, notices := d.findings()
	s.result.problems = append(s.result.problems, problems...)
	s.result.notices = append(s.result.notices, notices...)
	if len(problems) == 0 {
		s.result.objects = append(s.result.objects, object)
	}
}

// noteOverwritten gives each overwritten value of a document to the object that it is in.
func (s *stream) noteOverwritten(overwritten []yamldoc.Fault, objects []Object) {
	if len(objects) == 0 {
		return
	}
	for _, fault := range overwritten {
		firstAfter := sort.Search(len(objects), func(i int) bool { return objects[i].Head().Line > fault.Line })
		owner := objects[max(firstAfter-1, 0)]
		problem := fault.In(s.file.Name)
		problem.Object = owner.Head().String()
		s.result.notices = append(s.result.notices, Notice{Problem: problem, Kind: RepeatedKey})
	}
}

func (s *stream) overLimit() bool { return s.total.Load() > int64(s.reader.Objects) }

// rejectMalformed records a mistake that is outside any object, or that keeps one from being recognised.
func (s *stream) rejectMalformed(line int, cause string) {
	at := Source{File: s.file.Name, Line: cmp.Or(s.file.Line, line)}
	s.result.problems = append(s.result.problems, Problem{Source: at, Cause: cause})
	s.result.malformed = true
}
