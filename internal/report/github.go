package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

var (
	commandData     = strings.NewReplacer("%", "%25", "\n", "%0A", "##[", "# #[")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C", "##[", "# #[")
	commandLevels   = map[result.Severity]string{result.Error: "error", result.Warning: "warning", result.Note: "notice"}
)

// GitHub writes the findings as annotations for GitHub Actions.
func GitHub(out io.Writer, c *result.Check) error {
	p := &page{out: out}
	for _, f := range c.Findings {
		var where string
		if f.File != "" {
			where = fmt.Sprintf("file=%s,line=%d,", commandProperty.Replace(Plain(repositoryPath(f.File))), max(f.Line, 1))
		}
		p.line("::%s %stitle=%s::%s", commandLevels[f.Severity], where, commandProperty.Replace(Plain(f.Rule)), commandData.Replace(fullText(f)))
	}
	p.line("%s", verdictLine(c))
	return p.err
}

func repositoryPath(file string) string { return filepath.ToSlash(filepath.Clean(file)) }
