package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/plane"
)

// input is the flags that say what to predict for, which all commands share.
type input struct {
	*session
	files, kustomizations, state, members, exclude []string
	namespace                                      string
	limits                                         manifest.Limits

	version     string
	gates       []string
	switches    plane.Switches
	timing      string
	maxMarkings int
	followUse   bool
}

func addInput(cmd *cobra.Command, s *session) *input {
	in := &input{session: s, limits: manifest.DefaultLimits()}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringArrayVarP(&in.files, "filename", "f", nil, "`PATH` to be applied: a file, a directory or - for stdin; repeatable")
	f.StringArrayVarP(&in.kustomizations, "kustomize", "k", nil, "`DIR` to be built with kustomize and applied; repeatable")
	f.StringArrayVar(&in.state, "state", nil, "`PATH` with what the control plane holds now; repeatable")
	f.StringArrayVar(&in.members, "member", nil, "`NAME=PATH` with the Nodes and Pods of one member; repeatable")
	f.StringVarP(&in.namespace, "namespace", "n", "default", "namespace of objects that name none")
	f.StringArrayVar(&in.exclude, "exclude", nil, "`GLOB` of files or directories to leave out; repeatable")
	f.StringVar(&in.timing, "timing", string(model.Any), "whether summaries refresh between workloads: burst (never), settled (always) or any")
	f.StringVar(&in.version, "karmada-version", plane.Latest.String(), fmt.Sprintf("Karmada release, %s to %s", plane.Oldest, plane.Latest))
	f.StringSliceVar(&in.gates, "feature-gates", nil, "Karmada's feature gates, as `NAME=BOOL,...`")
	f.BoolVar(&in.switches.NoExecuteEviction, "enable-no-execute-taint-eviction", false, "as on karmada-controller-manager")
	f.BoolVar(&in.switches.SchedulerEstimator, "enable-scheduler-estimator", false, "as on karmada-scheduler")
	f.BoolVar(&in.switches.EmptyWorkloadPropagation, "enable-empty-workload-propagation", false, "as on karmada-scheduler")
	f.IntVar(&in.maxMarkings, "max-markings", model.DefaultMaxMarkings, "most states that one search may visit")
	f.Int64Var(&in.limits.FileBytes, "max-file-size", in.limits.FileBytes, "largest file to read, in bytes")
	f.IntVar(&in.limits.Depth, "max-depth", in.limits.Depth, "deepest nesting to read")
	f.IntVar(&in.limits.AliasNodes, "max-alias-values", in.limits.AliasNodes, "most values that a file's YAML aliases may expand to")
	f.IntVar(&in.limits.Objects, "max-objects", in.limits.Objects, "most objects to read")
	return in
}

func (in *input) options() (model.Options, error) {
	o := model.Options{Timing: model.Timing(in.timing), MaxMarkings: in.maxMarkings, FollowUse: in.followUse}
	if !slices.Contains([]model.Timing{model.Burst, model.Settled, model.Any}, o.Timing) {
		return o, fmt.Errorf("--timing %q is not one of burst, settled, any", in.timing)
	}
	if in.maxMarkings < 1 {
		return o, errors.New("--max-markings must be at least 1")
	}
	release, err := plane.ParseRelease(in.version)
	if err != nil {
		return o, err
	}
	o.Plane, err = plane.New(release, in.gates, in.switches)
	return o, err
}

var errStdinTwice = errors.New("stdin (-) can be read only once")

// paths sorts the flags into what is stored and what is to be applied.
func (in *input) paths() (stored, applied []manifest.Path, err error) {
	for _, name := range in.files {
		applied = append(applied, manifest.Path{Name: name})
	}
	for _, name := range in.kustomizations {
		applied = append(applied, manifest.Path{Name: name, Kustomize: true})
	}
	for _, name := range in.state {
		stored = append(stored, manifest.Path{Name: name, Stored: true})
	}
	for _, pair := range in.members {
		member, name, _ := strings.Cut(pair, "=")
		if member == "" || name == "" {
			return nil, nil, fmt.Errorf("--member %q: write NAME=PATH", pair)
		}
		stored = append(stored, manifest.Path{Name: name, Stored: true, Member: member})
	}
	all := slices.Concat(stored, applied)
	if len(all) == 0 {
		return nil, nil, errors.New("nothing to read: give -f PATH with your manifests, and --state PATH with your Clusters")
	}
	if len(slices.DeleteFunc(all, func(p manifest.Path) bool { return p.Name != "-" })) > 1 {
		return nil, nil, errStdinTwice
	}
	return stored, applied, nil
}

// prepare returns a reader and what it is to read.
func (in *input) prepare(p plane.Plane) (reader *manifest.Reader, stored, applied []manifest.Path, err error) {
	for _, glob := range in.exclude {
		if !doublestar.ValidatePattern(glob) {
			return nil, nil, nil, fmt.Errorf("--exclude %q is not a valid glob", glob)
		}
	}
	in.progress.doing("reading manifests")
	stored, applied, err = in.paths()
	return &manifest.Reader{Plane: p, Namespace: in.namespace, Limits: in.limits, Exclude: in.exclude, Stdin: in.stdin}, stored, applied, err
}

// read returns what the control plane holds once the manifests are applied.
func (in *input) read(ctx context.Context, p plane.Plane) (*manifest.Set, error) {
	reader, storedPaths, appliedPaths, err := in.prepare(p)
	if err != nil {
		return nil, err
	}
	stored, problems := reader.Read(ctx, storedPaths)
	applied, more := reader.Read(ctx, appliedPaths)
	set, refused := stored.Apply(applied)
	if problems = slices.Concat(problems, more, refused); problems != nil {
		return nil, problems
	}
	return set, ctx.Err()
}

func (in *input) model(ctx context.Context) (*model.Model, error) {
	options, err := in.options()
	if err != nil {
		return nil, err
	}
	set, err := in.read(ctx, options.Plane)
	if err != nil {
		return nil, err
	}
	in.progress.doing("building the net")
	m, err := model.Build(ctx, set, options)
	if err == nil && len(m.Workloads) == 0 {
		err = model.ErrNoWorkloads
	}
	return m, err
}

func (in *input) analysis(ctx context.Context) (*model.Analysis, error) {
	m, err := in.model(ctx)
	if err != nil {
		return nil, err
	}
	return in.analyse(ctx, m)
}

func (in *input) analyse(ctx context.Context, m *model.Model) (*model.Analysis, error) {
	in.progress.doing(fmt.Sprintf("exploring %d workloads on %d clusters", len(m.Workloads), len(m.Sites)))
	return m.Analyse(ctx)
}
