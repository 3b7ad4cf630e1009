// Package odds says how likely each outcome is, by sampling timed runs of the net.
//
// Workloads arrive in input order, at even gaps. Each cluster's summary refreshes once a period, from a random phase,
// and sees the pods that were scheduled a short lag before. Ties fall evenly unless the UID is known.
//
// A run is first drawn as a timetable, which holds all its chance. Runs with equal timetables are fired once. Firing
// uses the net's own transitions, so every sampled run is a run of the net, and [Samples.Firings] lists its steps.
// All timetables are drawn before any is fired, so the number of cores changes nothing.
//
// [Sample] gives the bindings. [Samples.WithPods] adds the pods that each run leaves pending. Odds are estimates, and
// prove nothing.
package odds
