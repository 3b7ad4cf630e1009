package result

// GraphStats is the size of a net and, if it was explored, of its graph of markings.
type GraphStats struct {
	Places      int `json:"places"`
	Transitions int `json:"transitions"`
	Markings    int `json:"markings"`
	Edges       int `json:"edges"`
	Final       int `json:"final"`
	// CutShort is true if the search stopped early, so that the counts are too low.
	CutShort bool `json:"cutShort,omitzero"`
}

// MarkingGraph is a graph of markings in words. The first is the start.
type MarkingGraph struct {
	Markings []MarkingNode
	Edges    []MarkingEdge
}

// MarkingNode has a line for each place that holds tokens.
type MarkingNode struct {
	Lines []string
	Final bool
}

// MarkingEdge is one firing.
type MarkingEdge struct {
	From, To int
	Text     string
}
