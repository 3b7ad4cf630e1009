package manifest

// Limits bound the input, so that a mistaken or hostile file is refused
// quickly. Each has a flag, which the refusal names.
type Limits struct {
	FileBytes  int64
	Depth      int
	AliasNodes int
	Objects    int
}

// DefaultLimits are well above an export of 30,000 workloads with managed fields.
func DefaultLimits() Limits {
	return Limits{FileBytes: 1 << 30, Depth: 200, AliasNodes: 1_000_000, Objects: 2_000_000}
}
