package report

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
)

// SVG has Graphviz draw the diagram.
func (d *Diagram) SVG(ctx context.Context, out io.Writer) error {
	var source, complaints bytes.Buffer
	if err := d.DOT(&source); err != nil {
		return err
	}
	dot := exec.CommandContext(ctx, "dot", "-Tsvg")
	dot.Stdin, dot.Stderr = &source, &complaints
	picture, err := dot.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("--svg needs Graphviz's dot on the PATH. Install it with `apt install graphviz`, `brew install graphviz` or `winget install graphviz`, or use --mermaid")
	} else if err != nil {
		return fmt.Errorf("the picture could not be drawn: dot: %w: %s", err, bytes.TrimSpace(complaints.Bytes()))
	}
	_, err = out.Write(picture)
	return err
}
