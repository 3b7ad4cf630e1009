package templating

import (
	"errors"
	"fmt"
	"math"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

// The limits of one run.
const (
	maxItems = 1_000_000
	// MaxBytes limits the text that repeat and the random functions make, and the output.
	MaxBytes = 64 << 20

	maxTime      = 10 * time.Second
	maxHeapBytes = 1 << 30
	watchPeriod  = 20 * time.Millisecond
)

// ErrRunaway is in the error of templates that could not be stopped. They are still running, so the process has to end.
var ErrRunaway = errors.New("leave it out with --exclude")

// Sprig returns Sprig's own functions. The map is shared, and must not be changed.
var Sprig = sync.OnceValue(sprig.TxtFuncMap)

// countedFunctions returns the functions that can make much from little.
func (r *Run) countedFunctions() template.FuncMap {
	return template.FuncMap{
		"until": func(count int) ([]int, error) {
			if err := r.spendItems(0, count, 1); err != nil {
				return nil, err
			}
			return Sprig()["until"].(func(int) []int)(count), nil
		},
		"untilStep": func(start, stop, step int) ([]int, error) {
			if err := r.spendItems(start, stop, step); err != nil {
				return nil, err
			}
			return Sprig()["untilStep"].(func(int, int, int) []int)(start, stop, step), nil
		},
		"seq": func(numbers ...int) (string, error) {
			bounds := append([]int{0}, numbers...)
			if err := r.spendItems(slices.Min(bounds), slices.Max(bounds), 1); err != nil {
				return "", err
			}
			return Sprig()["seq"].(func(...int) string)(numbers...), nil
		},
		"repeat": func(count int, text string) (string, error) {
			if err := r.spendBytes(count, len(text)); err != nil {
				return "", err
			}
			return strings.Repeat(text, count), nil
		},
	}
}

func (r *Run) spendItems(start, stop, step int) error {
	count := math.Abs(float64(stop)-float64(start)) / max(1, math.Abs(float64(step)))
	if count > float64(maxItems-r.items) {
		return fmt.Errorf("the templates count past the limit of %d items", maxItems)
	}
	r.items += int(count)
	return nil
}

func (r *Run) spendBytes(count, each int) error {
	if float64(count)*float64(each) > float64(MaxBytes-r.bytes) {
		return fmt.Errorf("the templates make more than the limit of %d bytes", MaxBytes)
	}
	r.bytes += max(0, count*each)
	return nil
}

// Watch calls render, and gives up on it when it takes too long or too much memory. Go cannot stop a template.
func Watch[T any](render func() (T, error)) (T, error) { return watch(maxTime, render) }

func watch[T any](limit time.Duration, render func() (T, error)) (none T, err error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	heapAtStart := heapBytes()
	go func() {
		value, err := render()
		done <- outcome{value, err}
	}()
	deadline := time.After(limit)
	ticker := time.NewTicker(watchPeriod)
	defer ticker.Stop()
	for {
		select {
		case result := <-done:
			return result.value, result.err
		case <-deadline:
			return none, fmt.Errorf("the templates run past the limit of %s; %w", limit, ErrRunaway)
		case <-ticker.C:
		}
		if heapBytes() > heapAtStart+maxHeapBytes {
			return none, fmt.Errorf("the templates use more than the limit of %d MB; %w", maxHeapBytes>>20, ErrRunaway)
		}
	}
}

func heapBytes() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}
