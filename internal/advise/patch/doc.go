// Package patch turns edits of propagation policies into what a user can apply: a unified diff of their own files, or
// whole manifests.
//
// An [Edit] is a policy with a new spec, or an object with more labels.
// Callers start from [SpecOf], and change it with helpers such as [SetStrategy]
// and [Release]. [Edit.Read] and [Over] give the state that would result, so that an edit can be predicted before it
// is offered.
//
// [Make] turns edits into a patch, and [Write] saves one. A file keeps its comments, order and layout: the YAML editor
// replaces only the lines of the keys that change, and the JSON editor only the values. Both work from three things,
// named alike throughout: old is the parsed text, was is the value that it has, and now is the value that it is to get.
//
// The editors do not cover every way of writing a file. So each edited file is read again, and is used only if it
// differs by just the edits. A policy whose file fails that test is offered as a whole manifest. The diff of a file
// that holds a Secret shows only the lines of its policies, and of the other kinds that are edited.
//
// [Annotate] sets annotations of any objects with the same editors.
//
// Start reading at edit.go, and go on to make.go.
package patch
