// Package timeline runs Karmada's controllers and its scheduler over simulated time.
//
// It takes a model, and then steps such as a failure or a wait. It gives the status of every workload after each.
//
// The controllers are the upper page of the net, a [control.Page]. Whenever they leave the scheduler something to do,
// the lower page is analysed. That is a round. A round can end in several ways, because of ties and of the order of
// scheduling, and each leaves its own marking of the upper page. Such a marking is a branch. The first branch is
// always that of the expected run.
//
// Branches multiply, so the budget limits them. Past the limit only the expected branch is carried, with merged
// bounds that hold for all those that were dropped. The answer is then wider, and still true.
//
// Start with [Timeline.Advance] in advance.go. round.go fires the scheduler, bounds.go joins what branches say of a
// workload, and status.go makes the results. merged.go keeps the merged bounds true as time goes on: each workload
// that differs has ranges of bindings (binding.go), which reschedule.go follows through a round.
package timeline
