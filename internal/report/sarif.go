package report

import (
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// SARIF writes the findings as SARIF 2.1.0.
func SARIF(out io.Writer, c *result.Check) error {
	type object = map[string]any
	rules, results := []object{}, []object{}
	for _, id := range slices.Sorted(maps.Keys(c.Rules)) {
		rules = append(rules, object{"id": id, "shortDescription": object{"text": sarifText(c.Rules[id])}})
	}
	for _, f := range c.Findings {
		r := object{"ruleId": f.Rule, "level": f.Severity, "message": object{"text": sarifText(fullText(f))}}
		if f.File != "" {
			r["locations"] = []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": (&url.URL{Path: repositoryPath(f.File)}).String()},
				"region":           object{"startLine": max(f.Line, 1)},
			}}}
		}
		results = append(results, r)
	}
	return JSON(out, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "karmadapn", "rules": rules}},
			"invocations": []object{{"executionSuccessful": c.Verdict != result.Invalid}},
			"results":     results,
			"properties":  object{"verdict": c.Verdict, "assumptions": c.Assumptions},
		}},
	})
}

// sarifText keeps text from being read as a link or a placeholder.
var sarifText = strings.NewReplacer("](", `\](`, "{", "{{", "}", "}}").Replace
