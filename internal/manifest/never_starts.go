package manifest

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/manifest/yamldoc"
)

// whyNeverStarts finds what the API server takes in a pod template, and no kubelet can run. Otherwise it returns "".
func (d *document) whyNeverStarts() string {
	spec := d.node(PodPath(d.Group, d.Kind)...)
	for _, container := range containersOf(spec) {
		if why := whyContainerNeverStarts(container, spec); why != "" {
			return "the container " + yamldoc.Text(yamldoc.Child(container, "name")) + " " + why
		}
	}
	for _, volume := range itemsOf(yamldoc.Child(spec, "volumes")) {
		name := yamldoc.Text(yamldoc.Child(volume, "name"))
		if !isKnownMedium(yamldoc.Text(yamldoc.Child(volume, "emptyDir", "medium"))) && isMounted(name, spec) {
			return "the volume " + name + " cannot be mounted. Set its medium to Memory or HugePages, or leave that out"
		}
	}
	return ""
}

func whyContainerNeverStarts(container, spec *yamldoc.Node) string {
	security := func(field string) string {
		own, ofPod := yamldoc.Child(container, "securityContext", field), yamldoc.Child(spec, "securityContext", field)
		return yamldoc.Text(cmp.Or(own, ofPod))
	}
	if security("runAsUser") == "0" && security("runAsNonRoot") == "true" {
		return "has both runAsNonRoot and runAsUser 0, which the kubelet refuses. Change one of them"
	}
	image := yamldoc.Text(yamldoc.Child(container, "image"))
	if image != strings.TrimSpace(image) || strings.HasSuffix(image, ":") {
		return "has an image with an empty tag, or with space around it. Correct the image"
	}
	return ""
}

func isKnownMedium(medium string) bool {
	isHugePages := strings.HasPrefix(medium, string(corev1.StorageMediumHugePages))
	return medium == "" || medium == string(corev1.StorageMediumMemory) || isHugePages || IsPlaceholder(medium)
}
