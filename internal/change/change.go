package change

import (
	"context"
	"errors"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/state"
)

// Sides is the input of a change.
type Sides struct {
	State, Base, Head *manifest.Set
	// BaseOptions is for the base, which may have run on another Karmada.
	BaseOptions, Options predict.Options
}

// Change is the state with the base applied, and then the head.
type Change struct {
	Sides Sides
	// Applied is the head, as it is applied over the base.
	Applied *manifest.Set
	// Base has only its expected run worked out: the head starts from that.
	Base, Head *predict.Prediction
	// Deleted has the keys of what is in the base and not in the head.
	Deleted map[manifest.Key]bool
}

// objectsByKey is the objects of one side.
type objectsByKey = map[manifest.Key]manifest.Object

// Evaluate applies the base to the state, deletes what the head lacks, and
// predicts the head from where that leaves the bindings.
func Evaluate(ctx context.Context, s Sides) (*Change, error) {
	base, err := predictBase(ctx, s)
	if err != nil {
		return nil, err
	}
	c := &Change{Sides: s, Base: base}
	c.Deleted = deletedKeys(s.Base, s.Head.ByKey())
	c.Applied = withoutOldRecords(s.Head, s.Base.ByKey())
	afterHead, problems := c.Stored(ctx, c.Deleted).Apply(c.Applied)
	if problems != nil {
		return nil, problems
	}

	options := s.Options
	options.Restarted = options.Karmada != s.BaseOptions.Karmada
	c.Head, err = predict.Predict(ctx, afterHead, options)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Stored returns what the control plane holds once the base has settled, and some objects have been deleted.
func (c *Change) Stored(ctx context.Context, deleted map[manifest.Key]bool) *state.State {
	afterBase := c.Base.Next(ctx, deleted)
	stored := &manifest.Set{
		Objects: slices.Clone(afterBase.Set.Objects),
		Notices: c.Sides.State.Notices,
		Skipped: c.Sides.State.Skipped,
	}
	applyStatusEdits(stored, c.Sides.Base.ByKey(), c.Sides.Head.ByKey())
	return afterBase.With(stored)
}

// deletedKeys returns what the base has and the head lacks. Karmada deletes a binding itself, with its template.
func deletedKeys(base *manifest.Set, head objectsByKey) map[manifest.Key]bool {
	keys := map[manifest.Key]bool{}
	for _, object := range base.Objects {
		key := object.Head().Key
		_, isBinding := object.(*manifest.Binding)
		if head[key] == nil && !isBinding {
			keys[key] = true
		}
	}
	return keys
}

// withoutOldRecords drops the bindings and members' objects that the change does not edit. They record how things
// were before the base was applied, so applying them again would undo the base.
func withoutOldRecords(head *manifest.Set, base objectsByKey) *manifest.Set {
	applied := &manifest.Set{Notices: head.Notices, Skipped: head.Skipped}
	for _, object := range head.Objects {
		_, isBinding := object.(*manifest.Binding)
		isRecord := isBinding || object.Head().Member != ""
		if !isRecord || !manifest.Same(object, base[object.Head().Key]) {
			applied.Objects = append(applied.Objects, object)
		}
	}
	return applied
}

// predictBase works out the base's expected run, and spends nothing on its other runs.
func predictBase(ctx context.Context, s Sides) (*predict.Prediction, error) {
	options := s.BaseOptions
	options.Budget = budget.For(1)
	options.FollowUse = false
	options.AlreadyApplied = true
	if options.Timing.RefreshesFreely() {
		options.Timing = predict.Burst // the expected run is the same without refreshes
	}
	applied := state.Of(s.State).ApplyBase(s.Base)
	prepared, err := predict.Prepare(ctx, applied, options)
	if errors.Is(err, resolve.ErrNoClusters) {
		// The clusters were there before the file that describes them.
		applied, _ = applied.Apply(clustersOf(s.Head))
		prepared, err = predict.Prepare(ctx, applied, options)
	}
	if err != nil {
		return nil, err
	}
	return prepared.Predict(ctx, nil)
}

// clustersOf returns a set's Clusters, and the objects inside them.
func clustersOf(set *manifest.Set) *manifest.Set {
	clusters := &manifest.Set{}
	for _, object := range set.Objects {
		_, isCluster := object.(*manifest.Cluster)
		if isCluster || object.Head().Member != "" {
			clusters.Objects = append(clusters.Objects, object)
		}
	}
	return clusters
}

// Assumptions lists what a comparison takes for granted.
func (c *Change) Assumptions() []string { return c.WithAssumptions(c.Head.Assumptions().Texts()) }

// WithAssumptions adds those of the comparison to a list of the head's own.
func (c *Change) WithAssumptions(list []string) []string {
	if slices.ContainsFunc(c.Base.Fleet.Workloads, bindingIsAssumed) {
		list = append(list, "The base is taken to be running as if applied in input order; "+
			"with ResourceBindings in --state, as in a snapshot, its real placement is used")
	}
	if len(c.Deleted) > 0 {
		list = append(list, "What the change deletes is gone, and its room seen as free, before anything is scheduled")
	}
	return list
}

// bindingIsAssumed reports whether the base schedules a workload for the first time, or with a tie.
func bindingIsAssumed(w *resolve.Workload) bool {
	return w.Unit != nil && (w.Binding == nil || len(w.InitialOutcomes) > 1)
}
