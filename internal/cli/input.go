package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/manifest/selector"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
)

const defaultMaxStateAge = 7 * 24 * time.Hour

// input is the flags that say what to predict for, which all commands share.
type input struct {
	*session
	// flags has the values that go to package load as they are. Commands start from options, which adds the rest.
	flags       load.Options
	karmada     *karmadaFlags
	maxStateAge time.Duration
}

func addInput(cmd *cobra.Command, s *session) *input {
	in := &input{session: s}
	o := &in.flags
	f := cmd.Flags()
	f.SortFlags = false
	f.StringArrayVarP(&o.Files, "filename", "f", nil,
		"`PATH` to be applied: a file, a directory or - for stdin; repeatable")
	f.StringArrayVarP(&o.Kustomizations, "kustomize", "k", nil,
		"`DIR` to be built with kustomize and applied; repeatable")
	f.StringArrayVar(&o.State, "state", nil, "`PATH` with what the control plane holds now; repeatable")
	f.StringArrayVar(&o.Members, "member", nil, "`NAME=PATH` with the Nodes and Pods of one member; repeatable")
	f.StringArrayVar(&o.Provided, "member-provides", nil,
		"`KIND/NAMESPACE/NAME` or KIND/NAME, with * for any, of what every member has without Karmada; repeatable")
	f.StringVarP(&o.Namespace, "namespace", "n", "default", "namespace of objects that name none")
	f.StringArrayVar(&o.Exclude, "exclude", nil, "`GLOB` of files or directories to leave out; repeatable")
	addRendering(f, &o.Render)
	f.Var((*selectorsFlag)(&o.LiveReplicas), "live-replicas",
		"keep the live count of the workloads that this name or label `SELECTOR` picks; repeatable")
	f.StringVar(&o.LatencyFile, "latency", "",
		"`FILE` with the latency from users to clusters and nodes, and the most that is allowed")
	f.StringVar(&o.Timing, "timing", string(predict.Any), "whether summaries refresh between workloads: "+
		"burst (never), settled (always), any, or partial (also midway through one)")
	in.karmada = addKarmada(f)
	addLive(f, s, &o.Live)
	f.DurationVar(&in.maxStateAge, "max-state-age", defaultMaxStateAge,
		"oldest snapshot that can decide a check; 0 for any")
	f.IntVar(&o.MaxMarkings, "max-markings", budget.DefaultMarkings, "most states that one search may visit")
	addLimits(f, &o.Limits)
	complete(cmd, "live-replicas", in.completeNames(workloadNames))
	return in
}

func addLimits(f *pflag.FlagSet, limits *manifest.Limits) {
	*limits = manifest.DefaultLimits()
	f.Int64Var(&limits.FileBytes, "max-file-size", limits.FileBytes, "largest file to read, in bytes")
	f.IntVar(&limits.Depth, "max-depth", limits.Depth, "deepest nesting to read")
	f.IntVar(&limits.AliasNodes, "max-alias-values", limits.AliasNodes,
		"most values that a file's YAML aliases may expand to")
	f.IntVar(&limits.Objects, "max-objects", limits.Objects, "most objects to read")
}

// selectorsFlag is a flag that may be given several times.
type selectorsFlag selector.Any

func (s *selectorsFlag) String() string { return "" }
func (s *selectorsFlag) Type() string   { return "SELECTOR" }

func (s *selectorsFlag) Set(text string) error {
	picked, err := selector.Parse(text)
	*s = append(*s, picked)
	return err
}

// options returns what the flags and settings say. A command sets in this copy what else it needs.
func (in *input) options() load.Options {
	o := in.flags
	o.Karmada = in.karmada.values()
	o.Reserved = slices.Concat(o.Reserved, []string{in.settings})
	o.ScaleUpNodes = in.scaleUpNodes
	o.Stdin = in.stdin
	o.Secrets = in.secrets
	o.Progress = in.progress.doing
	return o
}

func validateInput(o load.Options) error {
	for _, glob := range o.Exclude {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("--exclude %q is not a valid glob", glob)
		}
	}
	for _, entry := range o.Provided {
		if !isObjectPattern(entry) {
			return fmt.Errorf("--member-provides %q: write KIND/NAMESPACE/NAME, or KIND/NAME for a kind that has "+
				"no namespace, such as Secret/*/registry or PriorityClass/high", entry)
		}
	}
	switch {
	case o.Namespace != "" && validation.IsDNS1123Label(o.Namespace) != nil:
		return fmt.Errorf("-n %q is not the name of a namespace", o.Namespace)
	case o.MaxMarkings < 1:
		return errors.New("--max-markings must be at least 1")
	case o.HasLive() && o.State != nil && !o.LiveIsObserved:
		return errors.New("give the state either with --state or live with --kubeconfig, not both")
	}
	return oneOf("timing", o.Timing, timings...)
}

// isObjectPattern reports whether a text is KIND/NAME or KIND/NAMESPACE/NAME, perhaps with wildcards.
func isObjectPattern(text string) bool {
	picked, err := selector.Parse(text)
	if err != nil || picked.ByLabels() {
		return false
	}
	parts := strings.Split(text, "/")
	if slices.Contains(parts, "") {
		return false
	}
	return len(parts) == 3 || len(parts) == 2 && !slices.Contains(namespacedDependencies, strings.ToLower(parts[0]))
}

// namespacedDependencies are the kinds that pods need, and of which an entry has to give the namespace.
var namespacedDependencies = []string{"configmap", "secret", "serviceaccount", "persistentvolumeclaim"}

// loadInput checks the flags, reads the input and builds the model.
func (s *session) loadInput(ctx context.Context, o load.Options) (*load.Loaded, error) {
	if err := validateInput(o); err != nil {
		return nil, err
	}
	loaded, err := load.Input(ctx, o)
	if err == nil {
		s.answersAbout(loaded.Prepared)
	}
	return loaded, err
}

// answersAbout tells the reports which input they are about.
func (s *session) answersAbout(prepared *predict.Prepared) {
	s.background = func() []string { return prepared.Background().Texts() }
}

// loadAndPredict reads the input, and predicts how applying it can end.
func (s *session) loadAndPredict(ctx context.Context, o load.Options) (*load.Loaded, *predict.Prediction, error) {
	loaded, err := s.loadInput(ctx, o)
	if err != nil {
		return nil, nil, err
	}
	p, err := s.predict(ctx, loaded.Prepared)
	return loaded, p, err
}

func (s *session) predict(ctx context.Context, prepared *predict.Prepared) (*predict.Prediction, error) {
	fleet := prepared.Fleet
	s.progress.doing(fmt.Sprintf("exploring %d workloads on %d clusters", len(fleet.Workloads), len(fleet.Clusters)))
	return prepared.Predict(ctx, nil)
}

// advisories returns the findings that hold whatever the run.
func (in *input) advisories(p *predict.Prediction) []result.Finding {
	return append(lint.Advisories(p), lint.AboutState(p, in.maxStateAge)...)
}
