package load

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/manifest/selector"
	"github.com/karmadapn/karmadapn/internal/source"
	"github.com/karmadapn/karmadapn/internal/state/snapshot"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

var errStdinTwice = errors.New("stdin (-) can be read only once")

// Options says what to read, and what to predict from it.
type Options struct {
	// Files and Kustomizations are to be applied.
	Files, Kustomizations []string
	// State has paths with what the control plane holds. Members has NAME=PATH pairs with Nodes and Pods.
	State, Members []string
	// Live is a running Karmada. It gives the state, unless LiveIsObserved says that it shows what came afterwards.
	Live           snapshot.Options
	LiveIsObserved bool
	// Exclude has globs of files to leave out.
	Exclude []string
	// Reserved has more paths that are not manifests, such as the settings and the rules.
	Reserved    []string
	Namespace   string
	LatencyFile string
	Limits      manifest.Limits
	Render      source.RenderOptions
	// LiveReplicas picks the workloads that keep the replica count that they have in the state.
	LiveReplicas selector.Any

	Karmada     Karmada
	Timing      string
	MaxMarkings int
	// ScaleUpNodes has, by cluster, the nodes that autoscalers can add.
	ScaleUpNodes map[string][]*manifest.Node
	// Provided has patterns of the objects that every member has without Karmada.
	Provided []string
	// FollowUse has the prediction track the peak use of each cluster, which rules with ceilings need.
	FollowUse bool
	// ListAll has Input account for every file under the paths, whether it is a manifest or not.
	ListAll bool
	// AllowNoWorkloads is for a command that can work with clusters alone.
	AllowNoWorkloads bool

	Stdin io.Reader
	// Secrets, if set, learns what apps take from Secrets.
	Secrets *manifest.FilledSecrets
	// Progress is told what is being done.
	Progress func(activity string)
}

// HasLive reports whether a running Karmada is named.
func (o Options) HasLive() bool {
	return o.Live.Kubeconfig != "" || o.Live.Context != ""
}

// paths returns the paths with the state, and those that are to be applied.
func (o Options) paths() (stored, applied []manifest.Path, err error) {
	for _, name := range o.Files {
		applied = append(applied, manifest.Path{Name: name})
	}
	for _, name := range o.Kustomizations {
		applied = append(applied, manifest.Path{Name: name, Kustomize: true})
	}
	stored = storedPaths(o.State)
	for _, pair := range o.Members {
		member, name, _ := strings.Cut(pair, "=")
		if member == "" || name == "" {
			return nil, nil, fmt.Errorf("--member %q: write NAME=PATH", pair)
		}
		stored = append(stored, manifest.Path{Name: name, Stored: true, Member: member})
	}
	all := slices.Concat(stored, applied)
	if len(all) == 0 && !o.HasLive() {
		return nil, nil, errors.New(
			"nothing to read: give -f PATH with your manifests, and --state PATH with your Clusters")
	}
	fromStdin := slices.DeleteFunc(all, func(p manifest.Path) bool { return p.Name != Stdin })
	if len(fromStdin) > 1 {
		return nil, nil, errStdinTwice
	}
	return stored, applied, nil
}

func storedPaths(names []string) []manifest.Path {
	var paths []manifest.Path
	for _, name := range names {
		paths = append(paths, manifest.Path{Name: name, Stored: true})
	}
	return paths
}

// ReservedPaths lists what is read for another purpose than to be applied.
func (o Options) ReservedPaths() []string {
	paths := slices.Concat(o.Reserved, o.State, []string{o.LatencyFile})
	for _, pair := range o.Members {
		paths = append(paths, memberPath(pair))
	}
	return slices.DeleteFunc(paths, func(name string) bool { return name == "" || name == Stdin })
}

// memberPath returns the PATH of a NAME=PATH pair.
func memberPath(pair string) string {
	_, path, _ := strings.Cut(pair, "=")
	return path
}

func (o Options) newReader() *manifest.Reader {
	return &manifest.Reader{
		Karmada:   karmadaconfig.Default(),
		Namespace: o.Namespace,
		Limits:    o.Limits,
		Exclude:   o.Exclude,
		Stdin:     o.Stdin,
		Render:    o.Render,
		Secrets:   o.Secrets,
	}
}
