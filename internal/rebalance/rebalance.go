package rebalance

import (
	"context"
	"errors"
	"fmt"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/rebalance/migrate"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Options says what to balance, and when.
type Options struct {
	Weights  migrate.Weights
	MaxMoves int
	// MayNarrow is true if a workload may end up in fewer clusters or regions, or lose more with one of them.
	MayNarrow bool
	// Rules has the user's, which no move between clusters may break anew or by more.
	Rules *check.RuleSet
	// Nodes is true to balance the nodes of Member, which may be left out if only one has any.
	Nodes  bool
	Member string
	Trigger
	// Reader reads the edited files.
	Reader *manifest.Reader
}

// The values of result.Migration.Method.
const (
	methodNone       = "none"
	methodGreedy     = "greedy"
	methodExhaustive = "exhaustive"
)

const (
	assumeNoPatch = "Karmada does not choose nodes, so there is no patch. " +
		"An evicted pod goes where kube-scheduler puts it, which need not be the planned node"
	assumeSettled = "The plan starts from the expected run, once that has settled. " +
		"Karmada makes the moves of a patch together, so a new pod may wait for an old one to go"
	assumeUnmovable = "Duplicated workloads, Jobs, workloads with volumes, overflow or affinity groups, " +
		"and replicas that an override sets stay where they are"
	assumeLoadFormat = "A load is %g of the share of CPU in use plus %g of that of memory, " +
		"and L is the variance of the loads. Clusters that are not Ready do not count"
)

// Plan measures the imbalance that the expected run leaves, and plans moves if that calls for them.
func Plan(ctx context.Context, p *predict.Prediction, o Options) (*result.Migration, error) {
	m := &result.Migration{SchemaVersion: result.SchemaVersion, Assumptions: p.Assumptions().Texts(), Method: methodNone}
	servers, err := o.servers(ctx, p)
	if err != nil {
		return nil, err
	}
	before := o.Weights.Loads(servers.fleet.Servers)
	m.Before = migrate.Imbalance(before)
	m.History, m.Triggered, m.Reason = o.evaluate(m.Before)

	switch {
	case m.Triggered && o.Nodes:
		servers.plan(m, o.MaxMoves)
		m.Assumptions = append(m.Assumptions, assumeNoPatch)
	case m.Triggered:
		servers, err = o.planClusters(ctx, p, m)
		if err != nil {
			return nil, err
		}
		m.Assumptions = append(m.Assumptions, assumeSettled, assumeUnmovable)
	}

	after := o.Weights.Loads(servers.fleet.Servers)
	m.After = migrate.Imbalance(after)
	for i, name := range servers.serverNames {
		m.Servers = append(m.Servers, result.ServerLoad{Name: name, Before: before[i], After: after[i]})
	}
	m.Assumptions = append(m.Assumptions, fmt.Sprintf(assumeLoadFormat, o.Weights.CPU, o.Weights.Memory))
	return m, ctx.Err()
}

// namedFleet is a fleet with the names of its servers and groups.
type namedFleet struct {
	fleet       *migrate.Fleet
	serverNames []string
	groupName   func(group int) string
}

// servers returns the nodes or the clusters whose loads count. Clusters come without groups, which only a plan needs.
func (o Options) servers(ctx context.Context, p *predict.Prediction) (namedFleet, error) {
	if o.Nodes {
		return o.nodeServers(ctx, p)
	}
	servers, clusters := Clusters(p)
	if len(clusters) == 0 {
		return namedFleet{}, errors.New(
			"no Ready cluster has a status.resourceSummary with cpu or memory, so there is no load to balance")
	}
	return namedFleet{fleet: &migrate.Fleet{Servers: servers}, serverNames: namesOf(clusters)}, nil
}

func namesOf(clusters []*resolve.Cluster) []string {
	names := make([]string, len(clusters))
	for i, cluster := range clusters {
		names[i] = cluster.Name
	}
	return names
}

// plan makes the best moves on the fleet, and puts them in the result in place of any earlier ones.
func (n namedFleet) plan(m *result.Migration, maxMoves int) []migrate.Move {
	moves, optimal := n.fleet.Plan(maxMoves)
	m.Method = methodGreedy
	if optimal {
		m.Method = methodExhaustive
	}
	m.Moves = nil
	for i, move := range moves {
		if i > 0 && move == moves[i-1] {
			m.Moves[len(m.Moves)-1].Replicas++
			continue
		}
		m.Moves = append(m.Moves, result.Move{
			Workload: n.groupName(move.Group),
			From:     n.serverNames[move.From],
			To:       n.serverNames[move.To],
			Replicas: 1,
		})
	}
	return moves
}
