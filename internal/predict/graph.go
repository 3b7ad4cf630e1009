package predict

import (
	"context"

	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Outline describes the whole net in its first marking, with the upper page if taints act on the input.
func (in *Prepared) Outline() net.Outline {
	lower := in.model.Full().Outline()
	if in.upper != nil {
		return in.upper.Outline(lower)
	}
	return lower
}

// NetSize counts the places and transitions of the outline.
func (in *Prepared) NetSize() (stats result.GraphStats) {
	if in.upper != nil {
		outline := in.Outline()
		return result.GraphStats{Places: len(outline.Places), Transitions: len(outline.Transitions)}
	}
	stats.Places, stats.Transitions = in.model.Full().Size()
	return stats
}

// Markings is the explored graph of the whole net.
type Markings struct {
	Stats result.GraphStats
	graph *model.Graph
}

// Markings explores the whole net or, unless full, one with the same final bindings and far fewer markings.
func (in *Prepared) Markings(ctx context.Context, full bool) (*Markings, error) {
	whole := in.model.Full()
	explored := whole
	if !full {
		table, err := bounds.Prove(ctx, in.model, nil)
		if err != nil {
			return nil, err
		}
		explored = in.model.Reduced(table.SensitiveTo)
	}
	graph := explored.ExploreAtAnyCost(ctx, in.Options.Budget.Markings)
	stats := graph.Stats()
	stats.Places, stats.Transitions = whole.Size()
	return &Markings{stats, graph}, ctx.Err()
}

// Drawing puts every marking and firing of a complete graph into words.
func (m *Markings) Drawing() result.MarkingGraph { return m.graph.Drawing() }
