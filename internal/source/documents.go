package source

import (
	"context"
	"slices"
)

// Documents returns the text to be decoded. First comes what Argo CD and Flux deploy. Of the other files, it builds
// each kustomization that no other one includes and renders each chart, and leaves out the files that went into one,
// so that no patch or template is read as an object. It does all that once.
func (t *Tree) Documents(ctx context.Context) []Document {
	if t.documents != nil {
		return t.documents
	}
	t.followApps(ctx)
	t.leaveOutUndeployed(ctx)
	if t.refusal != nil {
		return []Document{{Text: func() ([]byte, error) { return nil, t.refusal }}}
	}
	kustomized := make([][]Document, t.given)
	walked := make([][]*File, t.given)
	for _, f := range t.Files {
		if f.path < t.given {
			walked[f.path] = append(walked[f.path], f)
		}
	}
	for i := range t.given {
		kustomized[i] = t.buildAll(ctx, i, walked[i])
	}
	documents := slices.Concat(t.failures, t.appDocuments(), t.chartDocuments(ctx))
	for i := range t.given {
		documents = append(documents, kustomized[i]...)
		for _, f := range walked[i] {
			if f.Use == Manifest || f.Use == Unlisted {
				d := Document{Path: t.paths[i], File: f, Text: f.takeText}
				d.Name = f.Name
				documents = append(documents, d)
			}
		}
	}
	t.documents = documents
	return documents
}

// Rendering returns what Documents has found besides the objects.
func (t *Tree) Rendering() *Rendering { return t.rendering }
