package deploy

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/testkit/golden"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestGeneratedFindingKinds(t *testing.T) {
	kinds := slice.Map(report.AllKinds(), func(k report.KindInfo) string { return strconv.Quote(string(k.Kind)) })
	golden.CheckSection(t, filepath.Join(chart, "values.schema.json"), `make generate.", "enum": [`, "]", strings.Join(kinds, ", "))
}

// A chart can only read files inside itself, and links do not survive every checkout.
func TestGeneratedChartDashboards(t *testing.T) {
	folder := filepath.Join(chart, "files", "dashboards")
	var want []string
	for _, original := range dashboardFiles(t, harness.Path("dashboards")) {
		want = append(want, filepath.Join(folder, filepath.Base(original)))
		golden.Check(t, want[len(want)-1], []byte(read(t, original)))
	}
	if got := dashboardFiles(t, folder); !slices.Equal(got, want) {
		t.Errorf("the chart has the dashboards %q, want %q", got, want)
	}
}

func dashboardFiles(t *testing.T, folder string) []string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(folder, "*.json"))
	if len(files) == 0 {
		t.Fatalf("%s has no dashboards", folder)
	}
	return files
}

const manifestHead = `# Generated from the chart's default values by make generate.
# No image is published: put your own in place of the one below. See docs/start.md.
apiVersion: v1
kind: Namespace
metadata:
  name: taint-exporter
  labels:
    pod-security.kubernetes.io/enforce: restricted
`

// helmTraces would claim that Helm manages the objects. Blank lines differ between its releases.
var helmTraces = regexp.MustCompile(`(?m)^(# Source:.*| *(helm.sh/chart|app.kubernetes.io/managed-by):.*|)\n`)

func TestGeneratedManifest(t *testing.T) {
	rendered := mustHelm(t, "", "template", "--namespace", "taint-exporter", "taint-exporter")
	golden.Check(t, harness.Path("deploy", "manifest.yaml"), []byte(manifestHead+helmTraces.ReplaceAllString(rendered, "")))
}
