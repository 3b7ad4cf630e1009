package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/result"
)

// judging is the flags that say what a check judges by.
type judging struct {
	rules, failOn, undecided string
	// odds is nil unless the command gives findings their probabilities.
	odds    *oddsFlags
	maxRisk string
}

func addJudging(cmd *cobra.Command) *judging {
	j := &judging{}
	f := cmd.Flags()
	f.StringVar(&j.rules, "rules", "", "`FILE` with your own rules, severities and exceptions")
	f.StringVar(&j.failOn, "fail-on", "error", "least severity that fails: error, warning, note or never")
	f.StringVar(&j.undecided, "undecided", "fail", "what an undecided check does: fail (exit 3) or warn")
	return j
}

// addRisks adds the flags that give findings their probabilities, and that accept the small ones.
func (j *judging) addRisks(cmd *cobra.Command) {
	j.odds = addOdds(cmd)
	cmd.Flags().StringVar(&j.maxRisk, "max-risk", "0",
		"make a warning of a finding whose probability is below this `SHARE`, such as 1%, with 95% confidence")
}

// setRisks checks the flags of addRisks, and puts them into some options.
func (j *judging) setRisks(o *check.Options) (err error) {
	o.Odds, err = j.odds.request()
	if err != nil {
		return err
	}
	if err := o.MaxRisk.UnmarshalText([]byte(j.maxRisk)); err != nil {
		return fmt.Errorf("--max-risk %w", err)
	}
	switch {
	case o.MaxRisk == 0:
	case o.MaxRisk == 1: // most likely 1% was meant
		return errors.New("--max-risk must be below 100%; for one percent, write 1%")
	case o.Odds != nil:
		o.Odds.Always = true
	}
	return nil
}

// checkOptions checks the flags and reads the rules.
func (j *judging) checkOptions(in *input) (check.Options, error) {
	if err := oneOf("fail-on", j.failOn, failOnValues...); err != nil {
		return check.Options{}, err
	}
	if err := oneOf("undecided", j.undecided, undecidedValues...); err != nil {
		return check.Options{}, err
	}
	o := check.Options{
		FailOn:         result.Severity(j.failOn),
		AllowUndecided: j.undecided == "warn",
		MaxStateAge:    in.maxStateAge,
	}
	if j.odds != nil {
		if err := j.setRisks(&o); err != nil {
			return o, err
		}
	}
	var err error
	o.Rules, err = in.readRules(j.rules)
	return o, err
}

// readRules returns an empty set if no file is named.
func (in *input) readRules(file string) (*check.RuleSet, error) {
	if file == "" {
		return &check.RuleSet{}, nil
	}
	return check.ReadRules(file, in.flags.Limits)
}

// optionsForRules returns the options with which to read an input that the rules from a file will judge.
func (in *input) optionsForRules(file string, rules *check.RuleSet) load.Options {
	o := in.options()
	o.Reserved = append(o.Reserved, file)
	o.FollowUse = rules.HasCeilings()
	return o
}

// statusOf returns the exit status for a verdict.
func statusOf(verdict result.Verdict) exitStatus {
	switch verdict {
	case result.Failed:
		return exitFailed
	case result.Undecided:
		return exitUndecided
	default:
		return exitDone
	}
}
