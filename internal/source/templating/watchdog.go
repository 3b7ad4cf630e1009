package templating

import (
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	maxTime      = 10 * time.Second
	maxHeapBytes = 1 << 30
	// maxStackBytes is reached by printing or copying a dictionary that contains itself. It is far below the size at
	// which Go ends the process, which leaves the time to say what happened.
	maxStackBytes = 128 << 20
	watchPeriod   = 20 * time.Millisecond
)

// Watchdog remembers templates that passed a limit. Go cannot stop a template, so the process has to end after that.
type Watchdog struct {
	runaway atomic.Pointer[error]
	// patience replaces maxTime in tests.
	patience time.Duration
}

// Runaway returns the error of the first templates that are still running past a limit, if there are any.
func (w *Watchdog) Runaway() error {
	if err := w.runaway.Load(); err != nil {
		return *err
	}
	return nil
}

// Watch calls render, and gives up on it when it takes too long or too much memory. name is for the error.
func Watch[T any](w *Watchdog, name string, render func() (T, error)) (none T, err error) {
	if err := w.Runaway(); err != nil {
		return none, err
	}
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	heapAtStart, stackAtStart := memoryInUse()
	go func() {
		value, err := render()
		done <- outcome{value, err}
	}()

	limit := maxTime
	if w.patience > 0 {
		limit = w.patience
	}
	deadline := time.After(limit)
	ticker := time.NewTicker(watchPeriod)
	defer ticker.Stop()
	for {
		select {
		case result := <-done:
			return result.value, result.err
		case <-deadline:
			return none, w.giveUp(name, "run past the limit of %s", limit)
		case <-ticker.C:
		}
		switch heap, stack := memoryInUse(); {
		case stack > stackAtStart+maxStackBytes:
			debug.SetMaxStack(math.MaxInt) // the stack still grows while the error is on its way to the user
			return none, w.giveUp(name, "nest past the limit of %d MB, as with a dict that contains itself", maxStackBytes>>20)
		case heap > heapAtStart+maxHeapBytes:
			return none, w.giveUp(name, "use more than the limit of %d MB", maxHeapBytes>>20)
		}
	}
}

func (w *Watchdog) giveUp(name, format string, limit any) error {
	err := fmt.Errorf("%s: the templates %s; leave it out with --exclude", name, fmt.Sprintf(format, limit))
	w.runaway.CompareAndSwap(nil, &err)
	return err
}

func memoryInUse() (heap, stack uint64) {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64(), samples[1].Value.Uint64()
}
