package source

import (
	"os"
	"path/filepath"

	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// AddDependency lists the files of a path that something has rendered, such as the chart of an Argo CD Application.
// Those that the given paths do not hold count as part of what needs them.
// So do the charts among the others and, if what needs them alters their objects, the manifests and kustomizations.
func (t *Tree) AddDependency(p Path, neededBy string, isAltered bool) {
	info, err := os.Stat(p.Name)
	if err != nil {
		return
	}
	t.paths = append(t.paths, p)
	w := t.newWalker(len(t.paths) - 1)
	if !info.IsDir() {
		f := w.addFile(p.Name, Other, "")
		if f.Use != BuildInput {
			f.NeededBy = neededBy
		}
		return
	}
	alreadyListed := len(t.Files)
	w.walk(p.Name, Other, "")
	isBuilt := map[*File]bool{}
	for _, actual := range kustomize.Dependencies(p.Name, t.readFile) {
		relative, _ := filepath.Rel(kustomize.Real(p.Name), actual) // both are absolute
		isBuilt[w.addFile(filepath.Join(p.Name, relative), Other, "")] = true
	}
	for i, f := range t.Files {
		isLoose := !f.isClaimed && (isBuilt[f] || Within(t.absolute(f.Actual), t.absolute(p.Name)))
		isPatched := isAltered && isLoose && (f.Use == BuildInput || f.Use == Manifest) && !t.mayHaveApps(f.Actual)
		if i >= alreadyListed || isLoose && f.Chart != "" || isPatched {
			f.NeededBy = neededBy
			f.IsAltered = f.IsAltered || isPatched
		}
	}
}
