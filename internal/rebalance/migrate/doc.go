// Package migrate plans moves of replicas between servers that even out their loads. A server may be a cluster, a
// node or a simulated machine: the package knows nothing of Karmada, and its callers give their rules as functions.
//
// A server's load is the weighted share of its CPU and memory that is in use. The imbalance, L, is the variance of
// the loads (load.go). A group is replicas that are alike, such as those of one workload, and a Move takes one of
// them from one server to another.
//
// Start with Fleet.Plan in plan.go. It takes the better of two searches: an exhaustive one that is optimal when it
// finishes (exhaustive.go), and a local one (improve.go) that starts from a beam search (beam.go) and greedy moves
// (greedy.go). All try moves on the Fleet
// itself and take them back, so a Fleet is not safe for concurrent use. trigger.go says when L rises fast enough to
// call for a plan before it is high.
package migrate
