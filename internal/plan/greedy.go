package plan

import (
	"cmp"
	"context"
	"slices"
)

// filling is a way to fill a wave from a line of units.
type filling struct {
	// branches, if set, is how many states a wave may leave, all of which must be known. Each costs later waves a
	// prediction for every trial.
	branches int
	// skips is how many units that do not fit it goes on past.
	skips int
}

// fillings starts with those that are cheap or sure to get through, since the budget may end before the others.
var fillings = []filling{{}, {branches: 1}, {branches: 8}, {skips: 64}, {branches: 8, skips: 64}}

// lookAhead is how many units are tried for one that leaves no more states than there are.
const lookAhead = 8

func (f filling) accepts(after *stage, t *trial) bool {
	return f.branches == 0 || t.next().isExact() && len(t.next().branches) <= max(f.branches, len(after.branches))
}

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
		if len(left) == 0 {
			return waves
		}
		if last := s.try(ctx, after, left); last != nil {
			return append(waves, last.wave)
		}
	}
	return nil
}

// fill returns a wave with as many units from the front of a line as pass together, though not with all of them.
// It doubles the number that it adds while they pass, and halves it when they do not.
func (s *search) fill(ctx context.Context, after *stage, left []*unit, f filling) *trial {
	best := s.firstUnit(ctx, after, left, f)
	if best == nil {
		return s.withoutUnits(ctx, after)
	}
	line := without(left, best.units)
	for count, skips := 1, 0; len(line) > 0 && len(best.units)+1 < len(left) && !s.cutShort; {
		count = min(count, len(line), len(left)-len(best.units)-1)
		t := s.try(ctx, after, slices.Concat(best.units, line[:count]))
		switch {
		case t != nil && f.accepts(after, t):
			best, line = t, line[count:]
			count *= 2
		case count > 1:
			count /= 2
		case skips == f.skips:
			return best
		default:
			skips++
			line = withoutFirst(line)
		}
	}
	return best
}

// firstUnit returns a wave of one unit, and prefers one that the filling accepts.
func (s *search) firstUnit(ctx context.Context, after *stage, line []*unit, f filling) (fallback *trial) {
	for tried := 0; len(line) > 0 && !s.cutShort && (fallback == nil || tried < lookAhead); tried++ {
		t := s.try(ctx, after, line[:1:1])
		if t != nil && f.accepts(after, t) {
			return t
		}
		fallback = cmp.Or(fallback, t)
		line = withoutFirst(line)
	}
	return fallback
}

// withoutFirst drops the first unit of a line, and its twins, which would fare no better.
func withoutFirst(line []*unit) []*unit {
	return slices.DeleteFunc(slices.Clone(line[1:]), line[0].isTwinOf)
}
