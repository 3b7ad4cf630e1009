// Package schema has a JSON Schema for each output, and for each of the tool's own files.
// `go test ./internal/cli -run Schemas -update` writes them from the types.
package schema

import (
	"embed"
	"strings"
)

//go:embed *.json
var files embed.FS

// Names lists the schemas.
func Names() (names []string) {
	entries, _ := files.ReadDir(".") // built in
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".json"))
	}
	return names
}

// Text returns a schema, or nil if there is none of that name.
func Text(name string) []byte {
	text, _ := files.ReadFile(name + ".json")
	return text
}
