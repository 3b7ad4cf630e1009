package yamldoc

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var simpleTexts = []string{
	`# a comment
---
apiVersion: apps/v1
kind: Deployment # another
metadata:
  labels: {app: web, "tier": 'a b', n: [1, -2.5, {}]}
  empty:

spec:
  containers:
  - name: a#b
    args:
      - --port=80
      - - ~
        - ""
    image: example.com:5000/web:1.2
  -   when: 2026-01-01
      on:
        yes
  # between
  ports: [ ]
---
- 0x10
- k: null
`,
	"a: 1\nb:\n- c\n- d: e\n  f:\ng: [h, i]\n",
	"a:\n  b: 'c'\n---\nd: {e: f}",
}

// outline writes all that later steps read of some nodes.
func outline(nodes []*Node) string {
	var text strings.Builder
	for _, n := range nodes {
		fmt.Fprintf(&text, "(%d %d %s %q line %d %s)", n.Kind, n.Style, n.Tag, n.Value, n.Line, outline(n.Content))
	}
	return text.String()
}

// compareWithLibrary reports whether the simple parser has taken the text.
func compareWithLibrary(t *testing.T, p *simpleParser, text string) bool {
	t.Helper()
	got := p.parse([]byte(text))
	if got == nil {
		return false
	}
	var want []*Node
	fault := parse([]byte(text), func(root *Node) bool {
		want = append(want, root)
		return true
	})
	if fault != nil || outline(got) != outline(want) {
		t.Fatalf("%q:\ngot  %s\nwant %s, fault %v", text, outline(got), outline(want), fault)
	}
	return true
}

func TestTheSimpleParserAgreesWithTheLibrary(t *testing.T) {
	fragments := strings.Split(" |  |\n|\n  |\n- |- |-|:|: |#| #|,|, |[|]|{|}|'|\"|\\|?|? |&a |*a|!|>|%|<<|---|\n---\n|...|\t|\r|x|1|é|", "|")
	fragments = append(fragments, "|")
	random := rand.New(rand.NewPCG(1, 2))
	p := &simpleParser{}
	for _, text := range simpleTexts {
		if !compareWithLibrary(t, p, text) {
			t.Errorf("gave up on %q", text)
		}
		taken := 0
		for range 5000 {
			edited := []byte(text)
			for range 1 + random.IntN(3) {
				from := random.IntN(len(edited))
				to := min(len(edited), from+random.IntN(3))
				edited = slices.Replace(edited, from, to, []byte(fragments[random.IntN(len(fragments))])...)
			}
			if compareWithLibrary(t, p, string(edited)) {
				taken++
			}
		}
		if taken < 100 {
			t.Errorf("took only %d edits of %q", taken, text)
		}
	}
}

func FuzzSimpleParser(f *testing.F) {
	for _, text := range simpleTexts {
		f.Add(text)
	}
	f.Add(strings.Repeat("k", 1030) + ": v\n")
	f.Add("a: " + strings.Repeat("[", 10_001) + strings.Repeat("]", 10_001) + "\n")
	p := &simpleParser{}
	f.Fuzz(func(t *testing.T, text string) { compareWithLibrary(t, p, text) })
}
