package patch

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// jsonValue is a value of a JSON file, with its place in the text.
type jsonValue struct {
	kind jsontext.Kind
	// text is what a string says, and key the value's name in an object.
	text, key string
	// start and end enclose the value. entry is where its key starts, or start if it has none.
	entry, start, end int
	children          []*jsonValue
}

// child returns the value of a key, or an empty one that has no place in the text.
func (v *jsonValue) child(key string) *jsonValue {
	// Of repeated keys the last counts.
	for _, c := range slices.Backward(v.children) {
		if c.key == key {
			return c
		}
	}
	return &jsonValue{}
}

// parse returns the file's values as the children of one, or nil if it is not JSON.
func (ed *jsonEditor) parse() *jsonValue {
	decoder := jsontext.NewDecoder(strings.NewReader(ed.text), jsontext.AllowDuplicateNames(true))
	stream := &jsonValue{kind: '['}
	for {
		v, err := ed.read(decoder)
		if errors.Is(err, io.EOF) {
			return stream
		}
		if err != nil {
			return nil
		}
		stream.children = append(stream.children, v)
	}
}

// read reads the next value. The decoder tells only where a token ends, so its start is found by skipping what can
// stand between two tokens.
func (ed *jsonEditor) read(decoder *jsontext.Decoder) (*jsonValue, error) {
	rest := strings.TrimLeft(ed.text[decoder.InputOffset():], " \t\r\n,:")
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	start := len(ed.text) - len(rest)
	v := &jsonValue{kind: token.Kind(), text: token.String(), entry: start, start: start}
	if v.kind == '{' || v.kind == '[' {
		for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
			child, err := ed.readEntry(decoder, v.kind == '{')
			if err != nil {
				return nil, err
			}
			v.children = append(v.children, child)
		}
		_, err = decoder.ReadToken()
	}
	v.end = int(decoder.InputOffset())
	return v, err
}

func (ed *jsonEditor) readEntry(decoder *jsontext.Decoder, hasKey bool) (*jsonValue, error) {
	first, err := ed.read(decoder)
	if err != nil || !hasKey {
		return first, err
	}
	v, err := ed.read(decoder)
	if err != nil {
		return nil, err
	}
	v.key = first.text
	v.entry = first.start
	return v, nil
}

// findObject looks through a list of objects, and the Lists among them. It also returns the list that has the policy.
func findObject(list *jsonValue, key manifest.Key) (parent, object *jsonValue) {
	// The items of a typed List have no kind, and -n gives the namespace.
	fits := func(v *jsonValue, want string) bool { return v.kind != '"' || v.text == "" || v.text == want }
	for _, v := range list.children {
		metadata := v.child("metadata")
		inNamespace := key.Namespace == "" || fits(metadata.child("namespace"), key.Namespace)
		named := metadata.child("name").text == key.Name && inNamespace
		if named && fits(v.child("kind"), key.Kind) {
			return list, v
		}
		if v.kind != '[' {
			v = v.child("items")
		}
		if parent, object := findObject(v, key); object != nil {
			return parent, object
		}
	}
	return nil, nil
}
