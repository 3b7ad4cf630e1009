package lint

import (
	"strings"
	"sync"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
)

// notices reports what the reader of the manifests noticed.
func (l *linter) notices() {
	applied := sync.OnceValue(l.appliedFiles)
	for _, n := range l.fleet.State.Set.Notices {
		object := objectName(n.Object)
		switch n.Kind {
		case manifest.UnknownField:
			f := l.addAbout(about(unknownField, n.Field), finding.UnknownField, object, n.Source,
				"%s: %s. kubectl may refuse it, and if not, what it does is not known", n.Field, n.Cause)
			f.Undecided = applied()[n.File]
		case manifest.UnknownRule:
			l.addAbout(about(unknownPolicyField, n.Field), finding.NotModelled, object, n.Source,
				"%s: %s. If a newer Karmada acts on it, the prediction may be wrong", n.Field, n.Cause)
		case manifest.InBase:
			problem := strings.TrimPrefix(n.Field+": "+n.Cause, ": ")
			f := l.addAbout(about(unreadInBase, n.Field, n.Cause), finding.Unread, object, n.Source,
				"this could not be read in the base, and is left out of it: %s", problem)
			f.Severity = result.Note
		case manifest.RepeatedKey:
			l.add(finding.RepeatedKey, object, n.Source, "%s", n.Cause)
		case manifest.Rendered:
			l.addAbout(about(unreadFile, n.Cause), finding.Rendering, object, n.Source, "%s", n.Cause)
		case manifest.Unread:
			l.addAbout(about(unreadFile, n.Cause), finding.Unread, object, n.Source, "%s", n.Cause)
		}
	}
}

// appliedFiles returns the files with an object that is being applied, and not merely stored.
func (l *linter) appliedFiles() map[string]bool {
	files := map[string]bool{}
	for _, o := range l.fleet.State.Set.Objects {
		if !o.Head().Stored {
			files[o.Head().File] = true
		}
	}
	return files
}
