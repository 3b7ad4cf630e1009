package resolve

import (
	"cmp"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/manifest/selector"
	"github.com/karmadapn/karmadapn/internal/policy/claim"
	"github.com/karmadapn/karmadapn/internal/policy/interpret"
)

// lackFinder decides whether a cluster has an object that pods need. It is safe for concurrent use.
type lackFinder struct {
	fleet *Fleet
	// makers has, by Secret, the objects of which an operator makes it.
	makers map[manifest.Key][]*Delivery
	// snapshot is empty if the input has none.
	snapshot *manifest.Snapshot
	provided providedObjects
}

// neededObject is a reference, with what is known of its object in any cluster.
type neededObject struct {
	reference manifest.Reference
	delivery  *Delivery
	// takenAlong is true if the workload's own propagateDeps asks for it.
	takenAlong bool
	// maybeSent is true if the input lacks it, and Karmada would send it if the control plane had it.
	maybeSent bool
	// lacksKey is true if its template lacks the key that is read. overridden is true if a cluster's copy can differ.
	lacksKey, overridden bool
}

// secretNameFields has, for the kinds of which an operator makes a Secret, where that is named if not as the object.
var secretNameFields = map[string][]string{
	"external-secrets.io/ExternalSecret": {"spec", "target", "name"},
	"bitnami.com/SealedSecret":           {"metadata", "name"},
	"cert-manager.io/Certificate":        {"spec", "secretName"},
}

func (f *Fleet) newLackFinder() *lackFinder {
	l := &lackFinder{fleet: f, snapshot: &manifest.Snapshot{}, makers: map[manifest.Key][]*Delivery{}}
	l.provided = f.providedObjects()
	for _, object := range f.State.Set.Objects {
		switch o := object.(type) {
		case *manifest.Snapshot:
			l.snapshot = o
		case *manifest.Template:
			if o.Pods == nil {
				l.addMaker(o)
			}
		}
	}
	return l
}

func (l *lackFinder) addMaker(t *manifest.Template) {
	path, makesSecret := secretNameFields[t.Group+"/"+t.Kind]
	if !makesSecret {
		return
	}
	name, _ := manifest.ValueAt(t.Content(), path...).(string)
	secret := manifest.Key{Kind: "Secret", Namespace: t.Namespace, Name: cmp.Or(name, t.Name)}
	l.makers[secret] = append(l.makers[secret], l.fleet.DeliveryOf(t.Key))
}

// isInEveryCluster is true of the objects that Kubernetes makes itself.
func isInEveryCluster(r manifest.Reference) bool {
	switch r.Kind {
	case "ServiceAccount":
		return r.Name == "default"
	case "ConfigMap":
		return r.Name == "kube-root-ca.crt"
	case "Namespace":
		return r.Name == metav1.NamespaceDefault || r.Name == metav1.NamespaceSystem || r.Name == metav1.NamespacePublic
	case "PriorityClass":
		_, isSystems := systemPriorityClasses[r.Name]
		return isSystems
	}
	return false
}

// providedObjects picks what the user says that every member has on its own.
type providedObjects []selector.Selector

func (f *Fleet) providedObjects() (provided providedObjects) {
	for _, pattern := range f.Config.Provided {
		picks, _ := selector.Parse(pattern) // it was checked when it was read
		provided = append(provided, picks)
	}
	return provided
}

func (p providedObjects) has(key manifest.Key) bool {
	picks := func(s selector.Selector) bool { return s.Matches(&manifest.Header{Key: key}) }
	return slices.ContainsFunc(p, picks)
}

// inDoubt returns those of a workload's references that have to be looked for cluster by cluster.
func (l *lackFinder) inDoubt(w *Workload, references []manifest.Reference) (doubted []neededObject) {
	f := l.fleet
	for _, r := range references {
		key := r.In(w.Key.Namespace)
		if isInEveryCluster(r) || l.provided.has(key) || l.namespaceIsAssumed(key) {
			continue
		}
		d := f.DeliveryOf(key)
		needed := neededObject{reference: r, delivery: d, takenAlong: slices.Contains(w.Dependencies, key)}
		if r.DataKey != "" && d.Template != nil && !d.Template.Trimmed() {
			needed.lacksKey = !hasDataKey(d.Template.Content(), r.DataKey)
			needed.overridden = f.Overrides.For(&d.Template.Header) != nil
		}
		if !d.Exists() && !l.snapshot.HasEvery("", key.Kind) {
			needed.maybeSent = needed.takenAlong || l.newPolicySelects(key)
		}
		if errors.Is(w.DependencyError, interpret.ErrAsksWebhook) && IsNeededKind(key) {
			continue // check reports that it is not known what goes along
		}
		goesAlong := d.Everywhere || needed.takenAlong && d.Exists()
		if !goesAlong || needed.lacksKey || needed.overridden || f.refusedByQuota[key] {
			doubted = append(doubted, needed)
		}
	}
	return doubted
}

// namespaceIsAssumed is true of a Namespace that the input lacks, and need not have. Nothing can be applied without
// it, so the control plane has it, and sends it to every member.
func (l *lackFinder) namespaceIsAssumed(key manifest.Key) bool {
	return key.Kind == "Namespace" && l.fleet.objects[key] == nil && !l.snapshot.HasEvery("", key.Kind)
}

