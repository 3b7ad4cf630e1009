package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/predict/odds"
)

const (
	maxRuns = 1_000_000
	// longestTime keeps sums of times far from overflow.
	longestTime = 365 * 24 * time.Hour
)

// oddsFlags is the flags that say which runs to sample, for the commands that show odds.
type oddsFlags struct {
	flags     *pflag.FlagSet
	on        bool
	options   odds.Options
	applyTime time.Duration
}

func addOdds(cmd *cobra.Command) *oddsFlags {
	f := cmd.Flags()
	o := &oddsFlags{flags: f, options: odds.DefaultOptions()}
	f.BoolVar(&o.on, "odds", false,
		"estimate how likely each result is (default: if at most 200 workloads are to be scheduled)")
	f.IntVar(&o.options.Runs, "runs", 0, "runs to sample for odds (default: 10000, and fewer for a large input)")
	f.Uint64Var(&o.options.Seed, "seed", o.options.Seed, "seed of the sampled runs")
	f.DurationVar(&o.applyTime, "apply-time", 0,
		fmt.Sprintf("time from applying the first workload to the last (default: %s for each object)", odds.TimePerObject))
	f.DurationVar(&o.options.RefreshPeriod, "refresh-period", o.options.RefreshPeriod,
		"time between two refreshes of a cluster's summary")
	return o
}

// request checks the flags, and returns nil if they turn odds off.
func (o *oddsFlags) request() (*predict.OddsRequest, error) {
	switch period := o.options.RefreshPeriod; {
	case o.flags.Changed("runs") && (o.options.Runs < 1 || o.options.Runs > maxRuns):
		return nil, fmt.Errorf("--runs must be from 1 to %d, not %d", maxRuns, o.options.Runs)
	case o.applyTime < 0 || o.applyTime > longestTime:
		return nil, errors.New("--apply-time must be from 0 to a year")
	case period <= 0 || period > longestTime:
		return nil, errors.New("--refresh-period must be more than 0, and at most a year")
	case o.flags.Changed("odds") && !o.on:
		return nil, nil
	}
	request := &predict.OddsRequest{Options: o.options, Always: o.on}
	if o.flags.Changed("apply-time") {
		request.ApplyTime = &o.applyTime
	}
	return request, nil
}
