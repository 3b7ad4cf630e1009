// Package plan follows a change that is applied in waves, and finds the waves in which it is safe.
//
// A [Wave] is applied once the one before has settled and every summary has refreshed. Within a wave, workloads are
// scheduled in any order, as ever. A wave can end in several ways, and each leaves its own state, a branch. The next
// wave is predicted and judged in every branch. Where branches are too many, some stand for the others, with the
// difference in each cluster's use as uncertainty. The answer is then wider, and still true.
//
// [Check] and [Predict] follow the waves that Argo CD's annotations give. [Find] searches for waves that pass the same
// check. It moves units: a workload with the policies, overrides and dependencies that it needs.
//
// Start at change.go, and go on to follow.go, judge.go and search.go.
package plan
