package lint

import (
	"slices"
	"testing"
)

func TestFoldedNames(t *testing.T) {
	for text, want := range map[string][]string{
		"eu-1 us-1":        {"eu-1", "us-1"},
		"eu-1,us-1, ap":    {"eu-1", "us-1", "ap"},
		"eu-1 - us-1":      {"eu-1", "us-1"},
		"- eu-1\n- us-1\n": {"eu-1", "us-1"},
		"[eu-1 us-1]":      {"eu-1", "us-1"},
		`["eu-1","us-1"]`:  {"eu-1", "us-1"},
		"EU_1":             {"EU_1"},
	} {
		if got := foldedNames(text); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, not %q", text, got, want)
		}
	}
}
