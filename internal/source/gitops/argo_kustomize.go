package gitops

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

type argoKustomize struct {
	NamePrefix string   `json:"namePrefix"`
	NameSuffix string   `json:"nameSuffix"`
	Namespace  string   `json:"namespace"`
	Images     []string `json:"images"`
	Replicas   []struct {
		Name  string             `json:"name"`
		Count intstr.IntOrString `json:"count"`
	} `json:"replicas"`
	CommonLabels            map[string]string `json:"commonLabels"`
	LabelWithoutSelector    bool              `json:"labelWithoutSelector"`
	LabelIncludeTemplates   bool              `json:"labelIncludeTemplates"`
	CommonAnnotations       map[string]string `json:"commonAnnotations"`
	ExpandsAnnotations      bool              `json:"commonAnnotationsEnvsubst"`
	Patches                 []types.Patch     `json:"patches"`
	Components              []string          `json:"components"`
	IgnoreMissingComponents bool              `json:"ignoreMissingComponents"`
}

// buildKustomization builds a directory after the kustomize edit commands that Argo CD runs on it.
func (r argoRenderer) buildKustomization(source argoSource, dir string) ([]built.Object, error) {
	if source.Kustomize == nil {
		return r.build(r.app, kustomize.Target{Dir: dir})
	}
	o := source.Kustomize
	var replicas []types.Replica
	for _, entry := range o.Replicas {
		count, err := strconv.ParseInt(entry.Count.String(), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("kustomize.replicas: the count of %s is not a number", entry.Name)
		}
		replicas = append(replicas, types.Replica{Name: entry.Name, Count: count})
	}
	labels := map[string]string{}
	for key, value := range o.CommonLabels {
		labels[key] = r.expand(source, value)
	}
	edit := func(k *types.Kustomization) {
		k.NamePrefix = cmp.Or(o.NamePrefix, k.NamePrefix)
		k.NameSuffix = cmp.Or(o.NameSuffix, k.NameSuffix)
		k.Namespace = cmp.Or(o.Namespace, k.Namespace)
		for _, image := range o.Images {
			setImage(k, parseImage(r.expand(source, image)))
		}
		for _, replica := range replicas {
			k.Replicas = slices.DeleteFunc(k.Replicas, func(old types.Replica) bool { return old.Name == replica.Name })
			k.Replicas = append(k.Replicas, replica)
		}
		if len(labels) > 0 {
			k.Labels = append(k.Labels, types.Label{
				Pairs: labels, IncludeSelectors: !o.LabelWithoutSelector, IncludeTemplates: o.LabelIncludeTemplates,
			})
		}
		if k.CommonAnnotations == nil {
			k.CommonAnnotations = map[string]string{}
		}
		for key, value := range o.CommonAnnotations {
			if o.ExpandsAnnotations {
				value = r.expand(source, value)
			}
			k.CommonAnnotations[key] = value
		}
		k.Patches = append(k.Patches, o.Patches...)
		addComponents(k, dir, o.Components, o.IgnoreMissingComponents)
	}
	return r.build(r.app, kustomize.Target{Dir: dir, Edit: edit})
}

// parseImage reads the argument of kustomize edit set image: [OLD=]NAME[:TAG][@DIGEST].
func parseImage(text string) types.Image {
	old, rest, isRenamed := strings.Cut(text, "=")
	if !isRenamed {
		rest = text
	}
	var image types.Image
	image.Name, image.Digest, _ = strings.Cut(rest, "@")
	if colon := strings.LastIndex(image.Name, ":"); colon > strings.LastIndex(image.Name, "/") {
		image.Name, image.NewTag = image.Name[:colon], image.Name[colon+1:]
	}
	if isRenamed {
		image.Name, image.NewName = old, image.Name
	}
	return image
}

// setImage replaces the entry for an image. A * keeps that part of the old entry.
func setImage(k *types.Kustomization, image types.Image) {
	i := slices.IndexFunc(k.Images, func(old types.Image) bool { return old.Name == image.Name })
	if i < 0 {
		i = len(k.Images)
		k.Images = append(k.Images, types.Image{})
	}
	if image.NewName == "*" {
		image.NewName = k.Images[i].NewName
	}
	if image.NewTag == "*" {
		image.NewTag = k.Images[i].NewTag
	}
	k.Images[i] = image
}

func addComponents(k *types.Kustomization, dir string, components []string, ignoreMissing bool) {
	for _, name := range components {
		if !slices.Contains(k.Components, name) && (!ignoreMissing || exists(filepath.Join(dir, name))) {
			k.Components = append(k.Components, name)
		}
	}
}
