package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// The exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1
	exitBadInput    = 2
	exitUndecided   = 3
	exitInterrupted = 130
)

const stdoutBufferBytes = 64 << 10

// exitStatus ends a command whose report already says why.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the process's command line and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	status := make(chan int, 1)
	go func() { status <- runAs(ctx, os.Args[0], os.Args[1:], os.Stdin, os.Stdout, os.Stderr) }()
	select {
	case code := <-status:
		return code
	case <-ctx.Done():
	}
	select {
	case code := <-status:
		return code
	case <-time.After(time.Second): // nothing can interrupt a read of stdin
		return exitInterrupted
	}
}

// Run runs one command line and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return runAs(ctx, "karmadapn", args, stdin, stdout, stderr)
}

// runAs also answers to the names under which kubectl looks for a plugin and for its completions.
func runAs(ctx context.Context, program string, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	s := &session{
		stdin:    stdin,
		stderr:   stderr,
		secrets:  &manifest.FilledSecrets{},
		progress: startProgress(stderr),
		colour:   isTerminal(stdout) && os.Getenv("NO_COLOR") == "",
	}
	buffered := bufio.NewWriterSize(s.progress.before(stdout), stdoutBufferBytes)
	s.stdout = buffered
	root := newRoot(s)
	switch name := filepath.Base(program); {
	case strings.HasPrefix(name, "kubectl_complete-"):
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	case strings.HasPrefix(name, "kubectl-"):
		asPlugin(root)
	}
	s.args = args
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	s.progress.stop()
	if flushErr := buffered.Flush(); flushErr != nil {
		err = flushErr
	}
	return s.finish(ctx, err)
}

// finish says why a command failed, unless its report has, and returns the exit status.
func (s *session) finish(ctx context.Context, err error) int {
	status, hasStatus := errors.AsType[exitStatus](err)
	switch {
	case ctx.Err() != nil:
		s.notice("interrupted")
		return exitInterrupted
	case hasStatus:
		return int(status)
	case err == nil || errors.Is(err, syscall.EPIPE):
		return exitDone
	}
	s.printError(err)
	return exitBadInput
}
