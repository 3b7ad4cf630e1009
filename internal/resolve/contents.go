package resolve

import (
	"maps"
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// Sent records which of the objects that pods can need Karmada has sent to one member. Only a predicted state has
// one. Without it, a prediction that starts there could not tell a deleted object from one that the input never had.
type Sent struct {
	manifest.Header
	// Objects is true of what the member has, and false of what Karmada has taken away again or a quota has refused.
	Objects map[manifest.Key]bool
}

// SentKey is the key of a member's Sent.
func SentKey(member string) manifest.Key {
	return manifest.Key{Member: member, Group: manifest.SnapshotGroup, Kind: "Sent", Name: member}
}

// IsNeededKind reports whether pods can refer to an object, and then cannot start without it.
func IsNeededKind(key manifest.Key) bool {
	kinds := []string{"ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim"}
	return key.Group == "" && slices.Contains(kinds, key.Kind) || key.Kind == "PriorityClass" && manifest.AdmitsPods(key)
}

// contents is what the input tells of the objects that a member has at the start. Its keys name no member.
type contents struct {
	// objects has those that are given for the member.
	objects map[manifest.Key]manifest.Object
	// listed has a key without a name for each kind and namespace of which an object is given.
	listed map[manifest.Key]bool
	// sent is as in Sent.
	sent map[manifest.Key]bool
	// inUse returns what running pods refer to, and their namespaces. It is false of what none of them mounts or reads.
	inUse func() map[manifest.Key]bool
}

// resolveContents sorts the members' objects, other than Nodes and Pods, by cluster.
func (f *Fleet) resolveContents() {
	for _, c := range f.Clusters {
		c.contents.inUse = sync.OnceValue(c.objectsInUse)
	}
	for _, object := range f.State.Set.Objects {
		key := object.Head().Key
		if key.Member == "" || key.Kind == "Pod" || key.Kind == "Node" {
			continue
		}
		if c := f.Cluster(key.Member); c != nil {
			c.contents.add(object)
		}
	}
}

func (c *contents) add(object manifest.Object) {
	if sent, isRecord := object.(*Sent); isRecord {
		c.sent = sent.Objects
		return
	}
	memberObject, _ := object.(*manifest.MemberObject)
	if memberObject != nil && memberObject.NeverStarted {
		return
	}
	if c.objects == nil {
		c.objects = map[manifest.Key]manifest.Object{}
		c.listed = map[manifest.Key]bool{}
	}
	key := object.Head().Key
	key.Member = ""
	c.objects[key] = object
	if memberObject != nil && memberObject.Predicted {
		return
	}
	key.Name = ""
	c.listed[key] = true
	key.Namespace = ""
	c.listed[key] = true
}

// lists reports whether the input would have an object if the member did. An export that has one object of a kind in a
// namespace has them all, and a namespace that the member lacks has none.
func (c *contents) lists(key manifest.Key) bool {
	if c.listed == nil {
		return false
	}
	kind := manifest.Key{Group: key.Group, Kind: key.Kind, Namespace: key.Namespace}
	if c.listed[kind] {
		return true
	}
	kind.Namespace = ""
	namespace := manifest.Key{Kind: "Namespace", Name: key.Namespace}
	return c.listed[kind] && c.listed[manifest.Key{Kind: "Namespace"}] && c.objects[namespace] == nil
}

// hasItsOwn reports whether the member has an object that Karmada did not put there, and so does not touch.
func (c *contents) hasItsOwn(key manifest.Key) bool {
	object := c.objects[key]
	return object != nil && object.Head().Labels[managedLabel] != "true"
}

// isProved reports whether pods run with an object as some new ones need to.
func (c *contents) isProved(needed neededObject) bool {
	isRead, isNamed := c.inUse()[needed.delivery.Key]
	return isRead || isNamed && needed.reference.Unmounted
}

// objectsInUse returns what the pods that run in a cluster prove to be there.
func (c *Cluster) objectsInUse() map[manifest.Key]bool {
	inUse := map[manifest.Key]bool{}
	add := func(namespace string, references []manifest.Reference) {
		inUse[manifest.Key{Kind: "Namespace", Name: namespace}] = true
		for _, r := range references {
			key := r.In(namespace)
			inUse[key] = inUse[key] || !r.Unmounted
		}
	}
	for _, group := range c.pods {
		if pod := group.Pod; pod.Spec.NodeName != "" && !pod.Starting {
			add(pod.Namespace, pod.References)
		}
	}
	for _, w := range c.Start.Residents {
		if c.RunsPodsOf(w) {
			add(w.Key.Namespace, w.referencesInUse(w.Existing[c.ID]))
		}
	}
	return inUse
}

// RunsPodsOf reports whether some of a workload's pods run in the cluster at the start.
func (c *Cluster) RunsPodsOf(w *Workload) bool {
	existing := w.Existing[c.ID]
	if existing == nil || existing.Pods <= existing.Unstarted {
		return false
	}
	example := c.Start.Examples[w.OldPod()]
	return example == nil || example.Spec.NodeName == "" || !example.Starting
}

// referencesInUse returns what a workload's existing pods refer to, as far as its templates tell.
func (w *Workload) referencesInUse(existing *ExistingPods) []manifest.Reference {
	stored := w.storedVersion()
	switch {
	case stored == nil || !existing.Bound:
		return nil
	case !stored.KeepsReferences() && !existing.Rolled && ownPods(w.Template) != nil:
		return ownPods(w.Template).References // an older snapshot has none, and the file shows no change
	}
	return existing.Template.References
}

// DroppedClaims names the claims that a workload's stored template refers to, and that its new one does not.
func (w *Workload) DroppedClaims() (names []string) {
	if w.Header.Before == nil || w.Template == nil || ownPods(w.Template) == nil {
		return nil
	}
	stored := w.storedVersion()
	if stored == nil || ownPods(stored) == nil || !ownPods(stored).Volumes {
		return nil
	}
	kept := manifest.ClaimNames(&ownPods(w.Template).Spec)
	return slices.DeleteFunc(manifest.ClaimNames(&ownPods(stored).Spec), func(name string) bool {
		return slices.Contains(kept, name)
	})
}

// WasSent reports whether a cluster has an object from Karmada at the start.
func (c *Cluster) WasSent(d *Delivery) bool {
	if has, recorded := c.contents.sent[d.Key]; recorded {
		return has
	}
	isCopy := d.Exists() && c.contents.objects[d.Key] != nil && !c.contents.hasItsOwn(d.Key)
	return isCopy || d.boundTo(c)
}

// NeededDeliveries returns the deliveries of the objects that pods can need, and that Karmada sends or has sent.
func (f *Fleet) NeededDeliveries() []*Delivery {
	var deliveries []*Delivery
	seen := map[manifest.Key]bool{}
	add := func(key manifest.Key) {
		if IsNeededKind(key) && !seen[key] {
			seen[key] = true
			deliveries = append(deliveries, f.DeliveryOf(key))
		}
	}
	for _, w := range f.Workloads {
		add(w.Key)
		for _, key := range w.Dependencies {
			add(key)
		}
	}
	for _, c := range f.Clusters {
		for _, key := range slices.SortedFunc(maps.Keys(c.contents.sent), manifest.Key.Compare) {
			add(key)
		}
	}
	return deliveries
}

// SentAfter returns the record of what a cluster has been sent once a run has ended, or nil if there is nothing.
func (f *Fleet) SentAfter(c *Cluster, deliveries []*Delivery, final Targeting, deleted map[manifest.Key]bool) *Sent {
	objects := map[manifest.Key]bool{}
	for _, d := range deliveries {
		has, _ := d.Reaches(c.ID, final)
		_, recorded := c.contents.sent[d.Key]
		// A preserved copy is the member's own once it is deleted, so that pods go on proving it.
		if !has && !recorded && !c.WasSent(d) || deleted[d.Key] && d.Preserved() {
			continue
		}
		objects[d.Key] = has || c.WasSent(d) && d.Preserved()
	}
	for _, over := range c.OverQuota {
		if key := over.Object.Key; over.Certain && !c.WasSent(f.DeliveryOf(key)) {
			objects[key] = false // the member has refused to create it, whatever the binding says
		}
	}
	if len(objects) == 0 {
		return nil
	}
	return &Sent{Header: manifest.Header{Key: SentKey(c.Name), Stored: true}, Objects: objects}
}
