// Package source turns the paths that a user gives into text to be decoded, and lists every file that it meets on
// the way. It knows files, directories, kustomizations, Helm charts and the apps of Argo CD and Flux.
//
// [Walk] takes each [Path] of -f, -k or --state, and returns a [Tree] of the files under them. [Tree.Documents] renders
// the apps, kustomizations and charts among those files, and returns each [Document] that may hold objects: a whole
// file, or one object that has been built. Package manifest decodes them. Each file is read once, through whatever
// deploys it.
//
// Each [File] has a [Use], which says whether it was read, and if not, why. That is what lets a check tell which parts
// of a change it has seen. A file's Use is final only after Documents, since a build shows which files are its inputs.
//
// A change has two trees, the base and the head. The base is often a temporary copy that package gitref has made, so a
// file has a Name, which the user knows, and an Actual place on disk. [Compare] pairs the files of the two trees, and
// returns those that differ.
//
// Start reading at tree.go, and go on to walk.go and documents.go.
package source
