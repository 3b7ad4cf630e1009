// Package save writes files so that a failure leaves nothing half-written.
package save

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Mine returns an error unless the file is absent or starts with mark, as the tool's own do.
func Mine(path, mark string) error {
	f, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	start := make([]byte, len(mark))
	if _, err := io.ReadFull(f, start); err != nil || !bytes.Equal(start, []byte(mark)) {
		return fmt.Errorf("%s is there already and karmadapn did not write it; move it, or choose another place", path)
	}
	return nil
}

// File replaces a file in one step.
func File(path string, text []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".karmadapn-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }() // gone by then, unless something failed
	_, err = f.Write(text)
	if err = cmp.Or(err, f.Chmod(mode), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
