// Package gitops works out what Argo CD and Flux would deploy from a repository. It fetches nothing and runs nothing.
//
// [Follow] starts from the Applications, ApplicationSets, Kustomizations and HelmReleases that were found in the files,
// and renders what each names, through packages helm and kustomize. Where that holds more such objects, it goes on.
// Each gives an [App]. What cannot be rendered here, such as a remote chart, is a gap with a fingerprint of all that
// it depends on, so that a check can tell whether a change touches it. [ChooseDestinations] then says which of the
// apps go to Karmada.
//
// Start reading at follow.go. The files of each controller start with its name.
package gitops
