package files

import (
	"cmp"
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// A converter writes parsed YAML as JSON. Unlike sigs.k8s.io/yaml it knows each
// item's line, and bounds the bytes that aliases expand to, not only their number.
type converter struct {
	start  place
	budget int
	out    []byte
	line   int // of the YAML, that out has reached
	// asKubectl reads YAML 1.1, where a bare yes is true, and lets the last of two equal keys win.
	asKubectl bool
}

// yaml11Bools are the words that only YAML 1.1 takes for true and false.
var yaml11Bools = map[string]string{
	"y": "true", "Y": "true", "yes": "true", "Yes": "true", "YES": "true", "on": "true", "On": "true", "ON": "true",
	"n": "false", "N": "false", "no": "false", "No": "false", "NO": "false", "off": "false", "Off": "false", "OFF": "false",
}

func (l *loader) newConverter(source piece) *converter {
	return &converter{start: source.place, budget: maxExpansion * len(source.text), asKubectl: l.isManifests}
}

func (c *converter) placeOf(n *yaml.Node) place {
	return place{c.start.file, c.start.line + max(0, n.Line-1)}
}

func (c *converter) toJSON(n *yaml.Node) (piece, error) {
	c.out, c.line = nil, n.Line
	err := c.write(n, 0)
	return piece{place: c.placeOf(n), text: c.out}, err
}

func (c *converter) reach(n *yaml.Node) {
	c.out, c.line = breakLines(c.out, c.line, n.Line), max(c.line, n.Line)
}

// visit charges for a node and follows it if it is an alias.
func (c *converter) visit(n *yaml.Node, depth int) (*yaml.Node, error) {
	target := n
	if n.Kind == yaml.AliasNode {
		target = n.Alias
	}
	switch c.budget -= 1 + len(target.Value); {
	case c.budget < 0:
		return nil, c.start.errorf("%w", errExpansion)
	case depth > maxDepth:
		return nil, c.placeOf(n).errorf("%w", errDepth)
	case len(c.out) > maxObjectBytes:
		return nil, c.start.errorf("%w, once its YAML aliases are expanded", errObjectSize)
	}
	return target, nil
}

func (c *converter) write(n *yaml.Node, depth int) error {
	n, err := c.visit(n, depth)
	if err != nil {
		return err
	}
	switch n.Kind {
	case yaml.MappingNode:
		c.out = append(c.out, '{')
		err = c.writeFields(n, map[string]int{}, depth)
		c.out = append(c.out, '}')
	case yaml.SequenceNode:
		c.out = append(c.out, '[')
		for i := 0; i < len(n.Content) && err == nil; i++ {
			if i > 0 {
				c.out = append(c.out, ',')
			}
			c.reach(n.Content[i])
			err = c.write(n.Content[i], depth+1)
		}
		c.out = append(c.out, ']')
	default:
		c.writeScalar(n)
	}
	return err
}

// writeFields writes a mapping's own fields, then those it merges in with "<<".
// written holds, for each key, the mark of the mapping that it came from.
func (c *converter) writeFields(mapping *yaml.Node, written map[string]int, depth int) error {
	var merged []*yaml.Node
	self := len(written) + 1 // differs from the mark of every key so far
	var last map[string]int
	if c.asKubectl {
		last = map[string]int{}
		for i := 0; i < len(mapping.Content); i += 2 {
			last[mapping.Content[i].Value] = i
		}
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		key, err := c.visit(mapping.Content[i], depth)
		if err != nil {
			return err
		}
		value := mapping.Content[i+1]
		switch from := written[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			return c.placeOf(key).errorf("invalid YAML: a key must be plain text (is this a template that is not filled in?)")
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case last[key.Value] > i:
		case from == self:
			return c.placeOf(key).errorf("invalid YAML: the key %q appears twice (is a \"-\" or a \"---\" missing?)", key.Value)
		case from == 0:
			if len(written) > 0 {
				c.out = append(c.out, ',')
			}
			written[key.Value] = self
			c.reach(key)
			c.out = append(appendString(c.out, cmp.Or(c.yaml11Bool(key), key.Value)), ':')
			if err := c.write(value, depth+1); err != nil {
				return err
			}
		}
	}
	for _, n := range merged {
		source, err := c.visit(n, depth)
		if err != nil {
			return err
		}
		if source.Kind != yaml.MappingNode {
			return c.placeOf(n).errorf(`invalid YAML: "<<" can merge only mappings`)
		}
		if err := c.writeFields(source, written, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) yaml11Bool(n *yaml.Node) string {
	if !c.asKubectl || n.Style != 0 {
		return ""
	}
	return yaml11Bools[n.Value]
}

func (c *converter) writeScalar(n *yaml.Node) {
	if truth := c.yaml11Bool(n); truth != "" {
		c.out = append(c.out, truth...)
		return
	}
	switch tag := n.ShortTag(); tag {
	case "!!null":
		c.out = append(c.out, "null"...)
		return
	case "!!bool", "!!int", "!!float":
		// kubectl writes a float anew, so that 2.0 is a whole number.
		if json.Valid([]byte(n.Value)) && (tag != "!!float" || !c.asKubectl) {
			c.out = append(c.out, n.Value...)
			return
		}
		// Spellings that JSON lacks, such as True, 0644 and .5.
		var value any
		if n.Decode(&value) == nil {
			if text, err := json.Marshal(value); err == nil {
				c.out = append(c.out, text...)
				return
			}
		}
	}
	c.out = appendString(c.out, n.Value)
}

func appendString(out []byte, s string) []byte {
	out = append(out, '"')
	for i := range len(s) {
		if c := s[i]; c < ' ' || c == '"' || c == '\\' {
			out = fmt.Appendf(out, `\u%04x`, c)
		} else {
			out = append(out, c)
		}
	}
	return append(out, '"')
}
