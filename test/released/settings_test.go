package released

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/config"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

var chart = harness.Path("deploy", "helm", "taint-exporter")

// The files in testdata/config hold every key between them. A release that adds keys adds a file.
func TestConfigKeys(t *testing.T) {
	for _, file := range fixtures(t, "config") {
		if _, err := config.Load(file); err != nil {
			t.Error(err)
		}
	}
	if _, err := config.Load(harness.WriteFile(t, "config.yaml", "absent: true")); err == nil {
		t.Error("an unknown key loads, so a removed one would go unnoticed")
	}
}

func TestChartValuesRender(t *testing.T) {
	for _, file := range fixtures(t, "values") {
		harness.MustRun(t, harness.Tool(t, "helm"), "template", "released", chart, "--values", file)
	}
}

func fixtures(t *testing.T, folder string) []string {
	t.Helper()
	files, err := filepath.Glob(harness.Path("test", "released", "testdata", folder, "*.yaml"))
	must(t, err)
	if len(files) == 0 {
		t.Fatalf("testdata/%s is empty", folder)
	}
	return files
}

// schema is the part of JSON Schema that says which values exist, and what they take.
type schema struct {
	Ref         string `json:"$ref"`
	Type        json.RawMessage
	Enum        []string
	Items       *schema
	AllOf       []schema
	Properties  map[string]json.RawMessage // a schema, or false for what is forbidden
	Definitions map[string]schema
}

func TestChartValues(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(chart, "values.schema.json"))
	must(t, err)
	var root schema
	must(t, json.Unmarshal(text, &root))

	var f facts
	var walk func(name string, s schema)
	walk = func(name string, s schema) {
		for kind := range strings.FieldsFuncSeq(string(s.Type), func(r rune) bool { return r < 'a' || r > 'z' }) {
			f.add("%s: %s", name, kind)
		}
		for _, choice := range s.Enum {
			f.add("%s: %q", name, choice)
		}
		if s.Ref != "" {
			walk(name, root.Definitions[path.Base(s.Ref)])
		}
		if s.Items != nil {
			walk(name+"[]", *s.Items)
		}
		for _, part := range s.AllOf {
			walk(name, part)
		}
		for key, text := range s.Properties {
			if string(text) != "false" {
				var property schema
				must(t, json.Unmarshal(text, &property))
				walk(name+"."+key, property)
			}
		}
	}
	walk("values", root)
	f.check(t, "values.txt")
}
