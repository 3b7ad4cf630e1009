package manifest

// Notice is a warning about the input that does not stop a run.
type Notice struct {
	Problem
	Kind NoticeKind
}

// NoticeKind classifies a Notice.
type NoticeKind int

// The kinds of notice.
const (
	// UnknownField is a field that the object's API does not have.
	UnknownField NoticeKind = iota
	// UnknownRule is an unknown field in a stored policy, which may well affect placement.
	UnknownRule
	// Unread is a file that may hold objects and was not read.
	Unread
	// InBase is a problem that the base of a change has, whether or not the change keeps it.
	InBase
	// RepeatedKey is a key that a mapping has twice, so that its first value is lost.
	RepeatedKey
	// Rendered says how charts and apps were rendered.
	Rendered
)
