package report

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// JSON writes any result as JSON.
func JSON(out io.Writer, value any) error {
	err := json.MarshalWrite(out, value,
		json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true),
		jsontext.AllowDuplicateNames(true)) // there are none, and looking for them takes time
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, "\n")
	return err
}
