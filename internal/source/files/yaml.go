package files

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
)

// readYAML splits and decodes YAML with kubectl's own libraries, so that every word means what it does to kubectl.
func (l *loader) readYAML(at place, text io.Reader) error {
	var open *document // the List whose last part is yet to come
	take := func(c converted) error {
		if c.err != nil {
			return c.err
		}
		if open == nil {
			open = l.newDocument(c.place)
			open.mayBeCut = true
		}
		if err := open.addPart(c.piece); err != nil {
			return err
		}
		if bytes.HasSuffix(c.source, []byte(listGoesOn)) {
			return nil
		}
		doc := open
		open = nil
		return doc.finish(c.piece)
	}
	converting := parallel[piece, converted]{work: l.toJSON, then: take}

	documents := utilyaml.NewYAMLReader(bufio.NewReader(newSeparator(text)))
	for {
		source, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return converting.flush()
		}
		if err != nil {
			return at.errorf("%w", readError(err))
		}
		if err := converting.add(piece{place: at, source: source}, len(source)); err != nil {
			return err
		}
		at.line += linesToNextDocument(source)
	}
}

// converted is a YAML document with its JSON.
type converted struct {
	piece
	err error
}

func (l *loader) toJSON(p piece) converted {
	if mayHideSomething(p.source) {
		if err := p.inspectYAML(); err != nil {
			return converted{err: err}
		}
	}
	// kubectl lets the last of two equal keys win. The strict decoder also refuses a key that overrides a merged one.
	decode := yaml.YAMLToJSONStrict
	if l.isManifests || bytes.Contains(p.source, []byte("<<:")) {
		decode = yaml.YAMLToJSON
	}
	asJSON, err := decode(p.source)
	if err != nil {
		return converted{err: p.explainYAML(err)}
	}
	p.json = asJSON
	return converted{piece: p}
}

var yamlErrorLine = regexp.MustCompile(`^yaml: (?:unmarshal errors:\s+)?(?:line (\d+): )?(.*)`)

// explainYAML moves the parser's line number from the document to the file, and shows how that line starts.
func (p piece) explainYAML(err error) error {
	match := yamlErrorLine.FindStringSubmatch(err.Error())
	if match == nil {
		return p.errorf("invalid YAML: %s", quote.ASCII(err.Error()))
	}
	line, _ := strconv.Atoi(match[1]) // 0 if there is none
	linesBefore := max(0, line-1)
	p.line += linesBefore
	return p.errorf("invalid YAML: %s; the line starts with %+.20q", quote.ASCII(match[2]), firstWord(p.source, linesBefore))
}

// firstWord leaves out the rest of a line, where a secret may stand.
func firstWord(text []byte, linesBefore int) []byte {
	for range linesBefore {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	text, _, _ = bytes.Cut(text, []byte("\n"))
	word, _, _ := bytes.Cut(bytes.TrimLeft(text, " "), []byte(" "))
	return word
}
