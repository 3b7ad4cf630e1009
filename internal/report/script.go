package report

import (
	_ "embed"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

//go:embed script_functions.sh
var scriptFunctions string

const scriptStart = `#!/bin/sh
# Applies a change to Karmada in %s. Written by karmadapn plan, for the state that it was given.
# It uses kubectl's current context, or KARMADA_CONTEXT. Run it where karmadapn ran.
set -eu

: "${TIMEOUT_SECONDS:=600}" "${REFRESH_SECONDS:=%d}" "${SUMMARY_SECONDS:=%d}"

`

// Script writes a plan as a POSIX shell script.
func Script(out io.Writer, s *result.Script) error {
	t := &textWriter{out: out}
	t.raw(fmt.Sprintf(scriptStart, result.Plural(len(s.Waves), "wave"), s.RefreshSeconds, s.SummarySeconds))
	t.raw(scriptFunctions)
	for i, wave := range s.Waves {
		t.gap()
		t.line("echo 'Wave %d of %d'", i+1, len(s.Waves))
		t.line("pods=$(count_pods)") // it also stops a script that is not talking to Karmada
		t.scriptWave(wave)
		if i < len(s.Waves)-1 {
			t.line("await_summaries $((pods %+d))", wave.PodGrowth)
		}
	}
	t.gap()
	t.line("echo 'All waves have settled'")
	return t.err
}

func (t *textWriter) scriptWave(wave result.ScriptWave) {
	t.deletions(wave.DeleteFirst)
	for _, batch := range wave.Batches {
		t.applyBatch(batch)
	}
	for _, w := range wave.Waits {
		if w.Policy != nil {
			t.command("await placed", w.Binding.Namespace, argument(w.Binding), w.Policy.Namespace, argument(*w.Policy))
		}
		t.command("await settled", w.Template.Namespace, argument(w.Template), argument(w.Binding), string(w.Until))
	}
	t.deletions(wave.DeleteLast)
	for _, binding := range wave.Gone {
		t.command("await gone", binding.Namespace, argument(binding))
	}
}

func (t *textWriter) deletions(targets []result.Target) {
	for _, target := range targets {
		t.command("kube delete --ignore-not-found", "--namespace="+target.Namespace, argument(target))
	}
}

func (t *textWriter) applyBatch(batch []result.Manifest) {
	var documents []string
	for _, m := range batch {
		pick := "apply_from " + shellWords(m.Kind, m.Name, m.Namespace)
		switch {
		case m.Kustomization != "":
			t.raw("kubectl kustomize -- " + shellWords(m.Kustomization) + " | " + pick + "\n")
		case m.File != "":
			t.raw(pick + " < " + shellWords(m.File) + "\n")
		default:
			documents = append(documents, m.Text)
		}
	}
	// No line of the YAML can end the here-document, since each is indented or has a key.
	if documents != nil {
		t.raw("kube apply -f - <<'MANIFESTS'\n" + strings.Join(documents, "---\n") + "MANIFESTS\n")
	}
}

func (t *textWriter) command(name string, arguments ...string) {
	t.raw(name + " " + shellWords(arguments...) + "\n")
}

// argument names an object as kubectl does. With the kind in front, no name can be taken for a flag.
func argument(target result.Target) string {
	return strings.TrimSuffix(strings.ToLower(target.Kind)+"."+target.Group, ".") + "/" + target.Name
}

var plainWord = regexp.MustCompile(`^[\w./=:-]+$`)

// shellWords quotes words so that a shell takes each as it is.
func shellWords(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
