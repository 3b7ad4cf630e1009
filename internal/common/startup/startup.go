// Package startup puts off the first garbage collection. Only the command imports it.
//
// The libraries allocate over 4 MB as they are initialised, which is where Go first collects. That would be a fifth of
// the time of a short run. This package has no other dependencies, so it is initialised before most of them.
package startup

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstPercent has the first collection come at 16 MB.
const firstPercent = 400

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(firstPercent)
	// Nothing refers to the array, so the cleanup runs after the first collection.
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
