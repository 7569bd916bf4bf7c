package dashboards_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// These tests need an hour of history, so promtool evaluates the queries over
// made-up series: one sample a minute from minute 0, looked at in minute 70.

type (
	promtoolTest struct {
		Name     string          `json:"name"`
		Interval string          `json:"interval"`
		Input    []inputSeries   `json:"input_series"`
		Checks   []promtoolCheck `json:"promql_expr_test"`
	}
	inputSeries struct {
		Series string `json:"series"`
		Values string `json:"values"`
	}
	promtoolCheck struct {
		Expr string         `json:"expr"`
		At   string         `json:"eval_time"`
		Want []wantedSample `json:"exp_samples"`
	}
	wantedSample struct {
		Labels string  `json:"labels"`
		Value  float64 `json:"value"`
	}
)

func input(metric, instance, labels, values string) inputSeries {
	return inputSeries{fmt.Sprintf(`%s{job="taint-exporter",instance=%q,%s}`, metric, instance, labels), values}
}

func synced(instance, values string) inputSeries {
	return input("taint_exporter_synced", instance, "", values)
}

func check(t *testing.T, page, title string, want ...wantedSample) promtoolCheck {
	t.Helper()
	v := view{browser: browser{t: t}, dashboard: load(t, page),
		options: map[string][]string{"cluster": nil, "job": {"taint-exporter"}, "namespace": nil, "node": nil}}
	return promtoolCheck{v.interpolate(v.panel(t, title).Targets[0].Expr), "70m", want}
}

func runPromtool(t *testing.T, tests ...promtoolTest) {
	t.Helper()
	for i := range tests {
		tests[i].Interval = "1m"
	}
	file, err := json.Marshal(map[string][]promtoolTest{"tests": tests})
	if err != nil {
		t.Fatal(err)
	}
	result := harness.Run(t, harness.Tool(t, "promtool"), "test", "rules", harness.WriteFile(t, "tests.yaml", string(file)))
	if result.Code != 0 {
		t.Error(result.Stdout, result.Stderr)
	}
}

func TestEvictionCounters(t *testing.T) {
	t.Parallel()
	const always, away = "1x70", "1x59 stale _x7 1x2"
	evictions := func(instance, values string) inputSeries {
		return input("taint_evictions_total", instance, `namespace="shop",key="k",planned="false"`, values)
	}
	counted := func(name string, inHour, recently float64, series ...inputSeries) promtoolTest {
		point := wantedSample{`{key="k"}`, recently}
		if recently == 0 {
			point.Labels = `{key="none"}`
		}
		return promtoolTest{Name: name, Input: series, Checks: []promtoolCheck{
			check(t, "evictions", "Evicted in the last hour", wantedSample{"{}", inHour}),
			check(t, "evictions", "Evictions by taint", point),
		}}
	}
	runPromtool(t,
		counted("the first increment", 3, 3, synced("a", always), evictions("a", "_x68 3x2")),
		counted("a later increment", 2, 2, synced("a", always), evictions("a", "5x67 7x2")),
		counted("half an hour ago", 3, 0, synced("a", always), evictions("a", "_x40 3x30")),
		counted("over an hour ago", 0, 0, synced("a", always), evictions("a", "_x5 3x65")),
		counted("a restart", 2, 2, synced("a", always), evictions("a", "5x67 2x2")),
		counted("expired and back at the same value", 1, 1, synced("a", always), evictions("a", "1x62 stale _x4 1x2")),
		counted("failed scrapes", 0, 0, synced("a", away), evictions("a", "5x59 stale _x7 5x2")),
		counted("an increment during failed scrapes", 1, 1, synced("a", away), evictions("a", "5x59 stale _x7 6x2")),
		counted("withdrawn while out of contact", 0, 0, synced("a", "1x58 0x8 1x2"), evictions("a", "5x59 stale _x7 5x2")),
		counted("replicas of different ages, scraped at different moments", 2, 2,
			synced("a", always), evictions("a", "5x67 7x2"), synced("b", always), evictions("b", "_x69 2x1")),
		counted("the older replica leaves", 0, 0,
			synced("a", "1x67 stale"), evictions("a", "9x67 stale"), synced("b", always), evictions("b", "2x70")),
		promtoolTest{
			Name:  "planned, and by an unknown taint",
			Input: []inputSeries{synced("a", always), input("taint_evictions_total", "a", `namespace="shop",planned="true"`, "_x68 3x2")},
			Checks: []promtoolCheck{
				check(t, "overview", "Evicted in the last hour", wantedSample{"{}", 0}),
				check(t, "evictions", "Evictions by taint", wantedSample{`{key="unknown taint"}`, 3}),
			},
		})
}

