package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karmadapn/karmadapn/internal/capacity"
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/explain"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// capacityCommand is the flags of capacity.
type capacityCommand struct {
	in                      *input
	out                     *output[*result.Capacity]
	pod                     map[string]string
	clusters                []string
	survive, without, rules string
}

func newCapacity(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "capacity [WORKLOAD...]",
		Short: "Say how far workloads can grow, and which nodes a failure or a retirement needs",
		Example: "  karmadapn capacity --state state/\n" +
			"  karmadapn capacity --state state/ --pod cpu=2,memory=4Gi\n" +
			"  karmadapn capacity --state state/ --survive region\n" +
			"  karmadapn capacity --state state/ --without member2",
	}
	c := &capacityCommand{in: addInput(cmd, s)}
	c.out = addOutput(cmd, s, report.Capacity)
	f := cmd.Flags()
	f.StringToStringVar(&c.pod, "pod", nil, "ask about new pods with these `REQUESTS`, such as cpu=2,memory=4Gi")
	f.StringSliceVar(&c.clusters, "cluster", nil, "with --pod, use only the member of this `NAME`; repeatable")
	f.StringVar(&c.survive, "survive", "",
		"find the nodes to add for the failure of each `KIND`: "+strings.Join(resolve.DomainKinds, ", "))
	f.StringVar(&c.without, "without", "", "find what it takes to retire this `CLUSTER`")
	f.StringVar(&c.rules, "rules", "", "`FILE` whose survives rules say what --survive has to keep running")
	cmd.MarkFlagsMutuallyExclusive("pod", "survive", "without")
	complete(cmd, "without", c.in.completeNames(clusterNames))
	complete(cmd, "cluster", c.in.completeNames(clusterNames))
	cmd.ValidArgsFunction = c.in.completeNames(workloadNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) }
	return cmd
}

func (c *capacityCommand) run(ctx context.Context, names []string) error {
	if err := c.in.refusePaths(names); err != nil {
		return err
	}
	switch {
	case len(names) > 0 && (c.pod != nil || c.survive != "" || c.without != ""):
		return errors.New("--pod, --survive and --without are about the whole fleet; name no workload with them")
	case c.clusters != nil && c.pod == nil:
		return errors.New("--cluster goes with --pod; a workload goes where its policy says")
	}
	options := c.in.options()
	options.Reserved = append(options.Reserved, c.rules)
	options.AllowNoWorkloads = c.pod != nil
	loaded, p, err := c.in.loadAndPredict(ctx, options)
	if err != nil {
		return err
	}
	c.in.progress.doing("trying counts and nodes")
	answer, err := c.answer(ctx, loaded, p, names)
	if err != nil {
		return err
	}
	// The answer holds only as far as the input was understood.
	answer.Findings = []result.Finding{}
	for _, f := range c.in.advisories(p) {
		if finding.IsDoubt(f) {
			answer.Findings = append(answer.Findings, f)
		}
	}
	return c.out.write(answer)
}

func (c *capacityCommand) answer(
	ctx context.Context, loaded *load.Loaded, p *predict.Prediction, names []string,
) (*result.Capacity, error) {
	for _, name := range slices.Concat(c.clusters, []string{c.without}, slices.Sorted(maps.Keys(c.in.nodeShapes))) {
		if _, err := explain.FindCluster(loaded.Prepared, name); err != nil && name != capacity.AnyCluster {
			return nil, err
		}
	}
	switch {
	case c.survive != "":
		return c.answerSurvive(ctx, p)
	case c.without != "":
		return capacity.Without(ctx, p, c.without, c.in.nodeShapes)
	case c.pod != nil:
		requests, err := parseRequests(c.pod)
		if err != nil {
			return nil, err
		}
		return capacity.ForPodSize(ctx, p, loaded.Reader, requests, c.clusters)
	}
	workloads, err := scalableWorkloads(p.Fleet, names)
	if err != nil {
		return nil, err
	}
	return capacity.Replicas(ctx, p, workloads)
}

func (c *capacityCommand) answerSurvive(ctx context.Context, p *predict.Prediction) (*result.Capacity, error) {
	if err := oneOf("survive", c.survive, resolve.DomainKinds...); err != nil {
		return nil, err
	}
	rules, err := c.in.readRules(c.rules)
	if err != nil {
		return nil, err
	}
	return capacity.Survive(ctx, p, c.survive, rules, c.in.nodeShapes)
}

// scalableWorkloads returns those that the names pick, or all if there are no names.
func scalableWorkloads(fleet *resolve.Fleet, names []string) ([]*resolve.Workload, error) {
	picked := fleet.Workloads
	if len(names) > 0 {
		var err error
		if picked, err = fleet.Pick(names); err != nil {
			return nil, err
		}
	}
	picked = slices.DeleteFunc(slices.Clone(picked), func(w *resolve.Workload) bool { return !capacity.IsScalable(w) })
	if len(picked) == 0 {
		return nil, errors.New("capacity scales Deployments, StatefulSets and ReplicaSets, and none is given; " +
			"for any other pods, give their requests with --pod")
	}
	return picked, nil
}

func parseRequests(texts map[string]string) (corev1.ResourceList, error) {
	requests := corev1.ResourceList{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		amount, err := resource.ParseQuantity(texts[name])
		if err != nil {
			return nil, fmt.Errorf("--pod %s=%s: write a quantity, such as 500m or 2Gi", name, texts[name])
		}
		requests[corev1.ResourceName(name)] = amount
	}
	return requests, nil
}
