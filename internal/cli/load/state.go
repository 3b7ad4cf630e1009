package load

import (
	"context"
	"errors"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/manifest/latency"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/source/helm"
	"github.com/karmadapn/karmadapn/internal/state"
	"github.com/karmadapn/karmadapn/internal/state/snapshot"
)

// controlPlane is the state, and what reading it has settled.
type controlPlane struct {
	objects *manifest.Set
	// problems are kept, to be reported together with those of the manifests.
	problems manifest.Problems
	karmada  Karmada
	options  predict.Options
	// reader is set up to read the paths in applied.
	reader  *manifest.Reader
	applied []manifest.Path
}

// readState reads what the control plane holds, which also settles which Karmada is meant.
func readState(ctx context.Context, o Options) (*controlPlane, error) {
	stored, applied, err := o.paths()
	if err != nil {
		return nil, err
	}
	o.Progress("reading manifests")
	c := &controlPlane{karmada: o.Karmada, reader: o.newReader(), applied: applied}
	c.objects, c.problems = c.reader.Read(ctx, stored)
	if o.HasLive() && !o.LiveIsObserved {
		live, err := readLive(ctx, o.Live, c.reader)
		if err != nil {
			return nil, err
		}
		merged, _ := state.Of(live).Apply(c.objects) // only members' objects, which nothing refuses
		c.objects = merged.Set
	}
	for _, s := range manifest.All[*manifest.Snapshot](c.objects) {
		c.karmada = c.karmada.withDefaultsFrom(s.Spec)
	}
	c.options, err = o.modelOptions(c.karmada)
	if err != nil {
		return nil, err
	}
	c.reader.Karmada = c.options.Karmada
	c.reader.Definitions = manifest.DefinitionsIn(c.objects)
	c.reader.Render.Cluster = func() helm.Cluster { return manifest.Capabilities(c.objects) }
	c.reader.Reserved = o.ReservedPaths()
	return c, nil
}

func (o Options) modelOptions(karmada Karmada) (predict.Options, error) {
	config, err := karmada.Config()
	if err != nil {
		return predict.Options{}, err
	}
	options := predict.Options{
		Karmada:      config,
		Timing:       predict.Timing(o.Timing),
		Budget:       budget.For(o.MaxMarkings),
		FollowUse:    o.FollowUse,
		ScaleUpNodes: o.ScaleUpNodes,
		Provided:     o.Provided,
	}
	if o.LatencyFile != "" {
		options.Latency, err = latency.Read(o.LatencyFile, o.Limits)
	}
	return options, err
}

// readLive returns a running Karmada's objects, without saving them.
func readLive(ctx context.Context, live snapshot.Options, reader *manifest.Reader) (*manifest.Set, error) {
	live.Whole = true
	taken, err := snapshot.Take(ctx, live)
	if err != nil {
		return nil, err
	}
	set, problems := reader.ReadText(ctx, manifest.Path{Name: "(live)", Stored: true}, taken.Text)
	if problems != nil {
		return nil, problems
	}
	return set, nil
}

// readStored reads paths with objects that a control plane holds or held.
func readStored(ctx context.Context, reader *manifest.Reader, names ...string) (*manifest.Set, error) {
	set, problems := reader.Read(ctx, storedPaths(names))
	if problems != nil {
		return nil, problems
	}
	return set, nil
}

// Observed reads the state after an apply: from some paths, or from o.Live if the only name is "live".
func Observed(ctx context.Context, o Options, reader *manifest.Reader, names []string) (*manifest.Set, error) {
	if len(names) == 1 && names[0] == "live" {
		return readLive(ctx, o.Live, reader)
	}
	if o.HasLive() {
		return nil, errors.New(
			"verify uses --kubeconfig only with --observed live; the state from before comes by --state")
	}
	return readStored(ctx, reader, names...)
}
