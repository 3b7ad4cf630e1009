// Package capacity answers the questions that planning starts from: how far a workload can be scaled ([Replicas]), which
// nodes to add so that a failure loses nothing ([Survive]), and what it takes to retire a cluster ([Without]).
//
// Each is a search over predictions. A trial changes the state, by a replica count or by some nodes, and predicts it.
// Replicas starts from a count that direct.go calculates, so that two trials are usually enough. On a large fleet
// that calculation is the answer, and a property test holds it to the trials.
//
// Start with replicas.go for counts, and with nodes.go for nodes.
package capacity
