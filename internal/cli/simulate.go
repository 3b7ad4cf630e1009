package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/simulate"
)

// The limits of a simulation, which keep it within a few gigabytes.
const (
	maxServers     = 1_000_000
	maxRunning     = 20_000_000
	maxSeriesTicks = 5_000_000
	maxDuration    = 1_000_000
	maxRepeat      = 1000
	maxGrid        = 1000
)

// arrivalsPerServer is the rate of the medium preset.
const arrivalsPerServer = 2

// simulateCommand is the flags of simulate.
type simulateCommand struct {
	flags                *pflag.FlagSet
	options              simulate.Options
	nodes                int
	preset, distribution string
	plan                 *planning
	in                   *input
	out                  *output[*result.Simulation]
}

func newSimulate(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate --nodes N | --state PATH",
		Short: "Compare strategies under a load of tasks that come and go",
		Example: "  karmadapn simulate --nodes 100 --preset medium --compare least-load,dynamic --refresh 1\n" +
			"  karmadapn simulate --state state/ --rebalance none,reactive -o html > churn.html",
		Args: noArguments,
	}
	f := cmd.Flags()
	c := &simulateCommand{flags: f}
	o := &c.options
	o.Load = simulate.Presets["medium"]
	f.IntVar(&c.nodes, "nodes", 100, "number of equal servers, in place of your own clusters")
	f.StringVar(&c.preset, "preset", "", "one of the paper's loads, by the size of a task: small, medium or large")
	f.IntVar(&o.Arrivals, "arrivals", o.Arrivals, "tasks that arrive in each tick")
	f.Var((*rangeFlag)(&o.Demand), "demand",
		"a task's share of a server, for CPU and for memory; without it, tasks are like your workloads")
	f.Var((*rangeFlag)(&o.Duration), "duration", "ticks that a task stays")
	f.StringVar(&c.distribution, "distribution", "uniform", "how demands and durations are drawn: uniform or gaussian")
	f.IntVar(&o.Ticks, "ticks", 200, "length of the simulation")
	f.Uint64Var(&o.Seed, "seed", 1, "seed of the load")
	f.IntVar(&o.Repeat, "repeat", 1, "run this many seeds, and give confidence intervals")
	f.StringSliceVar(&o.Compare, "compare", simulate.Strategies, "the strategies, by `NAME`")
	f.IntVar(&o.Refresh, "refresh", 0, "ticks between refreshes of Karmada's summaries; 0 keeps them fresh")
	f.StringSliceVar(&o.Rebalance, "rebalance", simulate.Triggers[:1],
		"when the migration planner runs, one `TRIGGER` or several: "+strings.Join(simulate.Triggers, ", "))
	f.IntVar(&o.Grid, "grid", 10, "cells along each side of parameter space, for entropy")
	f.BoolVar(&o.Series, "series", false, "also give every tick")
	c.plan = addPlanning(cmd)
	c.in = addInput(cmd, s)
	c.out = addOutput(cmd, s, report.Simulation,
		format[*result.Simulation]{"csv", report.SimulationCSV},
		format[*result.Simulation]{"html", report.SimulationPage})
	cmd.RunE = withContext(c.run)
	return cmd
}

func (c *simulateCommand) run(ctx context.Context) error {
	if err := c.applyPreset(); err != nil {
		return err
	}
	if err := c.completeOptions(); err != nil {
		return err
	}
	if err := c.validateRanges(); err != nil {
		return err
	}
	if err := c.chooseServers(ctx); err != nil {
		return err
	}
	o := c.options
	if o.MostRunning() > maxRunning {
		return fmt.Errorf("that could be more than the limit of %d replicas at once; lower --arrivals or --duration",
			maxRunning)
	}
	c.in.progress.doing("simulating")
	simulation, err := simulate.Run(ctx, o)
	if err != nil {
		return err
	}
	return c.out.write(simulation)
}

// applyPreset takes from --preset what other flags leave open.
func (c *simulateCommand) applyPreset() error {
	if c.preset == "" {
		return nil
	}
	if err := oneOf("preset", c.preset, presetNames()...); err != nil {
		return err
	}
	preset := simulate.Presets[c.preset]
	if !c.flags.Changed("arrivals") {
		c.options.Arrivals = preset.Arrivals
	}
	if !c.flags.Changed("demand") {
		c.options.Demand = preset.Demand
	}
	return nil
}

func presetNames() []string {
	return slices.Sorted(maps.Keys(simulate.Presets))
}

