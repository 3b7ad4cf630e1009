package manifest

import (
	"crypto/sha256"
	"sync"
)

// Memory holds what was read from each text. The two sides of a change share
// most of their files, and then also share their objects. An object that is
// recalled keeps the position of its first reading.
type Memory struct {
	earlier, current sync.Map
}

type memoryKey struct {
	digest           [sha256.Size]byte
	stored, unlisted bool
	member           string
}

// Commit makes what has been read so far available to later reads.
func (m *Memory) Commit() {
	m.current.Range(func(key, value any) bool {
		m.earlier.Store(key, value)
		return true
	})
}

func (m *Memory) recall(p Path, text []byte, read func() harvest) harvest {
	if m == nil {
		return read()
	}
	key := memoryKey{sha256.Sum256(text), p.Stored, p.unlisted, p.Member}
	if known, ok := m.earlier.Load(key); ok {
		return known.(harvest)
	}
	h := read()
	m.current.Store(key, h)
	return h
}
