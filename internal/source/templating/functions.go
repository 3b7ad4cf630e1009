// Package templating makes Go templates, as Helm and Argo CD run them, repeatable and finite.
//
// A [Run] replaces the functions whose results vary, so that both sides of a change get the same text. It also counts
// what the functions that make lists and long strings produce. [Watch] ends whatever gets past those counts.
package templating

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"text/template"
	"time"
)

// Run is the state of one execution of some templates.
type Run struct {
	random *rand.Rand
	// items and bytes count what the functions have produced.
	items, bytes int
}

// NewRun returns a run that has produced nothing yet.
func NewRun() *Run {
	r := &Run{}
	r.Seed("")
	return r
}

// Seed starts the random functions afresh, so that an edit of one template does not alter the text of another.
func (r *Run) Seed(name string) {
	r.random = rand.New(rand.NewChaCha8(sha256.Sum256([]byte(name))))
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	// standIn is the text of every generated key, certificate and password hash. None bears on pods.
	standIn = "generated when deployed"
)

// certificate has the fields of the one that Sprig returns.
type certificate struct{ Cert, Key string }

// Functions returns the replacements for Sprig's functions.
func (r *Run) Functions() template.FuncMap {
	functions := template.FuncMap{
		"randAlphaNum": r.textOf(letters + digits),
		"randAscii":    r.textOf(letters + digits),
		"randAlpha":    r.textOf(letters),
		"randNumeric":  r.textOf(digits),
		"randBytes":    r.randBytes,
		"randInt":      func(low, high int) int { return low + r.random.IntN(high-low) },
		"uuidv4":       r.uuid,
		"shuffle":      func(text string) string { return text },
		"now":          func() time.Time { return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC) },
		"keys":         sortedKeys,
		"values":       sortedValues,
	}
	for _, name := range []string{"genPrivateKey", "bcrypt", "htpasswd", "encryptAES", "derivePassword"} {
		functions[name] = func(...any) string { return standIn }
	}
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		functions[name] = func(...any) certificate { return certificate{standIn, standIn} }
		functions[name+"WithKey"] = functions[name]
	}
	maps.Copy(functions, r.countedFunctions())
	return functions
}

func (r *Run) textOf(alphabet string) func(length int) (string, error) {
	return func(length int) (string, error) {
		if err := r.spendBytes(length, 1); err != nil {
			return "", err
		}
		text := make([]byte, max(0, length))
		for i := range text {
			text[i] = alphabet[r.random.IntN(len(alphabet))]
		}
		return string(text), nil
	}
}

func (r *Run) randBytes(length int) (string, error) {
	text, err := r.textOf(letters)(length)
	return base64.StdEncoding.EncodeToString([]byte(text)), err
}

func (r *Run) uuid() string {
	part := func(bits int) uint64 { return r.random.Uint64() >> (64 - bits) }
	return fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", part(32), part(16), part(12), part(12), part(48))
}

// sortedKeys is Sprig's keys, which has the random order of a Go map.
func sortedKeys(dictionaries ...map[string]any) []string {
	keys := []string{}
	for _, dictionary := range dictionaries {
		keys = append(keys, slices.Sorted(maps.Keys(dictionary))...)
	}
	return keys
}

func sortedValues(dictionary map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dictionary) {
		values = append(values, dictionary[key])
	}
	return values
}
