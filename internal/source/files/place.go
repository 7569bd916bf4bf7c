package files

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// A place is where in a file something starts.
type place struct {
	file string
	// line is 0 if it is not known.
	line int
}

func (p place) String() string {
	if p.line == 0 {
		return p.file
	}
	return fmt.Sprintf("%s:%d", p.file, p.line)
}

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// A piece is a document or an item of a list.
type piece struct {
	json []byte
	// source is the text, as the file has it from place on, that holds the piece at path.
	source []byte
	place
	path   string
	isItem bool
}

// placeOf finds the line of one of the piece's fields, or else of the field's nearest parent.
// It parses the source again, as YAML, which JSON is too. That is slow, and meant for messages.
func (p piece) placeOf(field string) place {
	var document yaml.Node
	if len(p.json) > partBytes || yaml.Unmarshal(p.source, &document) != nil || len(document.Content) == 0 {
		return p.place
	}
	node := document.Content[0]
	at := p.lineOf(node)
	for path := manifest.JoinPath(p.path, field); path != ""; {
		next, found := memberAt(node, path)
		if !found {
			break
		}
		at = p.lineOf(next.start)
		node = next.value
		path = strings.TrimPrefix(path[len(next.name):], ".")
	}
	return at
}

func (p piece) lineOf(n *yaml.Node) place { return place{p.file, p.line + n.Line - 1} }

// A member is a field of a mapping, or an item of a sequence, which is named [0], [1] and so on.
type member struct {
	name         string
	start, value *yaml.Node
}

// memberAt returns the member that a path starts with. A label's key may have dots, so the longest name wins.
func memberAt(parent *yaml.Node, path string) (best member, found bool) {
	for _, m := range membersOf(parent) {
		rest, matches := strings.CutPrefix(path, m.name)
		isWholeName := matches && m.name != "" && (rest == "" || rest[0] == '.' || rest[0] == '[')
		if isWholeName && len(m.name) >= len(best.name) {
			best = m
			found = true
		}
	}
	return best, found
}

func membersOf(parent *yaml.Node) (members []member) {
	for i, n := range parent.Content {
		switch {
		case parent.Kind == yaml.SequenceNode:
			members = append(members, member{name: fmt.Sprintf("[%d]", i), start: n, value: n})
		case i%2 == 0:
			members = append(members, member{name: n.Value, start: n, value: parent.Content[i+1]})
		}
	}
	return members
}
