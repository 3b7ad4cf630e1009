// Package rebalance plans moves of replicas that even out the load, between clusters or between one member's nodes.
// It takes a prediction and returns the moves. For clusters it also returns a patch that makes Karmada carry them out.
//
// The imbalance, L, is the variance of the loads once the expected run has settled. A plan is made only if L has
// reached a threshold, or if its rise accelerates (trigger.go).
//
// Package migrate finds the moves. It knows only servers, and groups of replicas that are alike. clusters.go gives
// it clusters and workloads, with the rules for what may move where (spread.go). nodes.go gives it nodes, and the pods of each
// owner. node_tracker.go follows a move between clusters down to their nodes, so that each new pod has one.
//
// Karmada has no command to move a replica. So a workload's goal, which is its binding after the moves, is reached
// by a WorkloadRebalancer or by static weights (goals.go, weights.go). The patch is predicted, and a workload that
// misses its goal or breaks a user's rule is pinned: it stays where it is, and the plan is made again (plan_clusters.go).
//
// Start reading at [Plan].
package rebalance
