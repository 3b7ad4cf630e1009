package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/karmadapn/karmadapn/internal/common/prose"
	"github.com/karmadapn/karmadapn/internal/source"
	"github.com/karmadapn/karmadapn/internal/source/helm"
)

// karmadaAPIs are the kinds that every Karmada API server has, and that a chart may ask about.
var karmadaAPIs = strings.Fields(`apiextensions.k8s.io/v1/CustomResourceDefinition cluster.karmada.io/v1alpha1/Cluster
	policy.karmada.io/v1alpha1/PropagationPolicy policy.karmada.io/v1alpha1/ClusterPropagationPolicy
	policy.karmada.io/v1alpha1/OverridePolicy policy.karmada.io/v1alpha1/ClusterOverridePolicy
	policy.karmada.io/v1alpha1/FederatedResourceQuota policy.karmada.io/v1alpha1/ClusterTaintPolicy
	autoscaling.karmada.io/v1alpha1/FederatedHPA autoscaling.karmada.io/v1alpha1/CronFederatedHPA
	apps.karmada.io/v1alpha1/WorkloadRebalancer config.karmada.io/v1alpha1/ResourceInterpreterCustomization
	networking.karmada.io/v1alpha1/MultiClusterService networking.karmada.io/v1alpha1/MultiClusterIngress
	multicluster.x-k8s.io/v1alpha1/ServiceExport multicluster.x-k8s.io/v1alpha1/ServiceImport
	work.karmada.io/v1alpha2/ResourceBinding`)

// Capabilities returns what a chart can ask about, as far as a state tells: its CRDs, and its members' APIs and oldest
// release of Kubernetes.
func Capabilities(state *Set) helm.Cluster {
	capabilities := helm.Cluster{APIs: slices.Clone(karmadaAPIs)}
	for kind, definition := range DefinitionsIn(state) {
		for _, served := range definition.Served {
			capabilities.APIs = append(capabilities.APIs, kind.Group+"/"+served+"/"+kind.Kind)
		}
	}
	var oldest *utilversion.Version
	for _, c := range All[*Cluster](state) {
		for _, api := range c.Status.APIEnablements {
			for _, resource := range api.Resources {
				capabilities.APIs = append(capabilities.APIs, api.GroupVersion+"/"+resource.Kind)
			}
		}
		own, err := utilversion.ParseGeneric(c.Status.KubernetesVersion)
		if err == nil && (oldest == nil || own.LessThan(oldest)) {
			oldest = own
			capabilities.KubeVersion = c.Status.KubernetesVersion
		}
	}
	return capabilities
}

// renderingNotices says which destination was taken for Karmada, and what was not rendered or had to be assumed.
func renderingNotices(r *source.Rendering) (notices []Notice) {
	add := func(at Source, object, format string, args ...any) {
		problem := Problem{Source: at, Object: object, Cause: fmt.Sprintf(format, args...)}
		notices = append(notices, Notice{Problem: problem, Kind: Rendered})
	}
	if d := r.Destinations; d.Reason != "" && len(d.Karmada) > 0 {
		others := ""
		if len(d.Others) > 0 {
			others = ", and what goes to " + prose.FirstFew(mostNamed, d.Others) + " is left out"
		}
		add(Source{}, "", "the destination %s is taken to be Karmada, because %s%s. --destination names another",
			d.Karmada[0], d.Reason, others)
	}
	if len(r.Gaps) > 0 {
		var subjects []string
		for _, gap := range r.Gaps {
			subjects = append(subjects, cmp.Or(gap.Object, gap.File))
		}
		first := r.Gaps[0]
		add(Source{File: first.File, Line: first.Line}, first.Object,
			"not rendered in full, so some pods may be missing: %s. Here, %s",
			prose.FirstFew(mostNamed, slices.Compact(subjects)), first.Cause)
	}
	var pinned, absent []string
	for _, app := range r.Apps {
		if len(app.Revisions) > 0 && app.Gaps == nil {
			pinned = append(pinned, fmt.Sprintf("%s (%s)", app, app.Revisions[0]))
		}
		absent = append(absent, app.Absent...)
	}
	if pinned != nil {
		add(Source{}, "", "rendered from the files at hand, and not from the revision that is named: %s",
			prose.FirstFew(mostNamed, pinned))
	}
	if absent != nil {
		slices.Sort(absent)
		add(Source{}, "", "optional, not in the files, and so taken to be absent: %s",
			prose.FirstFew(mostNamed, slices.Compact(absent)))
	}
	return notices
}

// mostNamed is how many apps or destinations a message lists.
const mostNamed = 3

// appClashes words the problem of an object that an app deploys under a name that is taken.
type appClashes struct {
	// deployers has the app that first deployed each object, where one did.
	deployers map[Key]*source.App
	reported  map[[2]*source.App]bool
}

// reword takes the conflicts of one document, whose app may be nil. It keeps one for each pair of apps, since two
// environments repeat all their names.
func (c appClashes) reword(app *source.App, objects []Object, conflicts Problems) (kept Problems) {
	for _, conflict := range conflicts {
		i := slices.IndexFunc(objects, func(o Object) bool { return o.Head().String() == conflict.Object })
		other := c.deployers[objects[i].Head().Key]
		pair := [2]*source.App{other, app}
		switch {
		case other == app:
		case c.reported[pair]:
			continue
		case other == nil || app == nil:
			conflict.Cause = fmt.Sprintf("%s deploys another object of this name. Leave out the files that are not "+
				"deployed with --exclude", cmp.Or(other, app))
		default:
			conflict.Cause = fmt.Sprintf("%s in %s and %s in %s deploy it differently. If they are two environments, "+
				"give one to -f, or leave the other out with --exclude",
				other, other.WrittenIn, app, app.WrittenIn)
		}
		c.reported[pair] = true
		kept = append(kept, conflict)
	}
	for i := 0; app != nil && i < len(objects); i++ {
		if key := objects[i].Head().Key; c.deployers[key] == nil && conflicts == nil {
			c.deployers[key] = app
		}
	}
	return kept
}
