package lint

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// podLabel is one label of the pods in a namespace.
type podLabel struct{ namespace, key, value string }

// services reports the propagated Services that can be missing from a cluster that runs their pods.
func (l *linter) services() {
	var byLabel map[podLabel][]*resolve.Workload
	for _, service := range l.prediction.Fleet.Workloads {
		if service.Key.Group != "" || service.Key.Kind != "Service" || service.Claim.Policy == nil {
			continue
		}
		selector := serviceSelector(service.Header)
		if len(selector) == 0 || l.maySpreadByOtherMeans(service) {
			continue
		}
		if byLabel == nil {
			byLabel = workloadsByPodLabel(l.prediction.Fleet)
		}
		for _, w := range candidatesFor(service.Key.Namespace, selector, byLabel) {
			l.serviceApart(service, selector, w)
		}
	}
}

func serviceSelector(h *manifest.Header) labels.Set {
	selector := labels.Set{}
	for key, value := range manifest.Dig(h.Content(), "spec", "selector") {
		selector[key] = fmt.Sprint(value)
	}
	return selector
}

// maySpreadByOtherMeans reports whether a MultiClusterService sends a Service to clusters that its policy does not.
func (l *linter) maySpreadByOtherMeans(service *resolve.Workload) bool {
	key := service.Key
	key.Group = "networking.karmada.io"
	key.Kind = "MultiClusterService"
	return l.prediction.Fleet.Object(key) != nil
}

func workloadsByPodLabel(fleet *resolve.Fleet) map[podLabel][]*resolve.Workload {
	byLabel := map[podLabel][]*resolve.Workload{}
	for _, w := range fleet.Workloads {
		pods := w.Works.Usual().Pods
		if pods == nil {
			continue
		}
		for key, value := range pods.Labels {
			label := podLabel{w.Key.Namespace, key, value}
			byLabel[label] = append(byLabel[label], w)
		}
	}
	return byLabel
}

// candidatesFor returns the workloads that have the rarest of a selector's labels.
func candidatesFor(namespace string, selector labels.Set, byLabel map[podLabel][]*resolve.Workload) []*resolve.Workload {
	var lists [][]*resolve.Workload
	for key, value := range selector {
		lists = append(lists, byLabel[podLabel{namespace, key, value}])
	}
	return slices.MinFunc(lists, func(a, b []*resolve.Workload) int { return len(a) - len(b) })
}

func (l *linter) serviceApart(service *resolve.Workload, selector labels.Set, w *resolve.Workload) {
	p := l.prediction
	selects := labels.SelectorFromValidatedSet(selector)
	if !selects.Matches(labels.Set(w.Works.Usual().Pods.Labels)) {
		return
	}
	var clusters []string
	for _, cluster := range w.FeasibleClusters {
		_, targeted := p.Targeted(w, cluster)
		if w.Effective(cluster, p.Range(w, cluster).Max, targeted) == 0 {
			continue
		}
		pods := w.Works.For(cluster).Pods
		hasService, _ := p.Targeted(service, cluster)
		if !hasService && pods != nil && selects.Matches(labels.Set(pods.Labels)) {
			clusters = append(clusters, p.Fleet.Clusters[cluster].Name)
		}
	}
	if clusters == nil {
		return
	}
	f := l.addAbout(about(podsElsewhere, append([]string{w.String()}, clusters...)...),
		finding.ServiceApart, service, service.Header.Source,
		"pods of %s can run in %s without it, since Karmada schedules each object alone. "+
			"Give the Service a policy that names every cluster that the pods can go to",
		w, result.Enumerate(clusters, "clusters"))
	f.Group = string(podsElsewhere)
}
