package plan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/karmadapn/karmadapn/internal/advise/patch"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/render"
)

// Annotations returns the sync waves that have Argo CD follow the plan. The first wave is 0, which needs no annotation.
// It fails if Argo CD would still use another order.
func (p *Plan) Annotations() ([]patch.Annotation, error) {
	if len(p.waves) == 1 {
		return nil, nil
	}
	var annotations []patch.Annotation
	for i, wave := range p.waves {
		for _, o := range wave.pick(p.change.edits) {
			h := o.Head()
			at := positionOf(h)
			isInPlace := at.wave == i || i == 0 && at.wave < 0 || !p.change.alters(h.Key)
			switch {
			case at.phase == preSync && i > 0, at.phase == postSync && i < len(p.waves)-1:
				return nil, fmt.Errorf("%s: %s belongs in wave %d, but Argo CD runs it as a hook", h.Source, h, i+1)
			case at.phase == syncPhase && !isInPlace:
				a := patch.Annotation{Object: h, Key: SyncWaveAnnotation, Value: strconv.Itoa(i)}
				annotations = append(annotations, a)
			}
		}
	}
	return annotations, p.checkPrunes()
}

// checkPrunes makes sure that each deleted workload is pruned in time. No patch can annotate an object that is gone.
func (p *Plan) checkPrunes() error {
	for i, at := range p.change.prunePositions() {
		h := p.change.deleted[i].Head()
		w := p.change.base.Fleet.Workload(h.Key)
		_, isTemplate := p.change.deleted[i].(*manifest.Template)
		planned := slices.IndexFunc(p.waves, func(wave Wave) bool { return wave[h.Key] })
		isLate := w != nil && hasPods(w) && at.wave > planned && planned < len(p.waves)-1
		isEarly := !isTemplate && max(0, at.wave) < planned
		if isLate || isEarly {
			return fmt.Errorf("%s has to go in sync wave %d, and Argo CD would prune it in %d; "+
				"give it that annotation in an earlier change, or use -o script", h, planned, at.wave)
		}
	}
	return nil
}

// ShowsSecrets reports whether a text has a copy of the value of one of the input's Secrets.
func (p *Plan) ShowsSecrets(text string) bool {
	return render.SecretsIn(p.change.AtOnce.Fleet.State.Set).HasValue(text)
}
