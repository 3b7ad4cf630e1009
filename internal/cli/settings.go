package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/manifest"
)

const settingsName = ".karmadapn.yaml"

var (
	// personalFlags cannot stand in a file that comes with a repository: they
	// write files, show secrets, run credential helpers or change what a script reads.
	personalFlags = []string{
		"config", "no-config", "help", "output", "out", "write", "show-secrets", "kubeconfig", "context", "observed",
		"host-context", "host-kubeconfig", "host-namespace",
	}
	// pathFlags have paths, which in a file count from its directory.
	pathFlags = []string{
		"filename", "kustomize", "state", "rules", "scenario", "latency", "history", "base", "member", "values",
		"repository",
	}
	// replacedBy gives, for a flag in the file, the others on the command line that replace it.
	replacedBy = map[string][]string{
		"filename":  {"kustomize"},
		"kustomize": {"filename"},
		"state":     {"kubeconfig", "context"},
	}
)

// addSettings has every command take its standing flags from a file.
func addSettings(root *cobra.Command, s *session) {
	named := root.PersistentFlags().String("config", "",
		"settings `FILE` (default: the nearest "+settingsName+" in the repository)")
	none := root.PersistentFlags().Bool("no-config", false, "read no settings file")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		s.typed = map[string]bool{}
		cmd.Flags().Visit(func(f *pflag.Flag) { s.typed[f.Name] = true })
		if *none || cmd.Name() == cobra.ShellCompRequestCmd {
			return nil
		}
		if *named != "" {
			s.settingsCandidates = []string{*named}
			s.settings = *named
		} else {
			s.settingsCandidates = settingsCandidates()
			s.settings = firstThatExists(s.settingsCandidates)
		}
		if s.settings == "" {
			return nil
		}
		return s.applySettings(cmd, root, s.settings, filepath.Dir(s.settings))
	}
}

// settingsCandidates lists where settings can be: in the working directory and, inside a repository, up to its top.
func settingsCandidates() []string {
	var candidates []string
	absolute, _ := os.Getwd()
	for dir := "."; absolute != filepath.Dir(absolute); dir = filepath.Join(dir, "..") {
		candidates = append(candidates, filepath.Join(dir, settingsName))
		if load.Exists(filepath.Join(dir, ".git")) {
			return candidates
		}
		absolute = filepath.Dir(absolute)
	}
	return []string{settingsName}
}

func firstThatExists(names []string) string {
	if i := slices.IndexFunc(names, load.Exists); i >= 0 {
		return names[i]
	}
	return ""
}

// applySettings sets a command's flags from a file, whose paths count from dir.
func (s *session) applySettings(cmd, root *cobra.Command, name, dir string) error {
	var settings map[string]any
	file := manifest.DefaultLimits().ReadOwnFile(name, &settings)
	s.scaleUpNodes = scaleUpNodes(file)
	s.nodeShapes = nodeShapes(file)
	delete(settings, "version")
	delete(settings, "nodeShapes")
	delete(settings, "autoscalers")
	known := allFlags(root)
	for _, flag := range slices.Sorted(maps.Keys(settings)) {
		switch {
		case slices.Contains(personalFlags, flag):
			file.Reject(flag, "can be given only on the command line")
		case !slices.Contains(known, flag):
			file.Reject(flag, "no command has this flag%s", manifest.Suggest(flag, known))
		case s.takesSetting(cmd, flag):
			values := flagValues(settings[flag])
			mayBeEmpty := flag == skippedNamespacesFlag || flag == estimatorsFlag
			if mayBeEmpty && values == nil && settings[flag] != nil {
				values = []string{""} // an empty list replaces the default
			}
			for _, value := range values {
				if err := cmd.Flags().Set(flag, resolvePath(flag, value, dir)); err != nil {
					file.Reject(flag, "%v", err)
				}
			}
		}
	}
	return file.Err()
}

// takesSetting reports whether a command has a flag, and the command line leaves it open.
func (s *session) takesSetting(cmd *cobra.Command, flag string) bool {
	if flag == "nodes" && cmd.Name() == "simulate" { // there it means something else
		return false
	}
	if flag == "cluster" && slices.Contains([]string{"predict", "capacity"}, cmd.Name()) { // it was meant for another
		return false
	}
	isTyped := func(name string) bool { return s.typed[name] }
	return cmd.Flags().Lookup(flag) != nil && !isTyped(flag) && !slices.ContainsFunc(replacedBy[flag], isTyped)
}

func allFlags(root *cobra.Command) []string {
	var names []string
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	}
	return names
}

// flagValues turns a list into a repeated flag, and a mapping into NAME=VALUE pairs.
func flagValues(setting any) []string {
	var values []string
	switch setting := setting.(type) {
	case nil:
	case []any:
		for _, item := range setting {
			values = append(values, flagValues(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(setting)) {
			for _, value := range flagValues(setting[key]) {
				values = append(values, key+"="+value)
			}
		}
	case float64:
		values = append(values, strconv.FormatFloat(setting, 'f', -1, 64))
	default:
		values = append(values, fmt.Sprint(setting))
	}
	return values
}

// resolvePath makes a relative path in the settings count from dir. It returns any other value as it is.
func resolvePath(flag, value, dir string) string {
	if !slices.Contains(pathFlags, flag) {
		return value
	}
	prefix := ""
	path := value
	if name, rest, isPair := strings.Cut(value, "="); isPair && (flag == "member" || flag == "repository") {
		prefix = name + "="
		path = rest
	}
	if filepath.IsAbs(path) || path == load.Stdin || strings.HasPrefix(path, load.GitPrefix) {
		return value
	}
	return prefix + filepath.Join(dir, path)
}
