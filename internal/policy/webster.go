package policy

import "math"

// party is a cluster competing for replicas, which apportionment calls seats.
type party struct {
	cluster int32
	seats   int32
	held    int32
	weight  int64
}

// bid is a party's claim to its next seat.
type bid struct {
	quotient float64
	seats    int32
	cluster  int32
	party    int32
}

func bidOf(p party, position int) bid {
	return bid{float64(p.weight) / (2*float64(p.seats) + 1), p.seats, p.cluster, int32(position)}
}

// beats orders bids: the higher quotient, then fewer seats, then by name.
func (t Tie) beats(a, b bid) bool {
	switch {
	case a.quotient != b.quotient:
		return a.quotient > b.quotient
	case a.seats != b.seats:
		return a.seats < b.seats
	}
	return (a.cluster < b.cluster) == (t == FirstName)
}

// seatCeiling is where Karmada's 32-bit 2×seats+1 turns negative, after which
// a cluster loses to every other.
const seatCeiling = 1 << 30

// webster gives amount seats, one at a time, to the highest weight/(2×seats+1).
// Each party starts at a count that it is sure to reach, so the cost does not
// grow with amount. It reports whether the tie-break may have mattered.
func webster(parties []party, amount int32, tie Tie) (tied bool) {
	var total float64
	for _, p := range parties {
		total += float64(p.weight)
	}
	if total == 0 {
		return false
	}
	left := amount
	for i := range parties {
		sure := math.Floor(float64(parties[i].weight)/total*(float64(amount)-float64(len(parties)))) - 1
		parties[i].seats = int32(max(sure, 0))
		left -= parties[i].seats
	}
	auction := newAuction(parties, tie, make([]bid, 0, len(parties)))
	var last bid
	for range left {
		last = auction.award(math.MaxInt32)
	}
	if amount > seatCeiling && len(parties) > 1 {
		applyCeiling(parties, amount, tie)
		return true
	}
	return len(auction.bids) > 0 && auction.bids[0].quotient == last.quotient
}

func applyCeiling(parties []party, amount int32, tie Tie) {
	for i := range parties {
		if parties[i].seats > seatCeiling {
			parties[0], parties[i] = parties[i], parties[0]
			parties[0].seats = seatCeiling
			rest := parties[1:]
			if weightless(rest) {
				for j := range rest {
					rest[j].weight = 1 // equal quotients take turns, as equal weights do
				}
			}
			webster(rest, amount-seatCeiling, tie)
			return
		}
	}
}

func weightless(parties []party) bool {
	for _, p := range parties {
		if p.weight > 0 {
			return false
		}
	}
	return true
}

// auction is a heap of the parties' next bids. container/heap is three times
// slower here, in the innermost loop of the search.
type auction struct {
	parties []party
	bids    []bid
	tie     Tie
}

func newAuction(parties []party, tie Tie, space []bid) auction {
	a := auction{parties, space, tie}
	for i, p := range parties {
		if p.weight > 0 {
			a.bids = append(a.bids, bidOf(p, i))
		}
	}
	for i := len(a.bids)/2 - 1; i >= 0; i-- {
		a.sink(i)
	}
	return a
}

// award gives a seat to the best bid, and retires a party that reaches limit.
func (a *auction) award(limit int32) bid {
	won := a.bids[0]
	p := &a.parties[won.party]
	if p.seats++; p.seats < limit {
		a.bids[0] = bidOf(*p, int(won.party))
	} else {
		a.bids[0] = a.bids[len(a.bids)-1]
		a.bids = a.bids[:len(a.bids)-1]
	}
	a.sink(0)
	return won
}

func (a *auction) sink(i int) {
	for child := 2*i + 1; child < len(a.bids); i, child = child, 2*child+1 {
		if child+1 < len(a.bids) && a.tie.beats(a.bids[child+1], a.bids[child]) {
			child++
		}
		if !a.tie.beats(a.bids[child], a.bids[i]) {
			return
		}
		a.bids[i], a.bids[child] = a.bids[child], a.bids[i]
	}
}