// completeOptions checks and copies the flags that are not fields of the options as they stand.
func (c *simulateCommand) completeOptions() error {
	o := &c.options
	var err error
	o.Compare, err = someOf("compare", o.Compare, simulate.Strategies...)
	if err != nil {
		return err
	}
	o.Rebalance, err = someOf("rebalance", o.Rebalance, simulate.Triggers...)
	if err != nil {
		return err
	}
	if err := c.plan.validate(); err != nil {
		return err
	}
	o.Weights = c.plan.weights.Weights
	o.MaxMoves = c.plan.maxMoves
	o.Threshold = c.plan.threshold
	o.Tau = c.plan.tau
	o.Frames = c.out.chosen == "html"
	o.Gaussian = c.distribution == "gaussian"
	return oneOf("distribution", c.distribution, distributions...)
}

func (c *simulateCommand) validateRanges() error {
	o := c.options
	isWhole := func(x float64) bool { return x == math.Trunc(x) }
	switch {
	case c.nodes < 1 || c.nodes > maxServers:
		return fmt.Errorf("--nodes must be from 1 to %d", maxServers)
	case o.Arrivals < 0 || o.Refresh < 0:
		return errors.New("--arrivals and --refresh must not be negative")
	case o.Demand.High > 1:
		return errors.New("--demand is a share of a server, from 0 to 1")
	case o.Duration.Low < 1 || o.Duration.High > maxDuration || !isWhole(o.Duration.Low) || !isWhole(o.Duration.High):
		return fmt.Errorf("--duration must be whole ticks, from 1 to %d", maxDuration)
	case o.Ticks < 1 || o.Repeat < 1 || o.Repeat > maxRepeat:
		return fmt.Errorf("--ticks must be at least 1, and --repeat from 1 to %d", maxRepeat)
	case o.Grid < 2 || o.Grid > maxGrid:
		return fmt.Errorf("--grid must be from 2 to %d", maxGrid)
	case len(o.Compare) == 0 || len(o.Rebalance) == 0:
		return errors.New("--compare and --rebalance must not be empty")
	case o.Series && o.Ticks > maxSeriesTicks/len(o.Compare)/len(o.Rebalance):
		return fmt.Errorf("that is more than the limit of %d ticks in all the series", maxSeriesTicks)
	}
	return nil
}

// chooseServers takes the servers from --nodes if that is given or nothing else is.
func (c *simulateCommand) chooseServers(ctx context.Context) error {
	in := c.in.options()
	hasInput := len(in.Files)+len(in.Kustomizations)+len(in.State) > 0 || in.HasLive()
	if hasInput && !c.flags.Changed("nodes") {
		return c.useClusters(ctx, in)
	}
	for _, flag := range []string{"filename", "kustomize", "state", "kubeconfig", "context"} {
		if c.in.typed[flag] {
			return errors.New("give the servers either with --nodes or with -f and --state, not both")
		}
	}
	c.options.Servers = simulate.EqualServers(c.nodes)
	var err error
	c.options.Karmada, err = in.Karmada.Config()
	return err
}

// useClusters takes the servers from the input. The tasks are like its workloads, unless a demand is given.
func (c *simulateCommand) useClusters(ctx context.Context, in load.Options) error {
	in.AllowNoWorkloads = true
	loaded, err := c.in.loadInput(ctx, in)
	if err != nil {
		return err
	}
	o := &c.options
	o.Karmada = loaded.Prepared.Options.Karmada
	o.Servers, o.Shapes, err = simulate.FleetOf(loaded.Prepared)
	if err != nil {
		return err
	}
	if c.preset != "" || c.flags.Changed("demand") {
		o.Shapes = nil
	}
	switch {
	case c.flags.Changed("arrivals") || c.preset != "": // the rate is given
	case o.Shapes != nil:
		o.Arrivals = o.HalfFilling(o.Servers)
	default:
		o.Arrivals = arrivalsPerServer * len(o.Servers)
	}
	return nil
}

// rangeFlag is LOW:HIGH, or one number for both.
type rangeFlag simulate.Range

func (r *rangeFlag) String() string { return fmt.Sprintf("%g:%g", r.Low, r.High) }
func (r *rangeFlag) Type() string   { return "LOW:HIGH" }

func (r *rangeFlag) Set(text string) error {
	lowText, highText, isPair := strings.Cut(text, ":")
	if !isPair {
		highText = lowText
	}
	low, lowIsValid := parseAmount(lowText)
	high, highIsValid := parseAmount(highText)
	if !lowIsValid || !highIsValid || high < low {
		return errors.New("write LOW:HIGH, from 0 upwards")
	}
	*r = rangeFlag{Low: low, High: high}
	return nil
}
