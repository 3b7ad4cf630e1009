package plan

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

const (
	// SyncWaveAnnotation orders the objects of one phase of an Argo CD sync.
	SyncWaveAnnotation = "argocd.argoproj.io/sync-wave"
	hookAnnotation     = "argocd.argoproj.io/hook"
	// helmWeightAnnotation is what Argo CD reads if an object has no sync wave.
	helmWeightAnnotation = "helm.sh/hook-weight"
	helmHookAnnotation   = "helm.sh/hook"
)

// The phases of a sync, in order.
const (
	preSync = iota - 1
	syncPhase
	postSync
)

// syncPosition is when Argo CD applies or prunes an object.
type syncPosition struct{ phase, wave int }

func (p syncPosition) compare(other syncPosition) int {
	return cmp.Or(cmp.Compare(p.phase, other.phase), cmp.Compare(p.wave, other.wave))
}

func positionOf(h *manifest.Header) syncPosition {
	wave, err := strconv.Atoi(h.Annotations[SyncWaveAnnotation])
	if err != nil {
		wave, _ = strconv.Atoi(h.Annotations[helmWeightAnnotation]) // Argo CD takes anything else for 0
	}
	return syncPosition{phase: phaseOf(h), wave: wave}
}

// phaseOf returns the first phase in which a hook runs.
func phaseOf(h *manifest.Header) int {
	hooks := strings.Split(cmp.Or(h.Annotations[hookAnnotation], h.Annotations[helmHookAnnotation]), ",")
	runsAt := func(names ...string) bool {
		isNamed := func(hook string) bool { return slices.Contains(names, strings.TrimSpace(hook)) }
		return slices.ContainsFunc(hooks, isNamed)
	}
	switch {
	case runsAt("PreSync", "pre-install", "pre-upgrade"):
		return preSync
	case runsAt("PostSync", "post-install", "post-upgrade") && !runsAt("Sync"):
		return postSync
	}
	return syncPhase
}

// syncWaves returns the waves that the objects' annotations give. There is at least one.
func (c *Change) syncWaves() []Wave {
	byPosition := map[syncPosition]Wave{}
	add := func(h *manifest.Header, at syncPosition) {
		if byPosition[at] == nil {
			byPosition[at] = Wave{}
		}
		byPosition[at][h.Key] = true
	}
	for _, o := range c.edits {
		add(o.Head(), positionOf(o.Head()))
	}
	for i, at := range c.prunePositions() {
		add(c.deleted[i].Head(), at)
	}
	if len(byPosition) == 0 {
		return []Wave{{}}
	}
	var waves []Wave
	for _, at := range slices.SortedFunc(maps.Keys(byPosition), syncPosition.compare) {
		waves = append(waves, byPosition[at])
	}
	return waves
}

// prunePositions says when Argo CD prunes each deleted object. It reverses the order of their waves.
func (c *Change) prunePositions() []syncPosition {
	var waves []int
	for _, o := range c.deleted {
		waves = append(waves, positionOf(o.Head()).wave)
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(waves)))
	positions := make([]syncPosition, len(waves))
	for i, wave := range waves {
		positions[i].wave = distinct[len(distinct)-1-slices.Index(distinct, wave)]
	}
	return positions
}
