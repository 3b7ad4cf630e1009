package manifest

import (
	"bytes"
	"slices"

	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/karmadapn/karmadapn/internal/manifest/yamldoc"
)

// Reference is an object that a pod needs. What the pod marks as optional is none.
type Reference struct {
	Kind, Name string
	// DataKey is the key of a ConfigMap or a Secret that the pod reads, or "" if the object itself is enough.
	DataKey string
	// ToPull marks an image pull secret. A pod starts without it if its images are public.
	ToPull bool
	// Unmounted marks a volume that no container mounts. The kubelet skips it, so a running pod does not prove it there.
	Unmounted bool
}

// In returns the object that a pod in some namespace refers to.
func (r Reference) In(namespace string) Key {
	switch r.Kind {
	case "PriorityClass":
		return Key{Group: schedulingv1.GroupName, Kind: r.Kind, Name: r.Name}
	case "Namespace":
		return Key{Kind: r.Kind, Name: r.Name}
	}
	return Key{Kind: r.Kind, Namespace: namespace, Name: r.Name}
}

// referenceSite is a place in a pod's spec that names an object. Lists on the way are gone through item by item.
type referenceSite struct {
	path            []string
	kind, nameField string
}

var volumeReferenceSites = []referenceSite{
	{[]string{"configMap"}, "ConfigMap", "name"},
	{[]string{"secret"}, "Secret", "secretName"},
	{[]string{"persistentVolumeClaim"}, "PersistentVolumeClaim", "claimName"},
	{[]string{"projected", "sources", "configMap"}, "ConfigMap", "name"},
	{[]string{"projected", "sources", "secret"}, "Secret", "name"},
	{[]string{"csi", "nodePublishSecretRef"}, "Secret", "name"},
	{[]string{"azureFile"}, "Secret", "secretName"},
	{[]string{"cephfs", "secretRef"}, "Secret", "name"},
	{[]string{"flexVolume", "secretRef"}, "Secret", "name"},
	{[]string{"iscsi", "secretRef"}, "Secret", "name"},
	{[]string{"rbd", "secretRef"}, "Secret", "name"},
}

var containerReferenceSites = []referenceSite{
	{[]string{"envFrom", "configMapRef"}, "ConfigMap", "name"},
	{[]string{"envFrom", "secretRef"}, "Secret", "name"},
	{[]string{"env", "valueFrom", "configMapKeyRef"}, "ConfigMap", "name"},
	{[]string{"env", "valueFrom", "secretKeyRef"}, "Secret", "name"},
}

// references lists, each once, what the pod of a workload or of a member needs.
func (d *document) references() []Reference {
	spec := d.node(PodPath(d.Group, d.Kind)...)
	var found referenceList
	// serviceAccount is the older name of the field, which counts if the newer one is empty.
	for _, field := range []string{"serviceAccountName", "serviceAccount"} {
		if account := yamldoc.Text(yamldoc.Child(spec, field)); account != "" {
			found.add(Reference{Kind: "ServiceAccount", Name: account})
			break
		}
	}
	found.add(Reference{Kind: "PriorityClass", Name: yamldoc.Text(yamldoc.Child(spec, "priorityClassName"))})
	for _, volume := range itemsOf(yamldoc.Child(spec, "volumes")) {
		found.addVolume(volume, spec)
	}
	for _, container := range containersOf(spec) {
		found.addSites(container, containerReferenceSites)
	}
	for _, secret := range itemsOf(yamldoc.Child(spec, "imagePullSecrets")) {
		found.add(Reference{Kind: "Secret", Name: yamldoc.Text(yamldoc.Child(secret, "name")), ToPull: true})
	}
	return d.withoutOwnClaims(found)
}

