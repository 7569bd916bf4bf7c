package api_test

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/testkit/golden"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// TestGeneratedReference writes the manual's JSON page from this package's types and comments, and from the tables of terms.
func TestGeneratedReference(t *testing.T) {
	const path = "../../../docs/reference/json.md"
	const marker = "<!-- The rest of this page is written by `make generate`. -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	intro, _, _ := strings.Cut(string(page), marker)

	r := reference{objects: map[string]object{}, values: maps.Clone(namesFromTerms)}
	files, _ := filepath.Glob("*.go")
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if d, ok := declaration.(*ast.GenDecl); ok && !strings.HasSuffix(name, "_test.go") {
				r.read(d)
			}
		}
	}
	// The simulator describes its enumerations where it declares them.
	for _, name := range []string{"outcome.go", "drain_result.go", "drain_holds.go", "loss_zones.go"} {
		file, err := parser.ParseFile(token.NewFileSet(), "../../facts/simulate/"+name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if d, ok := declaration.(*ast.GenDecl); ok && d.Tok == token.CONST {
				r.read(d)
			}
		}
	}
	golden.Check(t, path, []byte(intro+marker+r.String()))
}

// namesFromTerms has the rows of the enumerations that other packages declare.
var namesFromTerms = map[string][]string{
	"Verdict":      termRows(terms.Verdicts),
	"Obstacle":     termRows(terms.Obstacles),
	"Class":        termRows(terms.Classes),
	"Kind":         termRows(terms.FindingKinds),
	"Because":      termRows(terms.Becauses),
	"HolderKind":   termRows(terms.HolderKinds),
	"Severity":     termRows(terms.Severities),
	"StrandReason": termRows(terms.StrandReasons),
	"ChangeKind":   termRows(terms.Changes),
	"MissKind":     termRows(terms.MissKinds),
	"AgeSource":    termRows(terms.AgeSources),
}

func termRows[K ~string](table terms.Table[K]) []string {
	return slice.Map(table, func(t terms.Term[K]) string { return valueRow(string(t.Name), cmp.Or(t.Meaning, t.Label+".")) })
}

func valueRow(value, meaning string) string { return fmt.Sprintf("| `%s` | %s |\n", value, meaning) }

type object struct {
	doc    string
	fields []*ast.Field
}

// reference has the objects and the enumerations, each by the name of its type.
type reference struct {
	objects map[string]object
	values  map[string][]string
}

func (r reference) read(d *ast.GenDecl) {
	for _, spec := range d.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			literal, isLiteral := spec.Values[0].(*ast.BasicLit)
			if !isLiteral || spec.Type == nil || namesFromTerms[typeName(spec.Type)] != nil {
				continue
			}
			meaning := oneLine(strings.TrimPrefix(spec.Doc.Text(), spec.Names[0].Name+": "))
			name := typeName(spec.Type)
			r.values[name] = append(r.values[name], valueRow(strings.Trim(literal.Value, `"`), meaning))
		case *ast.TypeSpec:
			if s, isStruct := spec.Type.(*ast.StructType); isStruct {
				r.objects[spec.Name.Name] = object{d.Doc.Text(), s.Fields.List}
			}
		}
	}
}

func (r reference) String() string {
	var out strings.Builder
	out.WriteString("\n## Objects\n")
	for _, name := range slices.Sorted(maps.Keys(r.objects)) {
		o := r.objects[name]
		fmt.Fprintf(&out, "\n### %s\n\n%s\n\n| Field | Type | Meaning |\n|---|---|---|\n", name, oneLine(o.doc))
		for _, f := range o.fields {
			out.WriteString(r.fieldRow(o, f))
		}
	}
	out.WriteString("\n## Names\n")
	for _, name := range slices.Sorted(maps.Keys(r.values)) {
		fmt.Fprintf(&out, "\n### %s\n\n| Value | Meaning |\n|---|---|\n%s", name, strings.Join(r.values[name], ""))
	}
	return out.String()
}

func (r reference) fieldRow(o object, f *ast.Field) string {
	meaning := o.inJSONNames(oneLine(f.Doc.Text() + f.Comment.Text()))
	if f.Tag == nil {
		return fmt.Sprintf("| all of | %s | %s |\n", r.jsonType(typeName(f.Type)), meaning)
	}
	name, options := jsonName(f)
	if options != "" {
		name += "?"
	}
	return fmt.Sprintf("| `%s` | %s | %s |\n", name, r.jsonType(typeName(f.Type)), meaning)
}

func jsonName(f *ast.Field) (name, options string) {
	name, options, _ = strings.Cut(reflect.StructTag(strings.Trim(f.Tag.Value, "`")).Get("json"), ",")
	return name, options
}

// inJSONNames rewrites a comment, which calls the fields by their names in Go.
func (o object) inJSONNames(comment string) string {
	return regexp.MustCompile(`\b[A-Z]\w+`).ReplaceAllStringFunc(comment, func(word string) string {
		for _, f := range o.fields {
			if f.Tag != nil && len(f.Names) > 0 && f.Names[0].Name == word {
				name, _ := jsonName(f)
				return "`" + name + "`"
			}
		}
		return word
	})
}

var qualifier = regexp.MustCompile(`\*|\w+\.`)

func typeName(e ast.Expr) string { return qualifier.ReplaceAllString(types.ExprString(e), "") }

func (r reference) jsonType(name string) string {
	if item, isList := strings.CutPrefix(name, "[]"); isList {
		return "list of " + r.jsonType(item)
	}
	if key, value, isMap := strings.Cut(strings.TrimPrefix(name, "map["), "]"); isMap {
		return r.jsonType(value) + " by " + r.jsonType(key)
	}
	if _, isObject := r.objects[name]; isObject || r.values[name] != nil {
		return fmt.Sprintf("[%s](#%s)", name, strings.ToLower(name))
	}
	return strings.NewReplacer("int64", "int", "float64", "number", "Time", "time").Replace(name)
}

func oneLine(comment string) string { return strings.Join(strings.Fields(comment), " ") }
