// Package helm renders charts with Helm's own loader and engine, as helm template does, and offline.
//
// [Renderer.Render] takes a [Release]: a chart, a name, a namespace and values. It returns the objects, the files that
// they came from, and a gap for each part that cannot be known here: a subchart that would have to be downloaded, or
// a template that looks into the cluster. Equal releases are rendered once, so the two sides of a change share most.
//
// Start reading at render.go.
package helm
