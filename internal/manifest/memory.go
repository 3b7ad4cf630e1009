package manifest

import (
	"crypto/sha256"
	"sync"

	"github.com/karmadapn/karmadapn/internal/source"
)

// Memory caches what was read from each text. The two sides of a change share
// most of their files, and then also share their objects. An object from the
// cache keeps the position of its first reading.
type Memory struct {
	// Both map a memoryKey to a fileResult. Only earlier is looked up, so that
	// two equal files on one side each get their own positions.
	earlier, current sync.Map
}

type memoryKey struct {
	digest            [sha256.Size]byte
	stored, unlisted  bool
	member, namespace string
	rendered          bool
}

// Commit makes what has been read so far available to later reads.
func (m *Memory) Commit() {
	m.current.Range(func(key, value any) bool {
		m.earlier.Store(key, value)
		return true
	})
}

// lookUpOrRead returns the result of an earlier file with the same text, or else calls read. m may be nil.
func (m *Memory) lookUpOrRead(file source.Document, text []byte, read func() fileResult) fileResult {
	if m == nil || file.App != nil && file.App.SecretValues != nil {
		return read()
	}
	key := memoryKey{
		digest:    sha256.Sum256(text),
		stored:    file.Stored,
		unlisted:  isUnlisted(file),
		member:    file.Member,
		namespace: file.DefaultNamespace(),
		rendered:  file.IsRendered,
	}
	if known, ok := m.earlier.Load(key); ok {
		return known.(fileResult)
	}
	result := read()
	if result.problems == nil { // a problem has to name its own file
		m.current.Store(key, result)
	}
	return result
}
