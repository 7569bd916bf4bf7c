package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/testkit/golden"
)

func TestGeneratedDashboards(t *testing.T) {
	dir := t.TempDir()
	if err := write(dir); err != nil {
		t.Fatal(err)
	}
	for _, b := range boards() {
		data, err := os.ReadFile(filepath.Join(dir, b.file()))
		if err != nil {
			t.Fatal(err)
		}
		golden.Check(t, b.file(), data)
	}
	if committed, _ := filepath.Glob("*.json"); len(committed) != len(boards()) {
		t.Errorf("%d dashboards are generated, but the folder holds %v", len(boards()), committed)
	}
}

func TestUnescapeHTML(t *testing.T) {
	const escaped, want = `"a \u003e 0 \u0026 \\u003c"`, `"a > 0 & \\u003c"`
	if got := string(unescapeHTML([]byte(escaped))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
