package templating

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// The limits of one run.
const (
	maxItems = 1_000_000
	// MaxBytes limits the text that repeat and the random functions make, and the output.
	MaxBytes = 64 << 20
)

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
