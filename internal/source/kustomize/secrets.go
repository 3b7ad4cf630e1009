package kustomize

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/karmadapn/karmadapn/internal/common/secret"
)

// safePhrases are the parts of kustomize's errors that quote no value. PATH
// stands for a file or a field, and ID for the name of an object.
var safePhrases = []string{
	// Files
	`(accumulating resources from|recursed accumulation of path|recursed merging from path) 'PATH'`,
	`(lstat|stat|open|read) PATH: (no such file or directory|permission denied|is a directory|not a directory)`,
	`security; file 'PATH' is not in or below 'PATH'`,
	`unable to find one of 'kustomization.yaml', 'kustomization.yml' or 'Kustomization' in directory 'PATH'`,
	`Found multiple kustomization files`, `kustomization.yaml is empty`, `cycle detected`,
	`expected kind (!= )?'Component'`, `(apiVersion|kind) (for \w+ )?should be [\w./]+( or \w+)?`,
	`larger than the limit of \d+ bytes`, `raise it with --[a-z-]+`,
	// Syntax
	`yaml: line \d+: (did not find|could not find|found|mapping|block) [a-z ]*[a-z]( '.'( or '.')?)?`,
	`in File: PATH`, `invalid Kustomization`, `unknown anchor`, `unknown field "[a-zA-Z]+"`,
	`line \d+: mapping key "PATH" already defined at line \d+`, `line \d+: cannot unmarshal !!\w+`,
	`cannot unmarshal \w+ into Go struct field [\w.]+`, `missing (metadata\.name|kind|Resource metadata)`,
	`wrong node kind: expected \w+ but got \w+`, `unsupported (type|value)`, `invalid map key`,
	// Generators
	`loading KV pairs`, `(literal|file) sources`, `env source files`, `invalid literal source`, `expected key=value`,
	`has invalid utf8 bytes`, `is not a valid key name`, `illegally repeats the key`, `must have a name`,
	`does not exist; cannot merge or replace`, `behavior must be merge or replace`,
	`must specify --enable-helm`, `external plugins disabled`,
	// Objects and patches
	`may not add resource with an already registered id: ID`, `(no|multiple) matches for Id ID`,
	`failed to find unique target for patch ID`, `no resource matches strategic merge patch "ID"`,
	`namespace transformation produces ID conflict`, `considering field 'PATH' of object ID`,
	`trouble configuring builtin \w+`, `unable to parse SM or JSON patch`, `failed to get the patch file`,
	`must specify a target`, `must specify one of patch and path`, `patch and path can't be set at the same time`,
	`patch appears to be empty`, `Multiple Strategic-Merge Patches in one`,
	`\b(add|remove|replace|move|copy|test) operation does not apply`, `doc is missing (path|key): \\?"?PATH`,
	`Unable to remove nonexistent key`, `testing value PATH failed`,
	// Replacements
	"fieldPath `PATH` is missing for replacement source", `nothing selected by ID`, `multiple matches for selector ID`,
	`options.index \d+ is out of bounds`, `unable to find (or create )?field "PATH" in replacement target`,
}

var safePhrase = sync.OnceValue(func() *regexp.Regexp {
	// The "ID" of "ID conflict" matches its own pattern.
	parts := strings.NewReplacer("PATH", `[\pL\pN_./\\~+-]+`, "ID", `[\w./\[\]-]+`)
	return regexp.MustCompile(parts.Replace(strings.Join(safePhrases, "|")))
})

// withoutSecrets returns what can be shown of an error. kustomize quotes whole
// generators, patches and objects, as text, Go values or lists of bytes. So if
// the build has read a Secret, only the phrases that are known to be safe stay.
func (f *buildFileSystem) withoutSecrets(message string) string {
	texts := slices.AppendSeq(slices.Collect(maps.Values(f.texts)), maps.Values(f.added))
	if !slices.ContainsFunc(texts, secret.MayBeIn) {
		return message
	}
	var kept []string
	for _, phrase := range safePhrase().FindAllString(message, -1) {
		if !slices.Contains(kept, phrase) {
			kept = append(kept, phrase)
		}
	}
	if kept == nil {
		kept = []string{"the build failed"}
	}
	return strings.Join(kept, ": ") + " (the rest could quote a Secret; kubectl kustomize prints it)"
}
