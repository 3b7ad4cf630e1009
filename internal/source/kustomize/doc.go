// Package kustomize builds kustomizations with kustomize's own library, as kubectl kustomize does.
//
// [Builder.Build] takes a directory, and the edits that a GitOps controller would make to it. It returns each built
// object as JSON, with the file and line where it started out, and the names of all the files that the build read.
// It uses no network or plugin, and package helm renders its helmCharts. A kustomization that needs the network is
// refused as [built.Unavailable] before kustomize can act on it. kustomize quotes its input in its errors, so they are
// cut down if the build has read a Secret.
//
// [ReadOutline] and [Dependencies] read only the kustomization files. They say what a kustomization refers to, even if
// it cannot be built.
//
// Start reading at build.go, and go on to filesystem.go, through which kustomize reads every file.
package kustomize
