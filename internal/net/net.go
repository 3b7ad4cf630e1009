// Package net is a coloured Petri net engine. It knows nothing of Karmada.
//
// A place holds a multiset of tokens, each of a colour. A marking says what
// every place holds. A transition changes the marking: it offers modes (ways
// to bind its variables), a guard filters them, and for the chosen mode its
// arc expressions say which tokens it takes and which it puts. A marking in
// which no transition can fire is final.
//
// A net is composed of subnets. Each owns some places and transitions, and
// subnets join where a transition of one has an arc to a place of another.
//
// A net is either run, by firing chosen modes on one [Marking], or explored,
// by building the [Graph] of every marking that can be reached.
package net

// Net is a set of subnets.
type Net struct {
	subnets     []*Subnet
	places      []placeInfo
	transitions []transition
}

// Subnet is a named part of a net. Exploration stores the contents of its
// places as one number, so places that change together belong in one subnet.
type Subnet struct {
	net    *Net
	name   string
	index  int32
	places []int32
}

type placeInfo struct {
	name     string
	subnet   int32
	slot     int32 // position among the subnet's places
	describe func(colour int32) string
}

// AddSubnet adds an empty subnet.
func (n *Net) AddSubnet(name string) *Subnet {
	s := &Subnet{net: n, name: name, index: int32(len(n.subnets))}
	n.subnets = append(n.subnets, s)
	return s
}

// Colour is the type of a place's tokens. Colours are small numbers so that
// markings compare cheaply; a [Palette] gives numbers to structured values.
type Colour interface{ ~int32 }

// Place holds tokens of type T.
type Place[T Colour] struct{ id int32 }

// AddPlace adds a place to s. describe puts one token into words.
func AddPlace[T Colour](s *Subnet, name string, describe func(T) string) Place[T] {
	id := int32(len(s.net.places))
	s.net.places = append(s.net.places, placeInfo{
		name:     name,
		subnet:   s.index,
		slot:     int32(len(s.places)),
		describe: func(colour int32) string { return describe(T(colour)) },
	})
	s.places = append(s.places, id)
	return Place[T]{id}
}

// Palette numbers structured values, so that equal ones share a colour.
type Palette[T Colour, V any] struct {
	colours map[string]T
	values  []V
}

// Colour returns the colour of the value that key identifies. It calls
// create only for a new key.
func (p *Palette[T, V]) Colour(key []byte, create func() V) T {
	colour, known := p.colours[string(key)]
	if !known {
		if p.colours == nil {
			p.colours = map[string]T{}
		}
		colour = p.Distinct(create())
		p.colours[string(key)] = colour
	}
	return colour
}

// Distinct gives value a colour of its own, for when nothing will compare it.
func (p *Palette[T, V]) Distinct(value V) T {
	p.values = append(p.values, value)
	return T(len(p.values) - 1)
}

// Value returns what a colour stands for.
func (p *Palette[T, V]) Value(colour T) V { return p.values[colour] }

// Len returns how many colours have been given out.
func (p *Palette[T, V]) Len() int { return len(p.values) }

// Truncate forgets all but the first count colours. Those must have come from Distinct, and be in no marking any more.
func (p *Palette[T, V]) Truncate(count int) { p.values = p.values[:count] }
