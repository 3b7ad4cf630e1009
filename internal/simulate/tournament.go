package simulate

// tournament finds the least of some values as they change.
type tournament struct {
	// entries is a heap-shaped tree. The second half has the values, and each other entry the lesser of its two children.
	entries []contestant
}

type contestant struct {
	value float64
	index int
}

func newTournament(values []float64) *tournament {
	t := &tournament{make([]contestant, 2*len(values))}
	for i, value := range values {
		t.entries[len(values)+i] = contestant{value, i}
	}
	for i := len(values) - 1; i > 0; i-- {
		t.entries[i] = lesser(t.entries[2*i], t.entries[2*i+1])
	}
	return t
}

func lesser(a, b contestant) contestant {
	if b.value < a.value || b.value == a.value && b.index < a.index {
		return b
	}
	return a
}

func (t *tournament) set(index int, value float64) {
	i, winner := len(t.entries)/2+index, contestant{value, index}
	for ; i > 1 && t.entries[i] != winner; i /= 2 {
		t.entries[i], winner = winner, lesser(winner, t.entries[i^1])
	}
	t.entries[i] = winner
}

func (t *tournament) least() int { return t.entries[1].index }
