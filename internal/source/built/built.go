// Package built has what kustomize, Helm and the GitOps controllers have in common: the objects that they produce, and
// the ways of saying that some could not be produced here.
package built

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"sync"

	"sigs.k8s.io/yaml"
)

// Object is a built object, with the place where it started out.
type Object struct {
	JSON []byte
	File string
	Line int
}

// Disk is how a build gets at files.
type Disk struct {
	Read func(path string) ([]byte, error)
	// Check refuses YAML that is past a limit, before it is expanded.
	Check func(text []byte) error
}

// Gap is a part of a build whose result is not known, such as a subchart that would have to be downloaded.
type Gap struct {
	// Cause says what is missing, and how to supply it.
	Cause string
	// Fingerprint changes with everything that the missing part depends on.
	Fingerprint string
}

// Unavailable is the error of a build that may be sound, and needs the network, a cluster or another program.
type Unavailable struct{ Cause string }

func (u Unavailable) Error() string { return u.Cause }

// Unavailablef returns an Unavailable with a formatted cause.
func Unavailablef(format string, args ...any) error { return Unavailable{fmt.Sprintf(format, args...)} }

// IsUnavailable reports whether an error is or wraps an Unavailable.
func IsUnavailable(err error) bool { return errors.As(err, &Unavailable{}) }

// Fingerprint hashes some values that can be written as JSON.
func Fingerprint(values ...any) string {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(values); err != nil { // YAML can hold a number that JSON cannot
		_, _ = fmt.Fprint(hash, values...) // a hash takes every write
	}
	return string(hash.Sum(nil))
}

var separator = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^---`) })

// Split returns the objects in a stream of YAML documents. The items of a List come one by one.
func (d Disk) Split(file string, text []byte) ([]Object, error) {
	if err := d.Check(text); err != nil {
		return nil, err
	}
	var objects []Object
	line := 1
	for _, document := range separator().Split(string(text), -1) {
		data, err := yaml.YAMLToJSON([]byte(document))
		if err != nil {
			return nil, err
		}
		start := line + linesBefore([]byte(document), "apiVersion")
		for _, item := range itemsOf(data) {
			objects = append(objects, Object{JSON: item, File: file, Line: start})
		}
		line += bytes.Count([]byte(document), []byte("\n"))
	}
	return objects, nil
}

func linesBefore(text []byte, word string) int {
	return bytes.Count(text[:max(0, bytes.Index(text, []byte(word)))], []byte("\n"))
}

func itemsOf(document []byte) []json.RawMessage {
	if string(document) == "null" {
		return nil
	}
	var list struct{ Items []json.RawMessage }
	if bytes.Contains(document, []byte(`"kind":"List"`)) && json.Unmarshal(document, &list) == nil && list.Items != nil {
		return list.Items
	}
	return []json.RawMessage{document}
}

// FilesBelow lists the files in a directory at any depth, but for git's own. A file has only itself.
func FilesBelow(dir string) (files []string) {
	// The separator makes the walk enter a directory that is a link.
	for _, start := range []string{dir + string(filepath.Separator), dir} {
		_ = filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil: // what cannot be listed cannot be rendered either
			case entry.Name() == ".git" && entry.IsDir():
				return filepath.SkipDir
			case !entry.IsDir():
				files = append(files, path)
			}
			return nil //nolint:nilerr // the walk goes on past what cannot be listed
		})
		if files != nil {
			break
		}
	}
	return files
}
