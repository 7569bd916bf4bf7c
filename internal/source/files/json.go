package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// readJSON reads one JSON document: an object, a list, or a bare array of objects.
func (l *loader) readJSON(in *input) error {
	doc := l.newDocument(in.place)
	if in.nextToken() == '[' {
		doc.kind = l.plainList()
		if err := in.jsonItems(doc); err != nil {
			return err
		}
		return doc.finish([]byte("{}"))
	}

	doc.place = in.place
	rest := []byte("{") // the document without its items
	line := in.line
	err := in.jsonMembers('}', func() error {
		in.nextToken()
		keyLine := in.line
		key, err := in.validJSON()
		if err != nil {
			return err
		}
		if key[0] != '"' || in.nextToken() != ':' {
			return in.unexpected(`"name": value`)
		}
		in.skip(1)
		if string(key) == `"items"` && in.nextToken() == '[' {
			return in.jsonItems(doc)
		}
		value, err := in.validJSON()
		if err != nil {
			return err
		}
		switch string(key) { // finish reports a value that is not a string
		case `"kind"`:
			_ = json.Unmarshal(value, &doc.kind)
		case `"apiVersion"`:
			_ = json.Unmarshal(value, &doc.apiVersion)
		}
		if len(rest) > 1 {
			rest = append(rest, ',')
		}
		if !doc.isList {
			rest, line = breakLines(rest, line, keyLine), max(line, keyLine)+bytes.Count(value, []byte("\n"))
		}
		if rest = fmt.Appendf(rest, "%s:%s", key, value); len(rest) > maxObjectBytes {
			return doc.errorf("%w", errObjectSize)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return doc.finish(append(rest, '}'))
}

// breakLines goes on to a later line, so that errors can tell a field's line from the JSON alone.
func breakLines(text []byte, line, next int) []byte {
	for ; line < next; line++ {
		text = append(text, '\n')
	}
	return text
}

func (in *input) jsonItems(doc *document) error {
	doc.isList = true
	return in.jsonMembers(']', func() error {
		value, err := in.jsonValue()
		if err != nil {
			return err
		}
		return doc.add(value)
	})
}

// jsonMembers calls read for each member of the object or array that opens here.
func (in *input) jsonMembers(closing byte, read func() error) error {
	in.skip(1)
	for first := true; in.nextToken() != closing; first = false {
		if !first {
			if in.nextToken() != ',' {
				return in.unexpected(fmt.Sprintf("',' or '%c'", closing))
			}
			if in.skip(1); in.nextToken() == closing {
				return in.errorf("invalid JSON: a comma before '%c'", closing)
			}
		}
		if err := read(); err != nil {
			return err
		}
	}
	in.skip(1)
	return nil
}

// nextToken skips white space and returns the byte after it, or 0 at the end.
func (in *input) nextToken() byte {
	for window := in.window(); len(window) > 0; window = in.window() {
		rest := bytes.TrimLeft(window, " \t\r\n")
		in.skip(len(window) - len(rest))
		if len(rest) > 0 {
			return rest[0]
		}
	}
	return 0
}

func (in *input) unexpected(wanted string) error {
	found := in.peek(1)
	if len(found) == 0 {
		return in.errorf("%w: it ends inside a JSON document", errCutShort)
	}
	return in.errorf("invalid JSON: found %q where %s should be", found, wanted)
}

func (in *input) validJSON() ([]byte, error) {
	value, err := in.jsonValue()
	if err != nil {
		return nil, err
	}
	return value.text, value.checkJSON()
}

// jsonValue cuts out the next value by its brackets and quotes alone. It drops
// indentation, which is most of kubectl's output, and keeps the line breaks.
func (in *input) jsonValue() (piece, error) {
	if c := in.nextToken(); c == 0 || c == '/' || endsLiteral(c) {
		return piece{}, in.unexpected("a value")
	}
	value := piece{place: in.place}
	var (
		depth                     int
		quoted, escaped, indented bool
	)
	for window := in.window(); len(window) > 0; window = in.window() {
		for i, c := range window {
			if indented && c == ' ' {
				continue
			}
			if depth == 0 && !quoted && endsLiteral(c) {
				in.skip(i)
				return value, nil
			}
			value.text = append(value.text, c)
			indented = c == '\n'
			switch {
			case quoted && c == '\n':
				in.skip(i)
				return value, firstOf(value.checkJSON(), in.errorf("invalid JSON: a string is not closed"))
			case escaped:
				escaped = false
			case quoted:
				quoted, escaped = c != '"', c == '\\'
			case c == '"':
				quoted = true
			case c == '{' || c == '[':
				if depth++; depth > maxDepth {
					return value, value.errorf("%w", errDepth)
				}
			case c == '}' || c == ']':
				depth--
			}
		}
		in.skip(len(window))
		if len(value.text) > maxObjectBytes {
			return value, firstOf(value.checkJSON(), value.errorf("%w", errObjectSize))
		}
	}
	return value, firstOf(value.checkJSON(), in.unexpected("more"))
}

func endsLiteral(c byte) bool { return isSpace(c) || c == ',' || c == ':' || c == '}' || c == ']' }

// firstOf prefers a syntax error inside a value to the symptom that it caused further on.
func firstOf(syntax, symptom error) error {
	if syntax != nil && !errors.Is(syntax, errUnfinished) {
		return syntax
	}
	return symptom
}

var errUnfinished = errors.New("invalid JSON: the value is not finished")

// checkJSON reports a syntax error at the line that has it.
func (p piece) checkJSON() error {
	if json.Valid(p.text) {
		return nil
	}
	if errors.Is(json.NewDecoder(bytes.NewReader(p.text)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF) {
		return p.errorf("%w", errUnfinished)
	}
	err := json.Unmarshal(p.text, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		p.line += bytes.Count(p.text[:max(0, syntax.Offset-1)], []byte("\n"))
	}
	return p.errorf("invalid JSON: %w", err)
}
