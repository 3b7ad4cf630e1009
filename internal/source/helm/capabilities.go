package helm

import (
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// Cluster is what is known of the API server that a release goes to.
type Cluster struct {
	// KubeVersion may be empty, for the release of Kubernetes that Helm assumes.
	KubeVersion string
	// APIs has what it serves besides Kubernetes's stable APIs, as GROUP/VERSION/KIND.
	APIs []string
}

func (c Cluster) capabilities() *common.Capabilities {
	capabilities := common.DefaultCapabilities.Copy()
	if version, err := common.ParseKubeVersion(c.KubeVersion); err == nil {
		capabilities.KubeVersion = *version
	}
	// Helm's own list has alpha and beta versions that no server offers any longer.
	kinds := slices.Clone(c.APIs)
	for kind := range scheme.Scheme.AllKnownTypes() {
		isStable := !strings.Contains(kind.Version, "alpha") && !strings.Contains(kind.Version, "beta")
		if isStable && kind.Version != runtime.APIVersionInternal {
			kinds = append(kinds, kind.GroupVersion().String()+"/"+kind.Kind)
		}
	}
	apis := slices.Clone(kinds)
	for _, kind := range kinds {
		apis = append(apis, path.Dir(kind))
	}
	slices.Sort(apis)
	capabilities.APIVersions = slices.Compact(apis)
	return capabilities
}

// withOverrides applies a release's own --kube-version and --api-versions.
func withOverrides(server *common.Capabilities, release Release) (*common.Capabilities, error) {
	capabilities := server.Copy()
	capabilities.APIVersions = slices.Concat(server.APIVersions, release.APIVersions)
	if release.KubeVersion == "" {
		return capabilities, nil
	}
	version, err := common.ParseKubeVersion(release.KubeVersion)
	if err != nil {
		return nil, err
	}
	capabilities.KubeVersion = *version
	return capabilities, nil
}
