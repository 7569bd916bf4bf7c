package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// A document up to this size is parsed whole, so that all of YAML works in it,
// aliases from one item of a List to another included.
const wholeDocumentBytes = 1 << 20

// readYAML reads one YAML document.
func (l *loader) readYAML(in *input) error {
	start := piece{place: in.place}
	lines := yamlLines{in: in}
	for len(start.text) <= wholeDocumentBytes {
		line := lines.next()
		if line == nil {
			return l.parseYAML(start, func(root *yaml.Node, c *converter) error {
				return l.newDocument(start.place).finishYAML(root, c)
			})
		}
		start.text = append(start.text, line...)
	}

	s := splitter{doc: l.newDocument(start.place), rest: piece{place: start.place}, at: start.place}
	for line := range bytes.Lines(start.text) {
		if err := s.take(line); err != nil {
			return err
		}
	}
	for line := lines.next(); line != nil; line = lines.next() {
		if err := s.take(line); err != nil {
			return err
		}
	}
	return s.finish()
}

// yamlLines yields the lines of one document.
type yamlLines struct {
	in                  *input
	hasVersion, hasKind bool
}

// next returns nil at the document's end. A repeated apiVersion or kind ends it
// too, since "kubectl get -o yaml >> file" writes no marker between documents.
func (y *yamlLines) next() []byte {
	version, kind := y.in.startsWith("apiVersion:"), y.in.startsWith("kind:")
	if version && y.hasVersion || kind && y.hasKind ||
		len(y.in.peek(1)) == 0 || y.in.atMarker() || y.in.startsWith(logsStart) || y.in.startsWith(byteOrderMark) {
		return nil
	}
	y.hasVersion, y.hasKind = y.hasVersion || version, y.hasKind || kind
	return y.in.readLine()
}

// A splitter cuts a large List in block style into its items, by indentation.
type splitter struct {
	doc        *document
	at         place
	rest, item piece // the document without its items, and the item being read
	inItems    bool
	indent     int // of the items' dashes
}

var itemsKey = regexp.MustCompile(`^["']?items["']?\s*:\s*(#.*)?\s*$`)

func (s *splitter) take(line []byte) error {
	text := bytes.TrimLeft(line, " ")
	indent := len(line) - len(text)
	dash := len(text) > 1 && text[0] == '-' && isSpace(text[1])
	switch {
	case isFiller(text):
	case s.inItems && dash && (s.item.text == nil || indent == s.indent):
		if err := s.endItem(); err != nil {
			return err
		}
		s.item, s.indent = piece{place: s.at, isYAML: true, text: make([]byte, 0, 4<<10)}, indent
	case indent == 0 || s.item.text == nil:
		if err := s.endItem(); err != nil {
			return err
		}
		s.inItems = itemsKey.Match(line)
	}
	s.at.line++

	into := &s.rest
	if s.item.text != nil {
		into = &s.item
	}
	if into.text = append(into.text, line...); len(into.text) > maxObjectBytes {
		return into.errorf("%w; a List this large must be in the form of kubectl's -o json or -o yaml", errObjectSize)
	}
	return nil
}

func (s *splitter) endItem() error {
	item := s.item
	if s.item = (piece{}); item.text == nil {
		return nil
	}
	s.doc.isList = true
	return s.doc.add(item)
}

func (s *splitter) finish() error {
	// The last item of a truncated List is likely broken too, but this is the cause.
	if s.item.text != nil && !bytes.Contains(s.rest.text, []byte("kind")) {
		return s.doc.errorf("%w", errNoListKind)
	}
	if err := s.endItem(); err != nil {
		return err
	}
	return s.doc.loader.parseYAML(s.rest, s.doc.finishYAML)
}

// finishYAML takes a parsed document, with any items that are still in it.
func (d *document) finishYAML(root *yaml.Node, c *converter) error {
	var items []*yaml.Node
	switch root.Kind {
	case yaml.SequenceNode:
		items, d.kind, d.isList = root.Content, d.loader.plainList(), true
		root = &yaml.Node{Kind: yaml.MappingNode}
	case yaml.MappingNode:
		for i := 0; i < len(root.Content); i += 2 {
			key, value := root.Content[i], root.Content[i+1]
			switch key.Value {
			case "kind":
				d.kind = value.Value
			case "apiVersion":
				d.apiVersion = value.Value
			}
			if key.Value == "items" && value.Kind == yaml.SequenceNode {
				items, d.isList = value.Content, true
				root.Content[i+1] = &yaml.Node{Kind: yaml.SequenceNode}
			}
		}
	default:
		return nil // plain text, which is no object
	}
	rest, err := c.toJSON(root)
	if err != nil {
		return err
	}
	if !d.isList {
		d.place = rest.place
	}
	if d.isList && d.kind == "" {
		return d.errorf("%w", errNoListKind)
	}
	for _, node := range items {
		item, err := c.toJSON(node)
		if err != nil {
			return err
		}
		if err := d.add(item); err != nil {
			return err
		}
	}
	return d.finish(rest.text)
}

// itemToJSON converts what the splitter cut out: a sequence of one item.
func (l *loader) itemToJSON(p piece) (item piece, err error) {
	err = l.parseYAML(p, func(root *yaml.Node, c *converter) error {
		if root.Kind != yaml.SequenceNode || len(root.Content) != 1 || item.text != nil {
			return p.errorf("invalid YAML: expected one item of a List")
		}
		item, err = c.toJSON(root.Content[0])
		return err
	})
	return item, err
}

var yamlErrorLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// parseYAML parses the text and hands over each document in it.
func (l *loader) parseYAML(p piece, use func(root *yaml.Node, c *converter) error) error {
	if hasTooManyYAMLValues(p.text) {
		return p.errorf("%w", errYAMLValues)
	}
	// Nothing that is read can hold non-ASCII text, so a comment in Latin-1 does no harm.
	decoder := yaml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(p.text, []byte("\ufffd"))))
	c := l.newConverter(p)
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return p.syntaxError(err.Error())
		}
		if err := use(doc.Content[0], c); err != nil {
			return err
		}
	}
}

// syntaxError moves the parser's line number from the piece to the file.
func (p piece) syntaxError(message string) error {
	if match := yamlErrorLine.FindStringSubmatch(message); match != nil {
		line, _ := strconv.Atoi(match[1])
		p.line += max(0, line-1)
		message = message[len(match[0]):]
	}
	err := errors.New(message)
	switch {
	case message == "found unexpected end of stream":
		err = fmt.Errorf("%w, or a quote is not closed", errCutShort)
	case bytes.HasPrefix(p.text, []byte("NAME")), bytes.HasPrefix(p.text, []byte("Name: ")):
		err = fmt.Errorf("this is kubectl's output for people; %s", howToDump)
	case bytes.HasPrefix(p.text, []byte("```")):
		err = errors.New("remove the Markdown fence (```) around it")
	case bytes.ContainsRune(p.text, '\u00a0'):
		err = fmt.Errorf("%s (the text holds no-break spaces, as if copied from a web page)", message)
	case bytes.Contains(p.text, []byte("\n\t")):
		err = fmt.Errorf("%s (YAML is indented with spaces, not tabs)", message)
	}
	return p.errorf("invalid YAML: %w", err)
}
