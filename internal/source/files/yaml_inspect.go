package files

import (
	"bytes"
	"errors"
	"io"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// kubectl's decoder reads a document's first value and ignores whatever follows, and it expands aliases without regard
// to their size. A document in which either can happen is looked over first. What kubectl writes is seldom one.

var (
	blockMappingStart = regexp.MustCompile(`^(?:---.*\n| *(?:#.*)?\n)*\w`)
	anchor            = regexp.MustCompile(`&[\w-]`)
)

func mayHideSomething(source []byte) bool {
	has := func(text string) bool { return bytes.Contains(source, []byte(text)) }
	mayEndEarly := !blockMappingStart.Match(source) || has("\n...") || has("\r")
	mayHaveAliases := has("*") && anchor.Match(source)
	mayBeTemplate := has(": {{")
	return mayEndEarly || mayHaveAliases || mayBeTemplate
}

func (p piece) inspectYAML() error {
	decoder := yaml.NewDecoder(bytes.NewReader(p.source))
	var root yaml.Node
	err := decoder.Decode(&root)
	if errors.Is(err, io.EOF) {
		return nil
	}
	if err != nil {
		return p.explainYAML(err)
	}
	bytesLeft := min(maxExpansion*len(p.source), 2*maxDocumentBytes)
	if err := p.inspectNode(&root, 0, &bytesLeft); err != nil {
		return err
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return p.errorf(`invalid YAML: more text follows the document that starts here; ` +
			`put a "---" line between documents, and end lines with LF or CRLF`)
	}
	return nil
}

// inspectNode goes through a value as it is once its aliases are expanded.
func (p piece) inspectNode(n *yaml.Node, depth int, bytesLeft *int) error {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	*bytesLeft -= 1 + len(n.Value)
	switch {
	case *bytesLeft < 0:
		return p.errorf("%w", errExpansion)
	case depth > maxDepth:
		return p.errorf("%w", errDepth)
	}
	for i, inner := range n.Content {
		isKey := n.Kind == yaml.MappingNode && i%2 == 0
		if isKey && inner.Kind == yaml.MappingNode {
			return p.lineOf(inner).errorf("invalid YAML: a key must be plain text (is this a template that is not filled in?)")
		}
		if err := p.inspectNode(inner, depth+1, bytesLeft); err != nil {
			return err
		}
	}
	return nil
}
