package dashboards_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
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

// exporter is a replica's own series, given when it is synced, as 1, and when not, as 0.
func exporter(instance, labels, synced string) []inputSeries {
	state := regexp.MustCompile(`(^| )[01]`).ReplaceAllStringFunc(synced, strings.NewReplacer("0", "1", "1", "4").Replace)
	return []inputSeries{input("taint_exporter_synced", instance, labels, synced), input("taint_exporter_state", instance, labels, state)}
}

func check(t *testing.T, page, title string, want ...wantedSample) promtoolCheck {
	t.Helper()
	v := view{browser: browser{t: t}, dashboard: load(t, page),
		options: map[string][]string{"cluster": nil, "job": {"taint-exporter"}, "namespace": nil, "node": nil}}
	var queries []string
	for _, q := range v.panel(t, title).Targets {
		queries = append(queries, "("+v.interpolate(q.Expr)+")")
	}
	return promtoolCheck{strings.Join(queries, " or "), "70m", want}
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

// evictions are a replica's series for a cause whose latest eviction was in the given minute. Its count for the hour is as given.
func evictions(instance, cause string, minute int, hour string) []inputSeries {
	stamps := regexp.MustCompile(`(^| )\d+`).ReplaceAllString(hour, "${1}"+strconv.Itoa(60*minute))
	return []inputSeries{
		input("taint_evictions_last_hour", instance, `namespace="shop",`+cause, hour),
		input("taint_last_eviction_timestamp_seconds", instance, `namespace="shop",`+cause, stamps),
	}
}

func TestEvictedInTheLastHour(t *testing.T) {
	t.Parallel()
	const cause = `key="k",planned="false"`
	counted := func(name string, want float64, series ...[]inputSeries) promtoolTest {
		return promtoolTest{Name: name, Input: slices.Concat(append(series, exporter("a", "", "1x70"))...), Checks: []promtoolCheck{
			check(t, "evictions", "Evicted in 1 h", wantedSample{"{}", want}),
		}}
	}
	runPromtool(t,
		counted("just now", 3, evictions("a", cause, 68, "_x68 3x2")),
		counted("over an hour ago", 0, evictions("a", cause, 5, "_x5 3x59 stale")),
		counted("some of them over an hour ago", 2, evictions("a", cause, 40, "_x5 3x34 5x24 2x5")),
		counted("before a restart", 3, evictions("a", cause, 40, "_x40 3x10 stale")),
		counted("by a replica that has been replaced", 3, evictions("old", cause, 40, "_x40 3x10 stale")),
		counted("over an hour ago, by a replica that has been replaced", 0, evictions("old", cause, 5, "_x5 3x45 stale")),
		counted("replicas of different ages", 5, evictions("a", cause, 68, "_x40 3x27 5x2"), evictions("b", cause, 68, "_x69 2x1")),
		counted("replicas that blame different taints", 1,
			evictions("a", cause, 68, "_x68 1x2"),
			evictions("b", `planned="false"`, 68, "_x68 1x2")),
		counted("planned", 0, evictions("a", `key="k",planned="true"`, 68, "_x68 3x2")))
}

func TestGraphOfEvictions(t *testing.T) {
	t.Parallel()
	drawn := func(name, key string, want float64, series ...inputSeries) promtoolTest {
		return promtoolTest{Name: name, Input: append(series, exporter("a", "", "1x70")...), Checks: []promtoolCheck{
			check(t, "evictions", "Evictions by taint", wantedSample{fmt.Sprintf("{key=%q}", key), want}),
		}}
	}
	evicted := func(instance, cause, values string) inputSeries {
		return input("taint_evictions_last_5m", instance, `namespace="shop",`+cause, values)
	}
	runPromtool(t,
		drawn("long ago", "none", 0, evicted("a", `key="k"`, "_x40 3x4 stale")),
		drawn("a burst that ended within the step", "k", 3, evicted("a", `key="k"`, "_x64 3x4 stale")),
		drawn("by an unknown taint", "unknown taint", 3, evicted("a", `planned="true"`, "_x68 3x2")),
		drawn("replicas that disagree on planned", "k", 1,
			evicted("a", `key="k",planned="true"`, "_x68 1x2"), evicted("b", `key="k",planned="false"`, "_x68 1x2")))
}

func TestReplicasThatDisagree(t *testing.T) {
	t.Parallel()
	// One pod, which each replica files under other labels.
	differing := func(metric, a, b, page, title string) promtoolTest {
		return promtoolTest{
			Name:   a,
			Input:  []inputSeries{input(metric, "a", a, "_x68 1x2"), input(metric, "b", b, "_x68 1x2")},
			Checks: []promtoolCheck{check(t, page, title, wantedSample{"{}", 1})},
		}
	}
	runPromtool(t,
		differing("taint_findings", `kind="blocked",severity="warning"`, `kind="partly_blocked",severity="info"`,
			"overview", "Blocked pods"),
		differing("taint_subject_findings", `kind="losing_all_replicas",key="a"`, `kind="losing_all_replicas",key="b"`,
			"evictions", "Losing all pods"),
		differing("taint_stranded_pods", `reason="no_eviction_taint"`, `reason="tolerates_forever"`, "evictions", "Stranded pods"))
}

func TestLostContact(t *testing.T) {
	t.Parallel()
	const missing, demo, due = 0, 2, 0
	state := func(want float64) promtoolCheck { return check(t, "overview", "Exporter", wantedSample{"{}", want}) }
	unknown := check(t, "overview", "Blocked pods")
	europe := exporter("a", `cluster="eu"`, "1x70")
	runPromtool(t, promtoolTest{
		Name:   "a cluster's series vanish, with no target left to be down",
		Input:  slices.Concat(europe, exporter("a", `cluster="us"`, "1x10")),
		Checks: []promtoolCheck{state(missing), unknown},
	}, promtoolTest{
		Name:   "a cluster's exporter is too old to have findings",
		Input:  append(exporter("a", `cluster="us"`, "1x70")[:1], europe...),
		Checks: []promtoolCheck{state(missing), unknown},
	}, promtoolTest{
		Name:   "a demo passes for a replica",
		Input:  append(exporter("a", "", "1x70"), input("taint_exporter_state", "b", "", "2x70")),
		Checks: []promtoolCheck{state(demo)},
	}, promtoolTest{
		Name:   "a deadline passes",
		Input:  append(exporter("a", "", "1x70"), input("taint_finding_value", "a", `kind="counting_down",node="n"`, "4000x70")),
		Checks: []promtoolCheck{check(t, "overview", "Next eviction", wantedSample{"{}", due})},
	}, promtoolTest{
		Name: "a deadline passes in a frozen replica only",
		Input: append(slices.Concat(exporter("a", "", "1x69 0"), exporter("b", "", "1x70")),
			input("taint_node_next_eviction_timestamp_seconds", "a", `node="n"`, "4000x70"),
			input("taint_pod_eviction_timestamp_seconds", "a", `pod="p"`, "4000x70")),
		Checks: []promtoolCheck{check(t, "overview", "Next eviction", wantedSample{"{}", -1}), check(t, "evictions", "Countdowns")},
	})
}

func TestTimelineKeepsTheNewestNodes(t *testing.T) {
	t.Parallel()
	var series []inputSeries
	var want []wantedSample
	for i := range 25 {
		node := fmt.Sprintf(`node="n%d",key="k",effect="NoSchedule"`, i)
		series = append(series, input("taint_node_taint_added_timestamp_seconds", "a", node, fmt.Sprintf("%dx70", i)))
		if i >= 5 {
			want = append(want, wantedSample{"{" + node + "}", 2})
		}
	}
	runPromtool(t, promtoolTest{Input: series, Checks: []promtoolCheck{check(t, "evictions", "Taint timeline", want...)}})
}
