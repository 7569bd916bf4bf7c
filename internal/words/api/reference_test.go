package api

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/testkit/golden"
)

// TestGeneratedReference writes the manual's JSON page from this package's types and comments.
func TestGeneratedReference(t *testing.T) {
	const path, marker = "../../../docs/json.md", "<!-- The rest of this page is written by `make generate`. -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	intro, _, _ := strings.Cut(string(page), marker)
	out := intro + marker + "\n| Type | Fields |\n|---|---|\n"
	files, _ := filepath.Glob("*.go")
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if d, ok := declaration.(*ast.GenDecl); ok && !strings.HasSuffix(name, "_test.go") {
				out += rows(d)
			}
		}
	}
	golden.Check(t, path, []byte(out))
}

func rows(d *ast.GenDecl) (out string) {
	var typeName string
	var values []string
	for _, spec := range d.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			if literal, ok := spec.Values[0].(*ast.BasicLit); ok && spec.Type != nil {
				typeName = jsonType(spec.Type)
				values = append(values, "`"+strings.Trim(literal.Value, `"`)+"`"+prose(" ", strings.Replace(spec.Doc.Text(), spec.Names[0].Name+": ", "", 1)))
			}
		case *ast.TypeSpec:
			if s, ok := spec.Type.(*ast.StructType); ok {
				out += fmt.Sprintf("| **%s**%s | %s |\n", spec.Name, prose(" ", strings.TrimPrefix(d.Doc.Text(), spec.Name.Name)), fields(s))
			}
		}
	}
	if typeName != "" {
		out += fmt.Sprintf("| **%s** may be | %s |\n", typeName, strings.Join(values, "<br>"))
	}
	return out
}

func fields(s *ast.StructType) (out string) {
	for _, f := range s.Fields.List {
		entry := "all of " + jsonType(f.Type)
		if f.Tag != nil {
			name, options, _ := strings.Cut(reflect.StructTag(strings.Trim(f.Tag.Value, "`")).Get("json"), ",")
			entry = fmt.Sprintf("`%s`%s %s", name, map[bool]string{true: "?"}[options != ""], jsonType(f.Type))
		}
		// A comment starts a line of its own.
		comment := f.Doc.Text() + f.Comment.Text()
		if len(f.Names) > 0 {
			comment = strings.TrimLeft(strings.TrimPrefix(comment, f.Names[0].Name), ":,")
		}
		if comment = prose(" — ", comment); comment != "" {
			out = strings.TrimSuffix(out, ", ") + "<br>" + entry + comment + "<br>"
		} else {
			out += entry + ", "
		}
	}
	return strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(strings.ReplaceAll(out, "<br><br>", "<br>"), ", "), "<br>"), "<br>")
}

var qualifier = regexp.MustCompile(`\*|\w+\.`)

func jsonType(e ast.Expr) string {
	name := strings.NewReplacer("int64", "int", "float64", "number").Replace(qualifier.ReplaceAllString(types.ExprString(e), ""))
	if item, isList := strings.CutPrefix(name, "[]"); isList {
		return "[" + item + "]"
	}
	if key, value, isMap := strings.Cut(strings.TrimPrefix(name, "map["), "]"); isMap {
		return "{" + key + ": " + value + "}"
	}
	return name
}

func prose(before, comment string) string {
	if comment == "" {
		return ""
	}
	return before + strings.Join(strings.Fields(comment), " ")
}
