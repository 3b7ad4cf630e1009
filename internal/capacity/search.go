package capacity

import "github.com/karmadapn/karmadapn/internal/policy"

// verdict is what becomes of one count.
type verdict struct {
	// refusal is an outcome in which Karmada does not accept the count, or nil.
	refusal *policy.Outcome
	// lacksRoom is true if pods can be left pending. They are then in cluster, which is given added more.
	lacksRoom bool
	cluster   policy.ClusterID
	added     int64
	// whyPending is set if a prediction has a reason.
	whyPending string
	// unproven is true if the refusal or the pending pods are only not ruled out.
	unproven bool
}

func (v verdict) isAccepted() bool { return v.refusal == nil }
func (v verdict) runs() bool       { return v.refusal == nil && !v.lacksRoom }

// counts is the most replicas that are accepted, and that run.
type counts struct{ accepted, runs int64 }

// search finds the counts from some guesses, and returns what becomes of one replica more than runs.
func search(guess counts, current int32, try func(replicas int32) verdict) (found counts, beyond verdict) {
	known := map[int64]verdict{}
	verdictOf := func(replicas int64) verdict {
		if _, tried := known[replicas]; !tried {
			known[replicas] = try(int32(replicas))
		}
		return known[replicas]
	}
	// Karmada leaves the current count alone, so that can hold where smaller ones do not.
	largestFrom := func(guess, most int64, holds func(verdict) bool) int64 {
		holdsAt := func(n int64) bool { return holds(verdictOf(n)) }
		n := largest(guess, most, holdsAt)
		if now := int64(current); n < now && now <= most && holdsAt(now) {
			return largest(now, most, holdsAt)
		}
		return n
	}
	found.accepted = anyCount
	if guess.accepted < anyCount {
		found.accepted = largestFrom(guess.accepted, anyCount, verdict.isAccepted)
	}
	// A larger count can move on to other clusters and run where a smaller one did not.
	if found.accepted < anyCount && found.accepted > 0 && verdictOf(found.accepted).runs() {
		guess.runs = found.accepted
	}
	found.runs = largestFrom(guess.runs, found.accepted, verdict.runs)
	if found.runs < anyCount {
		beyond = verdictOf(found.runs + 1)
	}
	return found, beyond
}

// largest finds an n from 0 to most for which holds is true, and false for n+1. It takes holds to be true of 0.
// It steps away from a guess in strides that double, so a right guess costs two calls.
func largest(guess, most int64, holds func(n int64) bool) int64 {
	good, bad := int64(0), most+1
	guess = min(max(guess, 1), most)
	if guess == 0 {
		return 0
	}
	if holds(guess) {
		good = guess
		for stride := int64(1); good+stride < bad; stride *= 2 {
			if !holds(good + stride) {
				bad = good + stride
				break
			}
			good += stride
		}
	} else {
		bad = guess
		for stride := int64(1); bad-stride > good; stride *= 2 {
			if holds(bad - stride) {
				good = bad - stride
				break
			}
			bad -= stride
		}
	}
	for bad-good > 1 {
		if middle := good + (bad-good)/2; holds(middle) {
			good = middle
		} else {
			bad = middle
		}
	}
	return good
}
