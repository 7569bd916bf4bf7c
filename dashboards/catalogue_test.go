package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/taint-exporter/taint-exporter/collector"
)

// The generator writes PromQL in one regular shape, which these can read.
var (
	selectorPattern = regexp.MustCompile(`(\w*)\{([^}]*)\}`)
	matcherPattern  = regexp.MustCompile(`(\w+)(=~|!=|=)"([^"]*)"`)
	groupingPattern = regexp.MustCompile(`\b(?:by|without|on|group_left) \(([^)]+)\)`)
	// A label made by label_replace or label_join.
	madePattern = regexp.MustCompile(`, "(\w+)", "`)
	// An aggregation that adds up what is given to it, its labels, and the start of what is given.
	addingPattern = regexp.MustCompile(`\b(?:sum|count)(?: by \(([^)]*)\) )?\((?:label_\w+\()*(\w*)`)
)

// mistakes lists what a query uses that the exporter does not offer, and how it breaks the conventions.
func mistakes(expr string) []string {
	labelsOf := map[string][]string{"up": nil}
	for _, m := range collector.Catalogue() {
		labelsOf[m.Name] = m.Labels
	}
	targetLabels := []string{"cluster", "job", "instance"}

	var found []string
	report := func(format, name string) { found = append(found, fmt.Sprintf(format, name)) }
	available := slices.Clone(targetLabels)
	for _, made := range madePattern.FindAllStringSubmatch(expr, -1) {
		available = append(available, made[1])
	}
	for _, selector := range selectorPattern.FindAllStringSubmatch(expr, -1) {
		if !strings.HasPrefix(selector[2], `cluster=~"$cluster", job=~"$job"`) {
			report("%s is not limited to the cluster and the job", selector[1])
		}
		own, known := labelsOf[selector[1]]
		if !known {
			report("no metric %s", selector[1])
		}
		available = append(available, own...)
		for _, m := range matcherPattern.FindAllStringSubmatch(selector[2], -1) {
			label := m[1]
			operator := m[2]
			value := m[3]
			if !slices.Contains(own, label) && !slices.Contains(targetLabels, label) {
				report("no label %s to match", label)
			}
			if strings.HasPrefix(value, "$") && operator != "=~" {
				report("the variable %s holds a regular expression", value)
			}
			if _, known := labelsOf[value]; label == "family" && !known {
				report("no metric %s", value)
			}
		}
	}
	for _, grouping := range groupingPattern.FindAllStringSubmatch(expr, -1) {
		for label := range strings.SplitSeq(grouping[1], ", ") {
			if !slices.Contains(available, label) {
				report("no label %s to group by", label)
			}
		}
	}
	for _, adding := range addingPattern.FindAllStringSubmatch(expr, -1) {
		if adding[1] != replica && !slices.Contains([]string{"max", "min", "group"}, adding[2]) {
			report("%s is added up before the replicas are merged", adding[2])
		}
	}
	return found
}

func TestQueriesAgreeWithTheCatalogue(t *testing.T) {
	eachPanel(t, func(t *testing.T, p dashboard.Panel) {
		for _, target := range p.Targets {
			if expr := exprOf(target); !selectorPattern.MatchString(expr) {
				t.Errorf("%q selects nothing", expr)
			} else if found := mistakes(expr); found != nil {
				t.Errorf("%s\n%s", expr, strings.Join(found, "\n"))
			}
		}
	})
	for _, b := range boards() {
		for _, f := range b.filters {
			for _, metric := range f.metrics {
				if found := mistakes(series(metric, f.matcher())); found != nil {
					t.Errorf("variable %s of %s: %v", f.label, b.page, found)
				}
			}
		}
	}
}

func TestMistakesAreFound(t *testing.T) {
	for expr, want := range map[string]string{
		`taint_nodes{}`:                                       "taint_nodes is not limited to the cluster and the job",
		series("taint_node"):                                  "no metric taint_node",
		series("taint_nodes", inNamespace):                    "no label namespace to match",
		series("taint_nodes", `key="$key"`):                   "the variable $key holds a regular expression",
		series("taint_exporter_series_dropped", `family="x"`): "no metric x",
		dedup("pod", series("taint_nodes")):                   "no label pod to group by",
		"sum(" + series("taint_nodes") + ")":                  "taint_nodes is added up before the replicas are merged",
		sumBy("key", series("taint_nodes")):                   "taint_nodes is added up before the replicas are merged",
	} {
		if got := mistakes(expr); !slices.Equal(got, []string{want}) {
			t.Errorf("%s: got %q, want %q", expr, got, want)
		}
	}
}
