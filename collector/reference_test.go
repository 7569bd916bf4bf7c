package collector

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/testkit/golden"
)

func TestGeneratedReference(t *testing.T) {
	const path, marker = "../docs/reference/metrics.md", "<!-- The rest of this page is written by `make generate`. -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	intro, _, _ := strings.Cut(string(page), marker)
	var out strings.Builder
	out.WriteString(intro + marker)
	for _, s := range sections {
		fmt.Fprintf(&out, "\n## %s\n\n| Metric | Labels | Value | Present |\n|---|---|---|---|\n", s.title)
		for _, f := range s.families {
			labels := ""
			if len(f.Labels) > 0 {
				labels = "`" + strings.Join(f.Labels, "`, `") + "`"
			}
			f.present += map[limit]string{perPod: "; capped", folded: "; folded"}[f.cap]
			fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", f.Name, labels, f.Help, f.present)
		}
	}
	golden.Check(t, path, []byte(out.String()))
}
