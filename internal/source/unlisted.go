package source

import (
	"cmp"
	"context"

	"github.com/karmadapn/karmadapn/internal/source/gitops"
)

// Pair makes two trees the sides of one change. locate gives the base's copy of a path of the working tree.
//
// It looks for kustomizations that another one lists on one side, and not on the other. There they are not built on
// their own: taking one off the list deletes its objects, and putting one on adds them.
func Pair(base, head *Tree, sameNames bool, locate func(name string) string) {
	base.head, head.base = head, base
	base.locateInBase = locate
	base.renderers = head.renderers
	base.sameNames, head.sameNames = sameNames, sameNames
	before := base.kustomizationsByKey(sameNames)
	after := head.kustomizationsByKey(sameNames)
	markUnlisted(before, after)
	markUnlisted(after, before)
}

// leaveOutUndeployed does the same for the files that an app deploys on the other side of a change, and none on this.
func (t *Tree) leaveOutUndeployed(ctx context.Context) {
	other := cmp.Or(t.base, t.head)
	if other == nil {
		return
	}
	other.followApps(ctx)
	if other.repository == nil {
		return
	}
	deployed := other.filesByKey(t.sameNames)
	for key, f := range t.filesByKey(t.sameNames) {
		if twin := deployed[key]; twin == nil || !twin.isClaimed || f.isClaimed {
			continue
		}
		f.isClaimed = true
		if f.Use != Excluded && f.Use != Reserved && !gitops.MayBeIn(f.readAhead()) {
			f.Use = NotDeployed
		}
	}
}

// markUnlisted marks, on the other side, the kustomizations that are included by one which both sides have.
func markUnlisted(listing, other map[string]*kustomization) {
	keys := map[string]string{}
	for key, k := range listing {
		keys[k.actual] = key
	}
	for key, k := range listing {
		if other[key] == nil {
			continue
		}
		for _, actual := range k.outline.Includes {
			if part := other[keys[actual]]; part != nil {
				part.unlisted = true // it makes no difference to one that is still included
			}
		}
	}
}

func (t *Tree) kustomizationsByKey(sameNames bool) map[string]*kustomization {
	byKey := map[string]*kustomization{}
	for i, list := range t.kustomizations {
		for _, k := range list {
			byKey[t.key(i, k.dir, sameNames)] = k
		}
	}
	return byKey
}
