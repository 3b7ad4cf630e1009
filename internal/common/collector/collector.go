// Package collector says when Go collects garbage. Only the command imports it, and GOGC turns it off.
//
// By default Go collects whenever the heap has doubled. For a small input that is every few megabytes, even while the
// libraries are initialised, and takes a fifth of the run. For a large one it needs twice the memory that is in use.
// This package imports only the standard library, so that it is initialised before most others.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// The heap may grow by leastHeadroom between two collections, or else double up to usualHeadroom.
	// Beyond that it may grow by largeHeapPercent.
	leastHeadroom, usualHeadroom = 80 << 20, 140 << 20
	largeHeapPercent             = 40
	// smallestHeap is the least that Go takes the heap to be when it applies a percentage.
	smallestHeap = 4 << 20
)

func init() {
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

// pace sets the next collection for a heap with so many bytes in use, and has itself called after that.
func pace(live uint64) {
	debug.SetGCPercent(percentFor(live))
	// Nothing refers to the array, so the next collection runs its cleanup.
	runtime.AddCleanup(new([64]byte), func(struct{}) { pace(liveBytes()) }, struct{}{})
}

func percentFor(live uint64) int {
	headroom := min(max(live, leastHeadroom), usualHeadroom)
	return max(int(100*headroom/max(live, smallestHeap)), largeHeapPercent)
}

func liveBytes() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}
