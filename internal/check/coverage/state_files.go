package coverage

import (
	"github.com/karmadapn/karmadapn/internal/common/repository"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/source"
)

// manifestInState returns an object that the change has put into a state file under the given paths, and that looks
// like a manifest. Whatever applies those paths would apply it, while the check takes it as already there.
// It returns nil if there is none.
func (c *Change) manifestInState(change source.Change) *manifest.Header {
	if c.sides.Base == nil || c.sides.State == nil || change.After == nil || change.After.Use != source.Reserved {
		return nil
	}
	isNewFile := change.Before == nil || change.Moved && change.Before.Use != source.Reserved
	file := repository.Real(change.After.Name)
	isInFile := map[string]bool{}
	for _, o := range c.sides.State.Objects {
		h := o.Head()
		changed := c.byKey[h.Key]
		leftManifests := changed != nil && changed.after == nil
		if !isNewFile && !leftManifests || !isWrittenByHand(o) {
			continue
		}
		if _, known := isInFile[h.File]; !known {
			isInFile[h.File] = repository.Real(h.File) == file
		}
		if isInFile[h.File] {
			return h
		}
	}
	return nil
}

// isWrittenByHand is true of a template or a policy that comes neither from a snapshot nor from a server.
func isWrittenByHand(o manifest.Object) bool {
	switch o.(type) {
	case *manifest.Template, *manifest.Policy, *manifest.Override:
		return o.Head().UID == "" && !o.Head().Trimmed()
	}
	return false
}
