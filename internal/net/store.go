package net

import (
	"encoding/binary"
	"slices"
)

// store packs markings in three levels: each distinct bag has a number, each
// distinct row of a subnet's bags has a number, and a marking is the row of
// its subnets' numbers.
type store struct {
	net     *Net
	bags    Palette[int32, bag]
	subnets []*table // nil for a subnet without places
	columns []int32  // subnet to its position in a packed marking
	owners  []*Subnet

	view view
	next []uint32 // what the last apply reached

	// incomplete is set once a transition has offered a mode that stands for others.
	incomplete bool

	scratch bag
	key     []byte
	row     []uint32
	changes map[change]uint32
}

// view is a packed marking that has been loaded. Its bags are shared and read-only.
type view struct {
	marking *Marking
	packed  []uint32
}

// change is one move applied to one state of a subnet.
type change struct {
	state uint32
	move  move
}

const impossible = ^uint32(0)

func newStore(n *Net) *store {
	s := &store{net: n, changes: map[change]uint32{}}
	s.internBag(&bag{}) // so that bag 0 is the empty one
	for _, subnet := range n.subnets {
		s.columns = append(s.columns, int32(len(s.owners)))
		if len(subnet.places) > 0 {
			s.owners = append(s.owners, subnet)
			s.subnets = append(s.subnets, newTable(len(subnet.places)))
		}
	}
	s.view = s.newView()
	s.next = make([]uint32, len(s.owners))
	return s
}

func (s *store) newView() view {
	return view{s.net.NewMarking(), slices.Repeat([]uint32{impossible}, len(s.owners))}
}

func (s *store) column(place int32) int32 { return s.columns[s.net.places[place].subnet] }

func (s *store) internBag(b *bag) uint32 {
	s.key = s.key[:0]
	for _, e := range b.entries {
		if e.count > 0 {
			s.key = binary.AppendUvarint(s.key, uint64(uint32(e.colour)))
			s.key = binary.AppendUvarint(s.key, uint64(e.count))
		}
	}
	return uint32(s.bags.Colour(s.key, func() bag {
		kept := bag{entries: slices.Clone(b.entries)}
		kept.compact()
		return kept
	}))
}

func (s *store) pack(m *Marking) []uint32 {
	packed := make([]uint32, len(s.owners))
	for column, subnet := range s.owners {
		s.row = s.row[:0]
		for _, place := range subnet.places {
			s.row = append(s.row, s.internBag(&m.bags[place]))
		}
		packed[column], _ = s.subnets[column].intern(s.row)
	}
	return packed
}

// load points the store's view at a packed marking.
func (s *store) load(packed []uint32) { s.loadInto(&s.view, packed) }

func (s *store) loadInto(v *view, packed []uint32) {
	for column, state := range packed {
		if v.packed[column] == state {
			continue
		}
		v.packed[column] = state
		for slot, number := range s.subnets[column].row(state) {
			v.marking.bags[s.owners[column].places[slot]] = s.bags.Value(int32(number))
		}
	}
}

// apply sets next to the loaded marking after moves, or returns false if a
// token to take is missing.
func (s *store) apply(moves []move) bool {
	copy(s.next, s.view.packed)
	for _, mv := range moves {
		column := s.column(mv.place)
		key := change{s.next[column], mv}
		state, known := s.changes[key]
		if !known {
			state = s.change(column, key)
			s.changes[key] = state
		}
		if state == impossible {
			return false
		}
		s.next[column] = state
	}
	return true
}

func (s *store) change(column int32, c change) uint32 {
	slot := s.net.places[c.move.place].slot
	s.row = append(s.row[:0], s.subnets[column].row(c.state)...)
	s.scratch = bag{entries: append(s.scratch.entries[:0], s.bags.Value(int32(s.row[slot])).entries...)}
	if !s.scratch.add(c.move.colour, c.move.change) {
		return impossible
	}
	s.row[slot] = s.internBag(&s.scratch)
	state, _ := s.subnets[column].intern(s.row)
	return state
}

func (s *store) empty(packed []uint32, place int32) bool {
	column := s.column(place)
	return s.subnets[column].row(packed[column])[s.net.places[place].slot] == 0
}
