package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// document is a configuration file being read. It remembers where each setting
// stands and collects mistakes, so that one run reports them all.
type document struct {
	name string
	// lines is keyed by path, such as taints[0].class.
	lines    map[string]int
	mistakes []error
}

func (d *document) fail(path, format string, args ...any) {
	d.failAt(d.lines[path], path, format, args...)
}

func (d *document) failAt(line int, path, format string, args ...any) {
	where := d.name
	if line > 0 {
		where += ":" + strconv.Itoa(line)
	}
	if path != "" {
		where += ": " + path
	}
	d.mistakes = append(d.mistakes, fmt.Errorf("%s: %s", where, fmt.Sprintf(format, args...)))
}

func (d *document) check(path string, err error) {
	if err != nil {
		d.fail(path, "%v", err)
	}
}

// checkChoice reports whether the entry at path has one of the valid values for a key that it needs.
func (d *document) checkChoice(path, key, value string, valid []string) bool {
	if slices.Contains(valid, value) {
		return true
	}
	if value == "" {
		d.fail(path, "%s is missing; want one of %s", key, strings.Join(valid, ", "))
	} else {
		d.fail(join(path, key), "%s", unknown(key, value, valid))
	}
	return false
}

func (d *document) err() error { return errors.Join(d.mistakes...) }

// decode fills in f, unless the text has mistakes of syntax or shape.
func (d *document) decode(text []byte, f *file) {
	root := d.parse(text)
	if root == nil {
		return
	}
	d.lines[""] = root.Line
	d.checkShape(root, reflect.TypeOf(f), "")
	if len(d.mistakes) == 0 {
		d.check("", root.Decode(f))
	}
}

// parse returns the file's one YAML document, or nil if it has none.
func (d *document) parse(text []byte) *yaml.Node {
	var root *yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		switch {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			d.failSyntax(text, err)
			return nil
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
			continue
		case root != nil:
			d.failAt(doc.Content[0].Line, "", "a second YAML document: put every setting in one")
			return nil
		default:
			root = doc.Content[0]
		}
	}
}

var (
	syntaxError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	// The parser gives no line for an error on the first, nor for these, which may be anywhere.
	unplaced = regexp.MustCompile(`anchor|UTF|Unicode|control characters`)
)

// lookalikes are lines that look right and are not YAML. The parser's own message would not help.
var lookalikes = []struct {
	line   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^ *\t\s*[^\s#]`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`^( *|[^#]*:)\x{a0}`), "replace the no-break space with a plain one"},
	{regexp.MustCompile("^```"), "remove the Markdown fence"},
}

func (d *document) failSyntax(text []byte, err error) {
	if line, advice := findLookalike(text); advice != "" {
		d.failAt(line, "", "%s", advice)
		return
	}
	line := 0
	message := err.Error()
	if m := syntaxError.FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = m[2]
		if line == 0 && !unplaced.MatchString(message) {
			line = 1
		}
	}
	d.failAt(line, "", "not valid YAML: %s", message)
}

// findLookalike returns the first line with a mistake that is hard to see, and what to do about it.
func findLookalike(text []byte) (line int, advice string) {
	if isUTF16 := bytes.IndexByte(text, 0) >= 0; isUTF16 {
		return 0, ""
	}
	for i, content := range strings.Split(string(text), "\n") {
		if !utf8.ValidString(content) {
			return i + 1, "not UTF-8: save the file in that encoding"
		}
		for _, l := range lookalikes {
			if l.line.MatchString(content) {
				return i + 1, "not valid YAML: " + l.advice
			}
		}
	}
	return 0, ""
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }
