package suggest

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	candidates := []string{"Exists", "Equal", "node-2", "node-1"}
	for word, want := range map[string]string{
		"Equa1":                  "Equal",
		"EXISTS":                 "Exists",
		"node-3":                 "node-1",
		"tolerationSeconds":      "",
		"":                       "",
		strings.Repeat("e", 999): "",
	} {
		got, ok := Nearest(word, candidates)
		if ok != (want != "") || ok && got != want {
			t.Errorf("Nearest(%q) = %q, %v; want %q", word, got, ok, want)
		}
	}
	if got, ok := Nearest("a", nil); ok {
		t.Errorf("suggested %q out of nothing", got)
	}
}
