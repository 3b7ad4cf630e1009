package load

import (
	"context"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/state"
)

// Files is the manifests as far as they could be read, for a command that predicts nothing.
type Files struct {
	// Set has the problems of reading in its Readings. Refused has what the API server would add.
	Set     *manifest.Set
	Refused manifest.Problems
	// Fleet has only the claims, and may have no cluster.
	Fleet *resolve.Fleet
}

// ReadFiles reads the state, if there is one, and the manifests. A problem in some manifests does not stop it.
func ReadFiles(ctx context.Context, o Options) (*Files, error) {
	held, err := readState(ctx, o)
	if err != nil {
		return nil, err
	}
	if held.problems != nil {
		return nil, held.problems
	}
	set, problems := held.reader.Read(ctx, held.applied)
	if set.Readings == nil && problems != nil { // past a limit on the whole input
		return nil, problems
	}
	stored := manifest.DefinitionsIn(held.objects, set).AsServed(held.objects)
	applied, refused := state.Of(stored).Apply(o.withLiveCounts(set, nil, stored))
	config := resolve.Config{Karmada: held.options.Karmada, Budget: held.options.Budget}
	fleet, err := resolve.Detect(ctx, applied, config)
	if err != nil {
		return nil, err
	}
	return &Files{Set: set, Refused: refused, Fleet: fleet}, nil
}
