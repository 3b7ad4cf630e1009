package plan

import (
	"context"
	"slices"
)

// filling is a way to fill a wave from a line of units.
type filling struct {
	// exact takes only as much as leaves states that are known one by one.
	exact bool
	// skips goes on past a unit that does not fit, which takes more predictions.
	skips bool
}

var fillings = []filling{{exact: true}, {}, {exact: true, skips: true}, {skips: true}}

// greedily fills one wave after another. It returns nil if it gets stuck, or needs more waves than limit.
func (s *search) greedily(ctx context.Context, left []*unit, f filling, limit int) (waves []Wave) {
	after := s.start
	for len(waves)+1 < limit {
		t := s.fill(ctx, after, left, f)
		if t == nil {
			return nil
		}
		waves = append(waves, t.wave)
		after = t.next()
		left = without(left, t.units)
		if last := s.try(ctx, after, left); last != nil {
			return append(waves, last.wave)
		}
	}
	return nil
}

// fill returns a wave with as many units from the front of a line as pass together, though not with all of them.
// It doubles the number that it adds while they pass, and halves it when they do not.
func (s *search) fill(ctx context.Context, after *stage, left []*unit, f filling) *trial {
	var best *trial
	var chosen []*unit
	line := left
	for count := 1; len(line) > 0 && len(chosen)+1 < len(left) && !s.cutShort; {
		count = min(count, len(line), len(left)-len(chosen)-1)
		t := s.try(ctx, after, slices.Concat(chosen, line[:count]))
		switch {
		case t != nil && (!f.exact || t.next().isExact()):
			best, chosen, line = t, t.units, line[count:]
			count *= 2
		case count > 1:
			count /= 2
		case best != nil && !f.skips:
			return best
		default:
			line = slices.DeleteFunc(slices.Clone(line[1:]), line[0].isTwinOf)
		}
	}
	if best == nil {
		return s.withoutUnits(ctx, after)
	}
	return best
}
