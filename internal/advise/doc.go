// Package advise looks for edits of propagation policies that make a check pass, and that do best by some objectives.
// It takes a prediction and returns a few recommendations, each with a patch. Every edit is predicted and checked
// before it is offered.
//
// Some findings have one obvious cure, such as a selector with a slip in it. Those mends are made first (mends.go),
// and the search starts from there.
//
// A tweak is one edit of one field of a placement: its affinity, its spread constraints or its strategy
// (tweak_*.go). Its cost says how far it departs from what the policy's author asked for. A variant of a policy is
// up to two tweaks (variant.go). A choice picks a variant for each policy that is edited, and a candidate is a
// choice with what the check says of it (candidate.go).
//
// No candidate may break the intent of the input (intent.go), unless the user allows that. If none is left,
// permissions.go says what the user would have to allow.
//
// Candidates are compared first by harm: breaches of intent, then failures, then pods without a place, then drastic
// edits. Of those with the least harm, the Pareto front has the ones that no other beats on every objective (front.go,
// objective.go).
//
// Where the failures touch a small part of the input, candidates are first tried on that part alone (part.go). How many
// are tried depends on the work that each takes (work.go). A recommendation is always judged on the whole.
//
// The search tries every choice, the cheapest first, if its budget allows that (search.go). Otherwise it uses
// heuristics and seeded random steps (search_local.go). If nothing makes the check pass, shortage.go says what the
// clusters lack.
//
// Start reading at [Advise].
package advise
