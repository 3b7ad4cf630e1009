package yamldoc

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// Piece is a part of a file that can be parsed by itself. An export can be one
// List of hundreds of megabytes; in pieces it is read on all cores, and its
// nodes never all exist at once.
type Piece struct {
	Text []byte
	// List is set if the piece holds items of a List: a list of them in YAML, or a single one in JSON.
	List *ItemType

	// linesBefore is the number of lines ahead of the piece in its file.
	linesBefore int
}

// ItemType is what a List says of its items. A plain List has an empty Kind.
type ItemType struct {
	APIVersion, Kind string
}

// depthAbove returns how many levels lie above a root of the piece in the whole file.
func (p Piece) depthAbove(root *Node) int {
	switch {
	case p.List == nil:
		return 0
	case IsList(root):
		return 1 // the List
	}
	return 2 // the List and its items
}

const (
	// pieceSize is the least size of a piece of YAML, in bytes, but for the last.
	pieceSize = 32 << 10
	// minSplitSize is the size below which splitting is not worth its cost.
	minSplitSize = 4 * pieceSize
)

// Split returns a file as one piece and, if it is large, also as several. It
// cuts at documents, and between the items of a List as kubectl lays it out.
//
// It does not parse the text, so a cut can be in the wrong place, such as
// between an anchor and its alias. A piece then has a fault, and the caller
// must read the whole instead.
func Split(text []byte) (whole Piece, pieces []Piece) {
	text = standardSeparators(text)
	whole = Piece{Text: text}
	if len(text) < minSplitSize {
		return whole, nil
	}
	var s splitter
	if bytes.HasPrefix(text, []byte("{")) {
		if !s.addJSONList(text) {
			return whole, nil
		}
		return whole, s.pieces
	}
	for _, documents := range cut(text, "\n---", endsSeparator) {
		if len(documents) >= minSplitSize && s.addYAMLList(documents) {
			continue
		}
		s.add(documents, nil)
	}
	return whole, s.pieces
}

// endsSeparator reports whether the "---" before rest is a separator, and not the start of a longer word.
func endsSeparator(rest []byte) bool { return len(rest) == 0 || rest[0] <= ' ' }

// cut splits text about every pieceSize bytes, after the line break with which
// a marker starts. canCut is asked about the text that follows the marker.
func cut(text []byte, marker string, canCut func(rest []byte) bool) [][]byte {
	var parts [][]byte
	from := pieceSize
	for from < len(text) {
		offset := bytes.Index(text[from:], []byte(marker))
		if offset < 0 {
			break
		}
		markerStart := from + offset
		lineStart := markerStart + 1
		if !canCut(text[markerStart+len(marker):]) {
			from = lineStart
			continue
		}
		parts = append(parts, text[:lineStart])
		text = text[lineStart:]
		from = pieceSize
	}
	return append(parts, text)
}

// splitter gathers pieces. All of a file goes through add or skip, in order, so that it can count the lines.
type splitter struct {
	pieces []Piece
	lines  int
}

func (s *splitter) add(text []byte, list *ItemType) {
	s.pieces = append(s.pieces, Piece{Text: text, List: list, linesBefore: s.lines})
	s.skip(text)
}

func (s *splitter) skip(text []byte) { s.lines += countLines(text) }

const itemMarker = "- "

var firstItem = regexp.MustCompile(`(?m)^items:\r?\n` + itemMarker)

// addYAMLList adds the items of a List. It adds nothing and returns false if text is anything else.
func (s *splitter) addYAMLList(text []byte) bool {
	match := firstItem.FindIndex(text[:pieceSize])
	if match == nil {
		return false
	}
	start := match[1] - len(itemMarker)
	end := start + lengthOfItems(text[start:])
	list := parseEnvelope(text[:start], text[end:])
	if list == nil {
		return false
	}
	s.skip(text[:start])
	anywhere := func([]byte) bool { return true }
	for _, items := range cut(text[start:end], "\n"+itemMarker, anywhere) {
		s.add(items, list)
	}
	s.skip(text[end:])
	return true
}

// lengthOfItems returns the offset of the first line that is not indented, a comment or the start of an item.
func lengthOfItems(text []byte) int {
	length := 0
	for line := range bytes.Lines(text) {
		if line[0] > ' ' && line[0] != '#' && !bytes.HasPrefix(line, []byte(itemMarker)) {
			break
		}
		length += len(line)
	}
	return length
}

// addJSONList adds each item of a List. If text is anything else it returns false, and the pieces are of no use.
func (s *splitter) addJSONList(text []byte) bool {
	const itemsDepth = 2 // inside the List, and inside its array
	decoder := newJSONDecoder(text)
	for decoder.StackDepth() != itemsDepth || decoder.StackPointer() != "/items" {
		_, err := decoder.ReadToken()
		if err != nil || decoder.InputOffset() > pieceSize {
			return false
		}
	}
	start := decoder.InputOffset()
	s.skip(text[:start])

	list := &ItemType{} // filled in below, since the kind may follow the items
	end := start
	for decoder.PeekKind() == '{' {
		item, err := decoder.ReadValue()
		if err != nil {
			return false
		}
		itemEnd := decoder.InputOffset()
		itemStart := itemEnd - int64(len(item))
		s.skip(text[end:itemStart])
		s.add(text[itemStart:itemEnd], list)
		end = itemEnd
	}
	found := parseEnvelope(text[:start], text[end:])
	if found == nil {
		return false
	}
	*list = *found
	return true
}

// parseEnvelope parses what surrounds a List's items. It returns nil unless
// that is exactly one List, with no other items.
func parseEnvelope(before, after []byte) *ItemType {
	if len(after) > pieceSize {
		return nil
	}
	var documents []Document
	parser := Parser{Limits: DefaultLimits()}
	fault := parser.Parse(Piece{Text: slices.Concat(before, after)}, func(d Document) bool {
		documents = append(documents, d)
		return true
	})
	if fault != nil || len(documents) != 1 {
		return nil
	}
	envelope := documents[0]
	if envelope.Fault != nil || envelope.Overwritten != nil {
		return nil
	}
	kind, isList := strings.CutSuffix(Text(Child(envelope.Root, "kind")), "List")
	items := Child(envelope.Root, "items")
	if !isList || items == nil || len(items.Content) > 0 {
		return nil
	}
	return &ItemType{APIVersion: Text(Child(envelope.Root, "apiVersion")), Kind: kind}
}