// withoutOwnClaims drops the claims of the volumes that a StatefulSet's claim templates replace.
func (d *document) withoutOwnClaims(found []Reference) []Reference {
	for _, template := range itemsOf(d.node("spec", "volumeClaimTemplates")) {
		for _, volume := range itemsOf(d.node("spec", "template", "spec", "volumes")) {
			if yamldoc.Text(yamldoc.Child(volume, "name")) != yamldoc.Text(yamldoc.Child(template, "metadata", "name")) {
				continue
			}
			name := yamldoc.Text(yamldoc.Child(volume, "persistentVolumeClaim", "claimName"))
			replaced := Reference{Kind: "PersistentVolumeClaim", Name: name}
			found = slices.DeleteFunc(found, func(r Reference) bool { return r == replaced })
		}
	}
	return found
}

type referenceList []Reference

func (l *referenceList) add(r Reference) {
	if r.Name != "" && !slices.Contains(*l, r) {
		*l = append(*l, r)
	}
}

func (l *referenceList) addVolume(volume, spec *yamldoc.Node) {
	var ofVolume referenceList
	ofVolume.addSites(volume, volumeReferenceSites)
	for _, r := range ofVolume {
		// The scheduler waits for a claim whether or not it is mounted.
		r.Unmounted = r.Kind != "PersistentVolumeClaim" && !isMounted(yamldoc.Text(yamldoc.Child(volume, "name")), spec)
		l.add(r)
	}
}

// isMounted reports whether any container of a pod mounts a volume.
func isMounted(volume string, spec *yamldoc.Node) bool {
	isIt := func(mount *yamldoc.Node) bool { return yamldoc.Text(yamldoc.Child(mount, "name")) == volume }
	return slices.ContainsFunc(containersOf(spec), func(container *yamldoc.Node) bool {
		return slices.ContainsFunc(itemsOf(yamldoc.Child(container, "volumeMounts")), isIt)
	})
}

// containersOf returns a pod's containers, the init containers first.
func containersOf(spec *yamldoc.Node) []*yamldoc.Node {
	initContainers := itemsOf(yamldoc.Child(spec, "initContainers"))
	containers := itemsOf(yamldoc.Child(spec, "containers"))
	if initContainers == nil {
		return containers
	}
	return slices.Concat(initContainers, containers)
}

func (l *referenceList) addSites(from *yamldoc.Node, sites []referenceSite) {
	for _, site := range sites {
		l.addSite(from, site)
	}
}

func (l *referenceList) addSite(n *yamldoc.Node, site referenceSite) {
	switch {
	case n == nil:
	case yamldoc.IsList(n):
		for _, item := range n.Content {
			l.addSite(item, site)
		}
	case len(site.path) > 0:
		l.addSite(yamldoc.Child(n, site.path[0]), referenceSite{site.path[1:], site.kind, site.nameField})
	case !isOptional(n):
		r := Reference{Kind: site.kind, Name: yamldoc.Text(yamldoc.Child(n, site.nameField))}
		r.DataKey = yamldoc.Text(yamldoc.Child(n, "key"))
		l.add(r)
		for _, item := range itemsOf(yamldoc.Child(n, "items")) {
			r.DataKey = yamldoc.Text(yamldoc.Child(item, "key"))
			l.add(r)
		}
	}
}

func isOptional(reference *yamldoc.Node) bool {
	optional := yamldoc.Child(reference, "optional")
	return optional != nil && yamldoc.Value(optional) == true
}

// itemsOf returns the items of a list, and nothing for nil or anything else.
func itemsOf(n *yamldoc.Node) []*yamldoc.Node {
	if n == nil || !yamldoc.IsList(n) {
		return nil
	}
	return n.Content
}

// referenceWords has a part of the name of every field by which a pod refers to an object that can be sent with it.
var referenceWords = []string{"onfigMap", "ecret", "serviceAccount", "claimName"}

// MayReferToObjects is false if a workload's text shows that it has no references, not even optional ones.
func MayReferToObjects(h *Header) bool {
	return slices.ContainsFunc(referenceWords, func(word string) bool { return bytes.Contains(h.JSON, []byte(word)) })
}