func TestReplicasThatDisagree(t *testing.T) {
	t.Parallel()
	// One pod, which each replica files under another label value.
	differing := func(metric, a, b string, want ...promtoolCheck) promtoolTest {
		return promtoolTest{Name: a, Checks: want, Input: []inputSeries{
			input(metric, "a", `namespace="shop",`+a, "_x68 1x2"),
			input(metric, "b", `namespace="shop",`+b, "_x68 1x2"),
		}}
	}
	one := wantedSample{"{}", 1}
	runPromtool(t,
		differing("taint_pending_pods", `verdict="blocked"`, `verdict="partly_blocked"`, check(t, "overview", "Blocked pods", one)),
		differing("taint_stranded_pods", `reason="no_eviction_taint"`, `reason="tolerates_forever"`, check(t, "overview", "Stranded pods", one)),
		differing("taint_evictions_total", `key="a",planned="false"`, `key="b",planned="false"`, check(t, "overview", "Evicted in the last hour", one)),
		differing("taint_evictions_total", `key="a",planned="true"`, `key="a",planned="false"`,
			check(t, "evictions", "Evictions by taint", wantedSample{`{key="a"}`, 1})))
}

func TestLostContact(t *testing.T) {
	t.Parallel()
	const missing, none, due = 0, -1, 0
	deadline := input("taint_node_next_eviction_timestamp_seconds", "a", `node="n"`, "4000x70")
	runPromtool(t, promtoolTest{
		Name: "a cluster's series vanish, with no target left to be down",
		Input: []inputSeries{
			input("taint_exporter_synced", "a", `cluster="eu"`, "1x70"),
			input("taint_exporter_source_info", "a", `cluster="eu",source="cluster"`, "1x70"),
			input("taint_exporter_synced", "a", `cluster="us"`, "1x10"),
		},
		Checks: []promtoolCheck{check(t, "overview", "Exporter", wantedSample{"{}", missing}), check(t, "overview", "Blocked pods")},
	}, promtoolTest{
		Name:   "a deadline passes",
		Input:  []inputSeries{synced("a", "1x70"), deadline},
		Checks: []promtoolCheck{check(t, "overview", "Next eviction", wantedSample{"{}", due})},
	}, promtoolTest{
		Name:   "a deadline passes in a frozen replica only",
		Input:  []inputSeries{synced("a", "1x69 0"), deadline, synced("b", "1x70")},
		Checks: []promtoolCheck{check(t, "overview", "Next eviction", wantedSample{"{}", none})},
	})
}

func TestTimelineKeepsTheNewestNodes(t *testing.T) {
	t.Parallel()
	var series []inputSeries
	var want []wantedSample
	for i := range 25 {
		node := fmt.Sprintf(`node="n%d",key="k"`, i)
		series = append(series, input("taint_node_taint_added_timestamp_seconds", "a", node+`,effect="NoSchedule"`, fmt.Sprintf("%dx70", i)))
		if i >= 5 {
			want = append(want, wantedSample{"{" + node + "}", 2})
		}
	}
	runPromtool(t, promtoolTest{Input: series, Checks: []promtoolCheck{check(t, "evictions", "Taint timeline", want...)}})
}