// newPolicySelects reports whether an object could start to be sent, if the control plane had it.
func (l *lackFinder) newPolicySelects(key manifest.Key) bool {
	if key.Group != "" {
		return false
	}
	selecting := l.fleet.Claims.Claim(&manifest.Header{Key: key, APIVersion: "v1"}, nil).Policy
	return selecting != nil && claim.Edited(selecting)
}

// lackOf says whether a cluster will have an object. The surest evidence comes first.
func (l *lackFinder) lackOf(w *Workload, needed neededObject, c *Cluster) Lack {
	d := needed.delivery
	if c.contents.hasItsOwn(d.Key) {
		return NotLacking
	}
	if c.quotaRefuses(d) {
		return RefusedByQuota
	}
	always, ever := needed.takenAlong && d.Exists(), false
	if !always {
		always, ever = d.Reaches(c.ID, (*Workload).Reaches)
	}
	_, onceSent := c.contents.sent[d.Key]
	wasSent := c.WasSent(d)
	switch {
	case always:
		return l.lackOfKey(w, needed, c)
	case wasSent && (d.Preserved() || d.Key.Kind == "Namespace" && d.Own == nil), l.isMadeIn(d.Key, c):
		return NotLacking
	case !wasSent && !onceSent && l.isKnownIn(c, needed):
		return NotLacking
	case ever:
		return SentInSomeRuns
	case wasSent || onceSent:
		return Withdrawn
	}
	return l.lackOfUnsent(w, needed, c)
}

// isKnownIn reports whether the member's objects include one or, if they are not listed, running pods refer to it.
func (l *lackFinder) isKnownIn(c *Cluster, needed neededObject) bool {
	if key := needed.delivery.Key; l.isListedIn(c, key) {
		return c.contents.objects[key] != nil
	}
	return c.contents.isProved(needed)
}

func (l *lackFinder) isListedIn(c *Cluster, key manifest.Key) bool {
	return c.contents.lists(key) || l.snapshot.HasEvery(c.Name, key.Kind)
}

func (l *lackFinder) isMadeIn(secret manifest.Key, c *Cluster) bool {
	return slices.ContainsFunc(l.makers[secret], func(maker *Delivery) bool {
		always, _ := maker.Reaches(c.ID, (*Workload).Reaches)
		return always
	})
}

// lackOfUnsent is for an object that Karmada is not known to send, and that the cluster is not known to have.
func (l *lackFinder) lackOfUnsent(w *Workload, needed neededObject, c *Cluster) Lack {
	d := needed.delivery
	listed := l.isListedIn(c, d.Key)
	switch {
	case needed.maybeSent && l.runsWith(w, needed), needed.maybeSent && l.makers[d.Key] != nil:
		return NotLacking // the control plane has it, or makes it
	case needed.maybeSent, d.Key.Kind == "Namespace" && !d.Exists():
		return Unheard
	case d.Template != nil && d.Template.Class != nil && d.Template.Stored && !listed:
		return Unheard // the control plane has classes for its own scheduler too
	case d.Exists():
		return NotSent
	case listed:
		return NotListed
	case c.RunsPodsOf(w) && w.storedVersion() == nil:
		return NotLacking // nothing says that the reference is new
	}
	return Unheard
}

// runsWith reports whether a workload runs in some cluster in which an object is in use.
func (l *lackFinder) runsWith(w *Workload, needed neededObject) bool {
	for id := range w.Existing {
		c := l.fleet.Clusters[id]
		if c.RunsPodsOf(w) && (w.storedVersion() == nil || c.contents.isProved(needed)) {
			return true
		}
	}
	return false
}

// lackOfKey looks for the key that pods read in an object that the cluster gets.
func (l *lackFinder) lackOfKey(w *Workload, needed neededObject, c *Cluster) Lack {
	t, key := needed.delivery.Template, needed.reference.DataKey
	lacksKey := needed.lacksKey
	if needed.overridden {
		received := l.fleet.Received(t, c.ID)
		lacksKey = received != nil && !hasDataKey(received, key)
	}
	if !lacksKey {
		return NotLacking
	}
	// If pods already read a key that the file never had, then something else writes it.
	neverInFile := t.Stored
	if t.Before != nil && !t.Before.Head().Trimmed() {
		neverInFile = !hasDataKey(t.Before.Head().Content(), key)
	}
	isRead := c.RunsPodsOf(w) && slices.Contains(w.referencesInUse(w.Existing[c.ID]), needed.reference)
	if needed.lacksKey && neverInFile && isRead && !needed.overridden || isFilledByKubernetes(t) {
		return NotLacking
	}
	return KeyMissing
}

func isFilledByKubernetes(t *manifest.Template) bool {
	return t.Annotations["kubernetes.io/service-account.name"] != ""
}

func hasDataKey(content manifest.Fields, key string) bool {
	return slices.ContainsFunc([]string{"data", "stringData", "binaryData"}, func(field string) bool {
		_, has := manifest.Dig(content, field)[key]
		return has
	})
}
