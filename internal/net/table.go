package net

import "slices"

// table numbers distinct rows of equal width in order of arrival. Rows live
// in fixed chunks, so growing never copies them.
type table struct {
	width  int
	rows   int
	chunks [][]uint32
	// slots is an open-addressed index. A slot has the row's hash in its high
	// half and the row's number plus one in its low half; zero is free.
	slots []uint64
}

const chunkRows = 256

func newTable(width int) *table { return &table{width: width, slots: make([]uint64, 16)} }

func (t *table) row(number uint32) []uint32 {
	start := int(number%chunkRows) * t.width
	return t.chunks[number/chunkRows][start : start+t.width]
}

// slotOf returns the slot that has row, or the free one in which it belongs.
// Equal hashes are confirmed by comparing the rows, so a collision never hides one.
func (t *table) slotOf(row []uint32, hash uint32) uint32 {
	mask := uint32(len(t.slots) - 1)
	i := hash & mask
	for ; t.slots[i] != 0; i = (i + 1) & mask {
		if slot := t.slots[i]; uint32(slot>>32) == hash && slices.Equal(t.row(uint32(slot)-1), row) {
			break
		}
	}
	return i
}

func (t *table) has(row []uint32) bool { return t.slots[t.slotOf(row, hashRow(row))] != 0 }

// intern returns the number of row, and whether it is new.
func (t *table) intern(row []uint32) (number uint32, added bool) {
	hash := hashRow(row)
	i := t.slotOf(row, hash)
	if slot := t.slots[i]; slot != 0 {
		return uint32(slot) - 1, false
	}
	number = uint32(t.rows)
	if t.rows%chunkRows == 0 {
		t.chunks = append(t.chunks, make([]uint32, chunkRows*t.width))
	}
	t.rows++
	copy(t.row(number), row)
	t.slots[i] = uint64(hash)<<32 | uint64(number+1)
	if 4*t.rows > 3*len(t.slots) {
		t.grow()
	}
	return number, true
}

func (t *table) grow() {
	slots := make([]uint64, 2*len(t.slots))
	mask := uint32(len(slots) - 1)
	for _, slot := range t.slots {
		if slot == 0 {
			continue
		}
		i := uint32(slot>>32) & mask
		for slots[i] != 0 {
			i = (i + 1) & mask
		}
		slots[i] = slot
	}
	t.slots = slots
}

func hashRow(row []uint32) uint32 {
	const multiplier = 0x9E3779B97F4A7C15
	var hash uint64
	for _, word := range row {
		hash = (hash + uint64(word) + 1) * multiplier
		hash ^= hash >> 29
	}
	return uint32(hash * multiplier >> 32)
}
