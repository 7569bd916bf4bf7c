package alerts

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

func everyRule(t *testing.T) []ruleGroup {
	set := NewSet()
	for i := range set.definitions {
		set.definitions[i].off = false
	}
	text, err := set.RuleFile(RuleOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var file struct{ Groups []ruleGroup }
	if err := yaml.Unmarshal(text, &file); err != nil {
		t.Fatal(err)
	}
	return file.Groups
}

func TestRulesAreShortAndReadOnlyCataloguedMetrics(t *testing.T) {
	const mimirsLimit, adaptable = 20, 250
	for _, group := range everyRule(t) {
		if len(group.Rules) > mimirsLimit {
			t.Errorf("%s has %d rules", group.Name, len(group.Rules))
		}
		for _, r := range group.Rules {
			if r.Alert != "" && len(r.Expr) > adaptable {
				t.Errorf("%s has %d characters", r.Alert, len(r.Expr))
			}
			for _, name := range regexp.MustCompile(`\btaint_\w+`).FindAllString(r.Expr, -1) {
				if !slices.ContainsFunc(collector.Catalogue(), func(m collector.Metric) bool { return m.Name == name }) {
					t.Errorf("%s%s reads %s, which is not in the catalogue", r.Record, r.Alert, name)
				}
			}
		}
	}
}

func TestAFindingLeadsToTheRunbookOfItsAlert(t *testing.T) {
	for _, term := range terms.FindingKinds {
		if term.Runbook != "" && !slices.Contains(NewSet().Names(), term.Runbook) {
			t.Errorf("%s leads to %s, which is no alert", term.Name, term.Runbook)
		}
		for _, d := range clusterAlerts() {
			if d.kind == term.Name && d.name != term.Runbook {
				t.Errorf("%s raises %s, but leads to %q", term.Name, d.name, term.Runbook)
			}
		}
	}
}

func TestEachAlertHasARunbook(t *testing.T) {
	var want []string
	for _, name := range NewSet().Names() {
		want = append(want, name+".md")
		text, err := fs.ReadFile(Runbooks(), name+".md")
		if err != nil {
			t.Error(err)
			continue
		}
		headings := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return !strings.HasPrefix(line, "#") })
		if diff := cmp.Diff([]string{"# " + name, "## Meaning", "## Impact", "## Diagnosis", "## Mitigation"}, headings); diff != "" {
			t.Errorf("headings of %s (-want +got):\n%s", name, diff)
		}
	}
	got, _ := fs.Glob(Runbooks(), "*")
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), got); diff != "" {
		t.Errorf("runbooks (-want +got):\n%s", diff)
	}
}

func TestRunbooksNameEachOtherByLinks(t *testing.T) {
	names := NewSet().Names()
	code := regexp.MustCompile("(?s)```.*?```|`.*?`")
	for _, name := range names {
		source, _ := fs.ReadFile(Runbooks(), name+".md")
		prose := code.ReplaceAllString(string(source), "")
		for _, other := range names {
			prose = strings.ReplaceAll(prose, "["+other+"]("+other+".md)", "")
			if other != name && strings.Contains(prose, other) {
				t.Errorf("%s names %s without a link", name, other)
			}
		}
		// The exporter serves the runbooks and no other page of the manual.
		if strings.Contains(prose, ".md") {
			t.Errorf("%s refers to a page that is no runbook", name)
		}
	}
}
