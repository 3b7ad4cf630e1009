package net

import "slices"

// Transition changes a marking, in one of several modes of type M.
//
// Modes and Guard must be pure and look only at places that Arcs names:
// exploration remembers their answers for each content of those places.
type Transition[M any] struct {
	Name string
	// Modes offers each candidate binding of the transition's variables once.
	Modes func(m *Marking, offer func(M))
	// Incomplete, if set, is true of a mode that stands for more results than Modes can list.
	// A graph in which one is offered is not complete.
	Incomplete func(M) bool
	// Guard, if set, must hold for a mode to fire. GuardText says it in words.
	Guard     func(m *Marking, mode M) bool
	GuardText string
	// Arcs lists the arcs. The first must name a place that holds a token
	// whenever the transition can fire.
	Arcs []Arc[M]
	// Stage gives priority: in each marking, exploration fires only the
	// lowest stage that can fire. It orders parts that cannot affect each other.
	Stage int
	// Describe puts a firing into words.
	Describe func(M) string
	// Observe, if set, is told of a mode that can fire in the graph's marking
	// number from. It hears of each mode at the nearest such marking, and
	// perhaps at later ones.
	Observe func(from int, mode M)

	subnet int32
}

// AddTransition adds t to s and returns it.
func AddTransition[M any](s *Subnet, t *Transition[M]) *Transition[M] {
	t.subnet = s.index
	s.net.transitions = append(s.net.transitions, t)
	return t
}

// Fire fires t in the given mode, changing m. It returns false, with m
// unchanged, if the guard fails or a token to take is missing.
func (t *Transition[M]) Fire(m *Marking, mode M) bool {
	if t.Guard != nil && !t.Guard(m, mode) {
		return false
	}
	t.evaluate(mode, &m.moves)
	for i, mv := range m.moves {
		if !m.bags[mv.place].add(mv.colour, mv.change) {
			for _, done := range slices.Backward(m.moves[:i]) {
				m.bags[done.place].add(done.colour, -done.change)
			}
			return false
		}
	}
	return true
}

// evaluate lists what a mode takes and then what it puts, so that a token
// cannot be taken on the strength of being put back.
func (t *Transition[M]) evaluate(mode M, moves *[]move) {
	*moves = (*moves)[:0]
	for direction := In; direction <= Out; direction++ {
		for i := range t.Arcs {
			if t.Arcs[i].direction == direction {
				t.Arcs[i].evaluate(mode, moves)
			}
		}
	}
}

// Step is one firing.
type Step struct {
	Transition string
	Text       string
	// Mode has the type of the transition's modes.
	Mode any
}

// transition is what the net needs of a Transition, whatever its mode type.
type transition interface {
	outline() TransitionOutline
	stage() int
	// attempts returns a function that lists the firings in the loaded marking.
	attempts(s *store) func(from int, reached func(step func() Step))
}

func (t *Transition[M]) stage() int { return t.Stage }

func (t *Transition[M]) attempts(s *store) func(int, func(func() Step)) {
	var (
		from    int
		reached func(func() Step)
		current M
		moves   []move
	)
	step := func() Step { return Step{t.Name, t.Describe(current), current} }
	offer := func(mode M) {
		if t.Incomplete != nil && t.Incomplete(mode) {
			s.incomplete = true
		}
		if t.Guard != nil && !t.Guard(s.view.marking, mode) {
			return
		}
		t.evaluate(mode, &moves)
		if !s.apply(moves) {
			return
		}
		if t.Observe != nil {
			t.Observe(from, mode)
		}
		current = mode
		reached(step)
	}
	return func(marking int, visit func(func() Step)) {
		from, reached = marking, visit
		t.Modes(s.view.marking, offer)
	}
}
