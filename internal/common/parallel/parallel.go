package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for 0 to n-1 and waits. It skips what is left once ctx ends.
func Each(ctx context.Context, n int, work func(i int)) {
	With(ctx, n, func(_ *struct{}, i int) { work(i) })
}

// AtMost is Each with no more than so many calls at a time.
func AtMost(ctx context.Context, atOnce, n int, work func(i int)) {
	run(ctx, min(atOnce, n), n, func(_ *struct{}, i int) { work(i) })
}

// With is Each for work that needs scratch space: each core has its own S.
func With[S any](ctx context.Context, n int, work func(scratch *S, i int)) {
	run(ctx, n, n, work)
}

func run[S any](ctx context.Context, atOnce, n int, work func(scratch *S, i int)) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(atOnce, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			var scratch S
			for ctx.Err() == nil {
				i := int(taken.Add(1)) - 1
				if i >= n {
					return
				}
				work(&scratch, i)
			}
		})
	}
	workers.Wait()
}

// Start begins some work beside the caller's, and returns a function that waits for its result.
func Start[T any](work func() T) func() T {
	result := sync.OnceValue(work)
	go result()
	return result
}
