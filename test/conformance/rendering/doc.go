// Package rendering holds what karmadapn renders against the real helm and kustomize. Run it with make rendering.
//
// It is apart from the other conformance tests so that it builds without Karmada.
package rendering
