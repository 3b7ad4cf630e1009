package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// nodePlan writes the nodes to add, what they cannot mend, and what leaves a retired cluster.
func (t *textWriter) nodePlan(p *result.NodePlan) (next []string) {
	if p.Without == "" {
		t.line("%s", survivalSummary(p))
	} else {
		t.line("%s", retirementSummary(p))
	}
	if p.ExpectedAdd != nil {
		t.line("If workloads are scheduled in input order, it takes %s. The table has what is proven to be enough in every order of scheduling.",
			t.nodesText(p.ExpectedAdd))
	}
	if len(p.Add) > 0 && !p.Fewest {
		t.line("Fewer may do in every order too: the proof is cautious, and not every choice of clusters was tried.")
	}
	var additions [][]string
	for _, a := range p.Add {
		price := ""
		if a.Price != nil {
			price = moneyText(*a.Price * float64(a.Nodes))
		}
		additions = append(additions, []string{a.Cluster, number(a.Nodes), nodeSizeText(a), price})
	}
	t.longTable([]string{"CLUSTER", "ADD NODES", "EACH WITH", "COST"}, additions)
	t.beyondHelp(p.BeyondHelp)
	t.list("Persistent volumes stay behind, and pods elsewhere start without their data", refNames(p.VolumesLeft))

	var moves [][]string
	for _, m := range p.Moves {
		moves = append(moves, []string{m.String(), number(m.Replicas), cmp.Or(t.sharesText(m.To), "no other gets more")})
	}
	t.longTable([]string{"LEAVES", "REPLICAS", "TO"}, moves)

	switch {
	case p.Without == "":
		return []string{"whatif", "--fail-each", p.Survive}
	case len(p.BeyondHelp) > 0:
		return []string{"explain", p.BeyondHelp[0].String()}
	}
	return []string{"capacity", "--survive", "cluster"}
}

func survivalSummary(p *result.NodePlan) string {
	goal := "keeps every workload whole"
	if p.ByRules {
		goal = "keeps your survives rules"
	}
	switch beyond := result.Plural(len(p.BeyondHelp), "workload"); {
	case len(p.Add) == 0 && len(p.BeyondHelp) == 0:
		return fmt.Sprintf("No nodes are needed: the fleet %s when any %s fails.", goal, p.Survive)
	case len(p.Add) == 0:
		return fmt.Sprintf("No nodes can help: %s can fall short when a %s fails.", beyond, p.Survive)
	case len(p.BeyondHelp) > 0:
		return fmt.Sprintf("For %s to survive the failure of any %s, add %s. No nodes can help another %d.",
			result.Plural(len(p.Helped), "workload"), p.Survive, additionText(p), len(p.BeyondHelp))
	}
	return fmt.Sprintf("Add %s, and the fleet %s when any %s fails.", additionText(p), goal, p.Survive)
}

func retirementSummary(p *result.NodePlan) string {
	text := p.Without + " can be retired, and no nodes are needed."
	switch {
	case len(p.BeyondHelp) > 0:
		text = fmt.Sprintf("%s cannot be retired yet: no nodes can help %s.", p.Without, result.Plural(len(p.BeyondHelp), "workload"))
		if len(p.Add) > 0 {
			text += " The others need " + additionText(p) + "."
		}
	case len(p.Add) > 0:
		text = p.Without + " can be retired once you add " + additionText(p) + "."
	}
	switch {
	case p.Saving == nil:
		return text
	case *p.Saving < 0:
		return text + " In all, retiring it costs " + moneyText(-*p.Saving) + " more."
	}
	return text + " In all, retiring it saves " + moneyText(*p.Saving) + "."
}

func nodeSizeText(a result.NodeAddition) string {
	return amountText("cpu", a.Allocatable["cpu"]) + " CPU, " + amountText("memory", a.Allocatable["memory"])
}

// nodesText is like "3 nodes (a 2, b 1)".
func (t *textWriter) nodesText(additions []result.NodeAddition) string {
	var shares result.Shares
	for _, a := range additions {
		shares = append(shares, result.Share{Cluster: a.Cluster, Replicas: int32(a.Nodes)})
	}
	return result.Plural(countNodes(additions), "node") + inBrackets(t.sharesText(shares))
}

func countNodes(additions []result.NodeAddition) (nodes int) {
	for _, a := range additions {
		nodes += a.Nodes
	}
	return nodes
}

func additionText(p *result.NodePlan) string {
	text := result.Plural(countNodes(p.Add), "node")
	if p.ExpectedAdd != nil && !p.Fewest {
		text = number(countNodes(p.ExpectedAdd)) + " to " + text
	}
	if p.Cost == nil {
		return text
	}
	return text + ", at a cost of " + moneyText(*p.Cost)
}

func moneyText(amount float64) string {
	return strings.TrimSuffix(strconv.FormatFloat(amount, 'f', 2, 64), ".00")
}

// beyondHelp has a line for each cause or, in wide output, a row for each workload.
func (t *textWriter) beyondHelp(shortfalls []result.Shortfall) {
	var causes []string
	var rows [][]string
	names := map[string][]string{}
	for _, s := range shortfalls {
		if names[s.Why] == nil {
			causes = append(causes, s.Why)
		}
		names[s.Why] = append(names[s.Why], s.String())
		runs := fmt.Sprintf("%d of %d", s.Serving, s.Needed)
		rows = append(rows, []string{s.String(), strings.Join(s.Failed, ", "), runs, s.Why})
	}
	const fewRows = 10
	if len(rows) <= t.limit(fewRows) {
		t.table([]string{"WORKLOAD", "FAILURE", "STILL RUN", "NO NODES HELP, BECAUSE"}, rows)
		return
	}
	var lines []string
	for _, cause := range causes {
		lines = append(lines, t.fewNames(names[cause], "workloads")+": "+cause)
	}
	t.list("No nodes help; -o wide has each workload's worst failure", lines)
}

func refNames(refs []result.Ref) (names []string) {
	for _, ref := range refs {
		names = append(names, ref.String())
	}
	return names
}
