package resources

// ShareOf returns the largest part that v is of any resource of a whole. Those that the whole lacks do not count.
func (v Vector) ShareOf(whole Vector) (largest float64) {
	for r, amount := range v {
		if whole[r] > 0 {
			largest = max(largest, float64(amount)/float64(whole[r]))
		}
	}
	return largest
}

// KeepDividing makes each amount of v the greatest that divides both it and other's.
func (v Vector) KeepDividing(other Vector) {
	for r, amount := range other {
		for amount > 0 {
			v[r], amount = amount, v[r]%amount
		}
	}
}

// NextMultiple returns the least multiple of grain that is above an amount, which must not be negative.
func NextMultiple(amount, grain int64) int64 {
	grain = max(grain, 1)
	return Product(amount/grain+1, grain)
}

// CPURunsOutFirst reports whether each of some pods takes at least as large a part of a node's CPU as of one of its
// resources. Then any of them that have the CPU on it have that resource too.
func CPURunsOutFirst(node Vector, pods []Vector, resource int) bool {
	for _, pod := range pods {
		own, cpu := Product(pod[resource], node[CPU]), Product(pod[CPU], node[resource])
		if pod[resource] > 0 && (own > cpu || own == Unlimited || pod[CPU] == 0) {
			return false
		}
	}
	return true
}
