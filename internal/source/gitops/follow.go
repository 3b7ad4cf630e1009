package gitops

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// maxApps limits the apps that follow from one start. Templates can make apps without end.
const maxApps = 10_000

// Start is a file, a kustomization or a chart that holds apps.
type Start struct {
	// File is what another start reads if it deploys this one: the file itself, kustomization.yaml or Chart.yaml.
	File    string
	Objects []built.Object
	// Read has the files that went into Objects, if those were built.
	Read []string
}

// request is an object that asks for apps.
type request struct {
	object built.Object
	head   built.Head
	parent *App
	from   *expansion
}

// expansion is all that follows from one start.
type expansion struct {
	Start
	apps    []*App
	waiting []request
	// seen has the names of the requests so far. An app often deploys its own manifest.
	seen map[string]bool
	// deployed has the objects that apps can refer to.
	deployed []referable
}

// Follow returns the apps that some starts lead to. A start that another one deploys counts only through that other,
// which may patch it.
func Follow(ctx context.Context, w *Workspace, starts []Start) []*App {
	var expansions []*expansion
	for _, start := range starts {
		e := &expansion{Start: start, seen: map[string]bool{}}
		e.take(start.Objects, nil)
		expansions = append(expansions, e)
	}
	f := &follower{Workspace: w, loose: newLooseObjects(w)}
	for ctx.Err() == nil {
		var round []request
		for _, e := range expansions {
			round = append(round, e.nextRound()...)
		}
		if round == nil {
			break
		}
		results := make([][]*App, len(round))
		parallel.Each(ctx, len(round), func(i int) { results[i] = f.appsOf(ctx, round[i]) })
		for i, apps := range results {
			for _, app := range apps {
				round[i].from.add(w, app)
			}
		}
	}
	var apps []*App
	for _, e := range withoutCovered(expansions) {
		apps = append(apps, e.apps...)
	}
	return apps
}

// follower renders requests.
type follower struct {
	*Workspace
	loose *looseObjects
}

func (f *follower) appsOf(ctx context.Context, r request) []*App {
	app := &App{Head: r.head, Origin: r.object, Parent: r.parent}
	switch r.head.Kind {
	case "ApplicationSet":
		return f.generate(ctx, app)
	case "Application":
		f.renderApplication(app, r.object.JSON)
	case "Kustomization":
		f.renderKustomization(app, f.referencesOf(r, app))
	case "HelmRelease":
		f.renderHelmRelease(app, f.referencesOf(r, app))
	default:
		app.Err = fmt.Errorf("kind: must be written %s", followedKindOf(r.head))
	}
	return []*App{app}
}

// nextRound takes the waiting requests whose ConfigMaps, Secrets and sources have been deployed. If there are none, it
// takes those that may yet deploy more, and the HelmReleases last.
func (e *expansion) nextRound() []request {
	mayDeployMore := func(r request) bool { return r.head.Kind != "HelmRelease" }
	for _, isNext := range []func(request) bool{e.hasReferencesOf, mayDeployMore} {
		var round, rest []request
		for _, r := range e.waiting {
			if isNext(r) {
				round = append(round, r)
			} else {
				rest = append(rest, r)
			}
		}
		if round != nil {
			e.waiting = rest
			return round
		}
	}
	round := e.waiting
	e.waiting = nil
	return round
}

// add records a rendered app, and queues the apps that it deploys.
func (e *expansion) add(w *Workspace, app *App) {
	e.apps = append(e.apps, app)
	if len(e.apps) > maxApps {
		app.Err = fmt.Errorf("it leads to more than the limit of %d apps", maxApps)
		app.mayHoldApps = true
		e.waiting = nil
		return
	}
	objects := slices.Clone(app.Objects)
	for _, name := range app.Manifests {
		text, _ := w.Disk.Read(name) // the reader reports a file that cannot be read or parsed
		if MayBeIn(text) {
			inFile, _ := w.Disk.Split(name, text)
			objects = append(objects, inFile...)
			continue
		}
		app.hasOthers = true
		app.hasPolicies = app.hasPolicies || bytes.Contains(text, []byte(policyGroup+"/v"))
	}
	e.take(objects, app)
}

const policyGroup = "policy.karmada.io"

// take sorts the objects of a start or of an app. parent is nil for a start.
func (e *expansion) take(objects []built.Object, parent *App) {
	for _, object := range objects {
		head := object.Head()
		if parent != nil {
			head.Metadata.Namespace = cmp.Or(head.Metadata.Namespace, parent.Namespace)
			parent.hasPolicies = parent.hasPolicies || head.Group() == policyGroup
			parent.hasOthers = parent.hasOthers || !MayBeIn(object.JSON)
		}
		switch {
		case isReferable(head):
			e.deployed = append(e.deployed, referable{object, head})
		case followedKindOf(head) != "" && !e.seen[nameOf(head)]:
			e.seen[nameOf(head)] = true
			if parent != nil {
				parent.mayHoldApps = true
			}
			e.waiting = append(e.waiting, request{object, head, parent, e})
		}
	}
}

// withoutCovered drops each expansion whose start another one reads. Of two that read each other, the first stays.
func withoutCovered(all []*expansion) []*expansion {
	readers := map[string][]int{}
	for i, e := range all {
		read := slices.Clone(e.Read)
		for _, app := range e.apps {
			read = append(read, app.Read...)
		}
		slices.Sort(read)
		for _, name := range slices.Compact(read) {
			readers[kustomize.Real(name)] = append(readers[kustomize.Real(name)], i)
		}
	}
	readersOf := make([][]int, len(all))
	for i, e := range all {
		readersOf[i] = readers[kustomize.Real(e.File)]
	}
	var kept []*expansion
	for i, e := range all {
		covers := func(other int) bool { return other != i && (other < i || !slices.Contains(readersOf[other], i)) }
		if !slices.ContainsFunc(readersOf[i], covers) {
			kept = append(kept, e)
		}
	}
	return kept
}
