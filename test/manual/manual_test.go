// Package manual checks the README, the docs and the runbooks against the product.
package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func pages(t *testing.T, patterns ...string) []string {
	var paths []string
	for _, pattern := range patterns {
		found, err := filepath.Glob(harness.Path(pattern))
		if len(found) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		paths = append(paths, found...)
	}
	return paths
}

func docsPages(t *testing.T) []string { return pages(t, "docs/*.md", "docs/*/*.md") }

func manualPages(t *testing.T) []string {
	return append(docsPages(t), pages(t, "README.md", "alerts/runbooks/*.md")...)
}

// answered reports whether a command gave an answer, which may be that a gate fails.
func answered(result harness.Result) bool {
	const gateFails = 3
	return result.Stdout != "" && (result.Code == 0 || result.Code == gateFails)
}

// captures returns the first group of each match.
func captures(pattern, text string) []string {
	return slice.Map(regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1), func(groups []string) string { return groups[1] })
}

// mentions calls check with each match in the whole manual, and fails if there is none.
func mentions(t *testing.T, pattern string, check func(page, match string)) {
	found := false
	for _, page := range manualPages(t) {
		for _, match := range captures(pattern, read(t, page)) {
			found = true
			check(page, match)
		}
	}
	if !found {
		t.Errorf("nothing matches %s", pattern)
	}
}

var notInAnchors = regexp.MustCompile(`[^\w -]`)

func anchor(heading string) string {
	return strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func TestLinksLeadSomewhere(t *testing.T) {
	mentions(t, `\]\(([^):]+)\)`, func(page, link string) {
		file, section, _ := strings.Cut(link, "#")
		target := page
		if file != "" {
			target = filepath.Join(filepath.Dir(page), file)
		}
		if _, err := os.Stat(target); err != nil {
			t.Errorf("%s: %v", page, err)
		} else if section != "" && !slices.Contains(slice.Map(captures(`(?m)^#+ (.+)$`, read(t, target)), anchor), section) {
			t.Errorf("%s: no heading for %s", page, link)
		}
	})
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	readme := read(t, harness.Path("README.md"))
	for _, page := range docsPages(t) {
		if link := "(docs" + strings.TrimPrefix(page, harness.Path("docs")) + ")"; !strings.Contains(readme, link) {
			t.Errorf("no link %s", link)
		}
	}
}

func TestEveryVerdictAndFindingIsExplained(t *testing.T) {
	var firstColumns string
	mentions(t, `(?m)^\| ([^|]+)`, func(_, cell string) { firstColumns += cell })
	for _, name := range slices.Concat(
		slice.Map(blame.Verdicts, func(v blame.Verdict) string { return string(v) }),
		slice.Map(report.AllKinds(), func(k report.KindInfo) string { return string(k.Kind) }),
	) {
		if !strings.Contains(firstColumns, "`"+name+"`") {
			t.Errorf("no table has a row for %s", name)
		}
	}
}

func TestNamedMetricsExist(t *testing.T) {
	mentions(t, "[`(](taint_[a-z_]*[a-z])[`{[)]", func(page, name string) {
		const logField = "taint_changes"
		if name != logField && !slices.ContainsFunc(collector.Catalogue(), func(m collector.Metric) bool { return m.Name == name }) {
			t.Errorf("%s: there is no metric %s", page, name)
		}
	})
}

// These are the commands that are shown without their output.
func TestQuestionsToTheDemoAreAnswered(t *testing.T) {
	mentions(t, `(?m)^taint-exporter ([a-z][^#|<\n]* --demo\b[^#|<\n]*?) *(?:#.*)?$`, func(page, command string) {
		if result := runInRoot(t, strings.Fields(command)); !answered(result) {
			t.Errorf("%s: %s: exit code %d\n%s", page, command, result.Code, result.Stderr)
		}
	})
}

func TestEveryMakeTargetIsDocumented(t *testing.T) {
	contributing := read(t, harness.Path("docs", "contributing.md"))
	stepsOfOthers := []string{"under-test", "bench-programs", "bench-servers"}
	for _, file := range pages(t, "Makefile", "make/*.mk") {
		for _, target := range captures(`(?m)^([a-z][\w-]*):`, read(t, file)) {
			if !slices.Contains(stepsOfOthers, target) && !strings.Contains(contributing, "`"+target+"`") {
				t.Errorf("docs/contributing.md does not mention the target %s", target)
			}
		}
	}
}
