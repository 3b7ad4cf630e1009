package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var (
	// ownFlags mean something else, or nothing good, to any command but the one that they were given to.
	ownFlags = []string{"cluster", "nodes", "seed", "out", "scenario", "fail-each", "pod", "survive", "without"}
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
	isSuggested := func(name string) bool { return slices.Contains(words, "--"+name) }
	// The arguments have been parsed once already, so this cannot fail.
	_ = from.Flags().ParseAll(s.args, func(flag *pflag.Flag, value string) error {
		isReplaced := isSuggested(flag.Name) || slices.ContainsFunc(exclusiveFlags, func(set []string) bool {
			return slices.Contains(set, flag.Name) && slices.ContainsFunc(set, isSuggested)
		})
		isOwn := slices.Contains(ownFlags, flag.Name) && (to != from || len(words) == 1)
		if flag.Name == "nodes" && from.Name() != "simulate" {
			isOwn = false
		}
		if to.Flag(flag.Name) != nil && !isReplaced && !isOwn && flag.Name != "output" && flag.Name != "write" {
			line = append(line, flagWords(flag, value)...)
		}
		return nil
	})
	return line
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
