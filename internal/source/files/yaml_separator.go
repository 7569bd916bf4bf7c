package files

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
)

// A separator adds "---" lines where kubectl writes none, for the library that splits YAML at them.
//
// No YAML library reads a document piece by piece, and a parsed document takes many times its size. So a large
// List is separated into parts, each with some of the items. So are outputs that were appended to one file with >>.
type separator struct {
	lines *bufio.Scanner
	out   bytes.Buffer

	// These are of the current document.
	hasAPIVersion, hasKind bool
	inItems                bool
	itemStart              []byte // the indentation and the dash
	// These are of its current part.
	size, values int
}

// The comments that end a document where a separator was added. Three lines are added in each case.
const (
	listGoesOn   = "# The List goes on.\n"
	outputGoesOn = "# Another output follows.\n"
	addedLines   = 3
)

func newSeparator(text io.Reader) *separator {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, maxDocumentBytes)
	return &separator{lines: lines}
}

// linesToNextDocument returns how many lines of the file a document and its separator stand for.
func linesToNextDocument(source []byte) int {
	lines := countLines(source) + 1
	if bytes.HasSuffix(source, []byte(listGoesOn)) || bytes.HasSuffix(source, []byte(outputGoesOn)) {
		return lines - addedLines
	}
	return lines
}

func (s *separator) Read(p []byte) (int, error) {
	if s.out.Len() == 0 {
		if err := s.readLine(); err != nil {
			return 0, err
		}
	}
	return s.out.Read(p)
}

func (s *separator) readLine() error {
	if !s.lines.Scan() || s.lines.Err() != nil {
		if errors.Is(s.lines.Err(), bufio.ErrTooLong) {
			return errDocumentSize
		}
		return cmp.Or(s.lines.Err(), io.EOF)
	}
	line := s.lines.Bytes()
	isAPIVersion := bytes.HasPrefix(line, []byte("apiVersion:"))
	isKind := bytes.HasPrefix(line, []byte("kind:"))
	switch {
	case bytes.HasPrefix(line, []byte("---")):
		s.beginDocument()
	case isAPIVersion && s.hasAPIVersion, isKind && s.hasKind:
		s.out.WriteString(outputGoesOn + "---\n\n")
		s.beginDocument()
	case s.startsItem(line) && s.size > partBytes:
		s.out.WriteString(listGoesOn + "---\nitems:\n")
		s.size = 0
		s.values = 0
	}
	s.hasAPIVersion = s.hasAPIVersion || isAPIVersion
	s.hasKind = s.hasKind || isKind
	s.out.Write(line)
	s.out.WriteByte('\n')

	s.size += len(line) + 1
	s.values += mostYAMLValues(line)
	switch {
	case s.size > maxDocumentBytes:
		return errDocumentSize
	case s.values > maxYAMLValues:
		return errYAMLValues
	}
	return nil
}

func (s *separator) beginDocument() { *s = separator{lines: s.lines, out: s.out} }

// startsItem follows the lines into and out of the document's items, and reports the first line of each.
func (s *separator) startsItem(line []byte) bool {
	text := bytes.TrimLeft(line, " ")
	indent := len(line) - len(text)
	switch {
	case len(text) == 0 || text[0] == '#':
		return false
	case indent == 0 && text[0] != '-':
		beforeComment, _, _ := bytes.Cut(text, []byte(" #"))
		s.inItems = string(bytes.TrimSpace(beforeComment)) == "items:"
		return false
	case !s.inItems || !bytes.HasPrefix(text, []byte("- ")):
		return false
	case s.itemStart == nil:
		s.itemStart = bytes.Clone(line[:indent+len("- ")])
	}
	return bytes.HasPrefix(line, s.itemStart)
}

// mostYAMLValues counts the line, and the marks in it that can start a value. Only parsing would tell which are within strings.
func mostYAMLValues(line []byte) int {
	values := 1 + bytes.Count(line, []byte("- "))
	for _, c := range line {
		if c == ',' || c == '[' || c == '{' || c == '\r' {
			values++
		}
	}
	return values
}
