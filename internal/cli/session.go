package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/karmadapn/karmadapn/internal/capacity"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/report"
)

// session is the streams and settings of one run.
type session struct {
	stdin    io.Reader
	stdout   io.Writer
	stderr   io.Writer
	colour   bool
	progress *progress
	// secrets has what is to be left out of all that is printed.
	secrets *manifest.FilledSecrets
	// args is the command line.
	args []string
	// stdinRead has what has been read of stdin, for a command that may need it twice.
	stdinRead *bytes.Buffer
	// settings names the settings file in force, if any. It is the first of settingsCandidates that exists.
	settings           string
	settingsCandidates []string
	// typed has the flags that are on the command line, not in the settings.
	typed map[string]bool
	// scaleUpNodes has the nodes that the settings let autoscalers add.
	scaleUpNodes map[string][]*manifest.Node
	// nodeShapes has the nodes that they let capacity add.
	nodeShapes map[string]capacity.NodeShape
	// wrote is true once edits have been made to the user's files.
	wrote bool
	// background has the assumptions that cannot change the answer for this input.
	background func() []string
}

// keepStdin keeps a copy of what is read from stdin from now on.
func (s *session) keepStdin() {
	s.stdinRead = &bytes.Buffer{}
	s.stdin = io.TeeReader(s.stdin, s.stdinRead)
}

// print has a report written to stdout, without the values of Secrets.
func (s *session) print(write func(io.Writer) error) error {
	hide := s.secrets.Hider()
	if hide == nil {
		return write(s.stdout)
	}
	var text strings.Builder
	if err := write(&text); err != nil {
		return err
	}
	_, err := io.WriteString(s.stdout, hide(text.String()))
	return err
}

// notice writes a line to stderr.
func (s *session) notice(format string, args ...any) {
	s.progress.stop()
	line := "karmadapn: " + fmt.Sprintf(format, args...)
	if hide := s.secrets.Hider(); hide != nil {
		line = hide(line)
	}
	_, _ = fmt.Fprintln(s.stderr, report.Plain(line)) // there is nowhere else to say it
}

// printError writes a line to stderr for each problem.
func (s *session) printError(err error) {
	problems, several := errors.AsType[manifest.Problems](err)
	if !several {
		s.notice("%v", err)
	}
	for _, p := range problems {
		s.notice("%v", p)
	}
}
