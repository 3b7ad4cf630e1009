package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var (
	// ownFlags mean something else, or nothing good, to any command but the one that they were given to.
	// So does simulate's --nodes.
	ownFlags = []string{"cluster", "seed", "out", "scenario", "fail-each", "pod", "survive", "without"}
	// exclusiveFlags has sets of which a command takes one.
	exclusiveFlags = [][]string{
		{"scenario", "fail-each"}, {"pod", "survive", "without"},
	}
)

// commandLine completes the words of a suggested command with the flags that were typed, as far as it takes them too.
func (s *session) commandLine(from *cobra.Command, words []string) []string {
	line := slices.Concat(strings.Fields(from.Root().DisplayName()), words)
	to, _, err := from.Root().Find(words[:1])
	if err != nil || to.Name() == "snapshot" {
		return line
	}
	// The arguments have been parsed once already, so this cannot fail.
	_ = from.Flags().ParseAll(s.args, func(flag *pflag.Flag, value string) error {
		if carriesOver(flag.Name, from, to, words) {
			line = append(line, flagWords(flag, value)...)
		}
		return nil
	})
	return line
}

// carriesOver reports whether a flag that was typed belongs in a suggested command, whose own words are given.
func carriesOver(name string, from, to *cobra.Command, words []string) bool {
	switch {
	case to.Flag(name) == nil, name == "output", name == "write", isReplaced(name, words):
		return false
	case slices.Contains(ownFlags, name), name == "nodes" && from.Name() == "simulate":
		refinesSameCommand := to == from && len(words) > 1
		return refinesSameCommand
	}
	return true
}

// isReplaced reports whether some words have a flag, or one that excludes it.
func isReplaced(name string, words []string) bool {
	isGiven := func(name string) bool { return slices.Contains(words, "--"+name) }
	for _, set := range exclusiveFlags {
		if slices.Contains(set, name) {
			return slices.ContainsFunc(set, isGiven)
		}
	}
	return isGiven(name)
}

func flagWords(flag *pflag.Flag, value string) []string {
	name := "--" + flag.Name
	if flag.Shorthand != "" {
		name = "-" + flag.Shorthand
	}
	switch {
	case flag.Name == "set": // the value may be a password
		return []string{name, "..."}
	case flag.NoOptDefVal == "":
		return []string{name, value}
	case value == flag.NoOptDefVal:
		return []string{name}
	}
	return []string{name + "=" + value}
}
