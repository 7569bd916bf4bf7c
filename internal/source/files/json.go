package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// readJSON reads JSON documents, one after another. As with kubectl, YAML may follow them.
func (l *loader) readJSON(start place, text io.Reader) error {
	in := &jsonStream{text: text, place: start}
	in.Decoder = json.NewDecoder(in)
	for {
		var err error
		switch in.nextByte() {
		case '{':
			err = l.readJSONObject(in)
		case '[':
			err = l.readJSONArray(in)
		default:
			return l.readYAML(in.place, io.MultiReader(&in.kept, text))
		}
		if err != nil {
			return err
		}
	}
}

// readJSONObject reads an object or a list. Of a list it holds only a few items at a time.
func (l *loader) readJSONObject(in *jsonStream) error {
	doc := l.newDocument(in.place)
	if _, err := in.Token(); err != nil {
		return in.explain(err)
	}
	fields := map[string]json.RawMessage{}
	for in.More() {
		key, err := in.Token()
		if err != nil {
			return in.explain(err)
		}
		name, _ := key.(string) // the decoder takes no other key
		if name == "items" {
			doc.describe(fields)
			if err := in.readItems(doc); err != nil {
				return err
			}
			continue
		}
		var value json.RawMessage
		if err := in.Decode(&value); err != nil {
			return in.explain(err)
		}
		fields[name] = value
	}
	if _, err := in.Token(); err != nil {
		return in.explain(err)
	}
	doc.describe(fields)
	text := bytes.Clone(in.take())
	return doc.finish(piece{place: doc.place, json: text, source: text})
}

// readJSONArray reads a bare array of objects.
func (l *loader) readJSONArray(in *jsonStream) error {
	doc := l.newDocument(in.place)
	if err := in.readItems(doc); err != nil {
		return err
	}
	return doc.finishList()
}

// A jsonStream is a decoder that keeps the text that it reads until that is taken, and so knows lines and sizes.
type jsonStream struct {
	*json.Decoder
	text io.Reader
	// kept is the text from place on, which the decoder knows as offset.
	kept bytes.Buffer
	place
	offset int64
}

// Read is for the decoder. It asks for more only when it has used up what is kept.
func (s *jsonStream) Read(p []byte) (int, error) {
	room := maxDocumentBytes - s.kept.Len()
	if room <= 0 {
		return 0, errDocumentSize
	}
	// The decoder goes over white space anew after each read, so each read fills its buffer.
	n, err := io.CopyN(&s.kept, s.text, int64(min(len(p), room)))
	copy(p, s.kept.Bytes()[s.kept.Len()-int(n):])
	return int(n), err
}

// take returns the text that has been decoded since it was last called. It holds until the next read.
func (s *jsonStream) take() []byte {
	text := s.kept.Next(int(s.InputOffset() - s.offset))
	s.offset = s.InputOffset()
	s.line += countLines(text)
	return text
}

// nextByte passes over white space, and returns the byte after it, or 0 if there is none.
func (s *jsonStream) nextByte() byte {
	s.More()
	s.take()
	if s.kept.Len() == 0 {
		return 0
	}
	return s.kept.Bytes()[0]
}

func (s *jsonStream) readItems(into *document) error {
	into.hasItems = true
	opening, err := s.Token()
	switch {
	case err != nil:
		return s.explain(err)
	case opening == nil:
		return nil
	case opening != json.Delim('['):
		return into.errorf("%w", errItemsType)
	}
	for s.More() {
		var item json.RawMessage
		if err := s.Decode(&item); err != nil {
			return s.explain(err)
		}
		s.take()
		start := place{s.file, s.line - countLines(item)}
		if err := into.add(piece{place: start, json: withoutIndentation(item), source: item}); err != nil {
			return err
		}
	}
	_, err = s.Token()
	return s.explain(err)
}

// explain gives the decoder's error its line.
func (s *jsonStream) explain(err error) error {
	if err == nil {
		return nil
	}
	s.take()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return s.errorf("%w: it ends inside a JSON document", errCutShort)
	}
	if _, isSyntax := errors.AsType[*json.SyntaxError](err); !isSyntax {
		return s.errorf("%w", err)
	}
	// A stream's offsets are of no use, so a value that holds the mistake is parsed again by itself.
	rest := s.kept.Bytes()
	again, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(rest, new(json.RawMessage)))
	if ok && again.Error() == err.Error() {
		s.line += countLines(rest[:again.Offset-1])
	}
	return s.errorf("invalid JSON: %w", err)
}

// withoutIndentation drops most of kubectl's output, which each later pass would go over. No string in JSON spans lines.
func withoutIndentation(text []byte) []byte {
	out := make([]byte, 0, len(text)/2)
	for line := range bytes.Lines(text) {
		out = append(out, bytes.TrimLeft(line, " ")...)
	}
	return out
}
