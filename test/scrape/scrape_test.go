// Package scrape checks whole scrapes of clusters that exist only in memory.
package scrape

import (
	"bytes"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/demo"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/golden"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

const uncapped = 1 << 30

type fataler interface{ Fatal(...any) }

// text scrapes a view. It first has client_golang check what a registry would: no duplicate series, valid labels.
func text(t fataler, view state.View, maxPodSeries int) string {
	c := collector.New(func() state.View { return view }, maxPodSeries)
	if _, err := (prometheus.Gatherers{c}).Gather(); err != nil {
		t.Fatal(err)
	}
	families, _ := c.Gather()
	var out bytes.Buffer
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&out, family); err != nil {
			t.Fatal(err)
		}
	}
	var direct bytes.Buffer
	if err := c.WriteText(&direct); err != nil || direct.String() != out.String() {
		t.Fatal("the text written directly differs from expfmt's:", err, cmp.Diff(out.String(), direct.String()))
	}
	return out.String()
}

func metrics(t fataler, view state.View, maxPodSeries int) harness.Metrics {
	parsed, err := harness.ParseMetrics(text(t, view, maxPodSeries))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func listed(options state.Options, parts ...sample.Part) state.View {
	c := sample.Of(parts...)
	known := state.New(options)
	kinds.Load(known, c.All(), now)
	return state.View{State: known, Now: now, Source: state.SourceCluster, Synced: true}
}

func expect(t *testing.T, view state.View, want map[string]float64) {
	t.Helper()
	if err := metrics(t, view, uncapped).Check(want); err != nil {
		t.Error(err)
	}
}

func TestGeneratedScrape(t *testing.T) {
	scrape := text(t, demo.New(state.Options{}).View(now), uncapped)
	golden.Check(t, "testdata/demo.prom", []byte(scrape))

	// Others register the exporter's own. The rest need a configuration or a live cluster, which the tests of the alerts have.
	notInDemo := regexp.MustCompile(`^taint_(exporter_(notifications_.*|events_.*|config_.*|build_info)|namespace_info|finding_unknown)$`)
	for _, m := range collector.Catalogue() {
		if !strings.Contains(scrape, "# HELP "+m.Name+" ") && !notInDemo.MatchString(m.Name) {
			t.Errorf("the demo has no %s", m.Name)
		}
	}
	check := exec.Command(harness.Tool(t, "promtool"), "check", "metrics")
	check.Stdin = strings.NewReader(scrape)
	if out, err := check.CombinedOutput(); err != nil {
		t.Errorf("promtool: %v\n%s", err, out)
	}
}

func TestBasics(t *testing.T) {
	for _, c := range sample.Basics() {
		t.Run(c.Name, func(t *testing.T) { expect(t, listed(state.Options{}, c.Cluster), c.Want) })
	}
}

func TestNoExecuteUnderThreePods(t *testing.T) {
	pod := func(name string) sample.PodBuilder { return sample.Pod(name).On("n") }
	view := listed(state.Options{},
		sample.Node("n"),
		pod("hour").TolerateFor("key1=value1", 3600),
		pod("ever").Tolerate("key1=value1"),
		pod("none"),
	)
	state.Nodes.Set(view.State, record.NewNode(sample.Node("n").Taint("key1=value1:NoExecute").Node), state.Live(now))
	state.Pods.Set(view.State, record.NewPod(pod("none").Evicted(now).Pod), state.Live(now))
	expect(t, view, map[string]float64{
		`taint_pod_eviction_remaining_seconds{pod="hour",basis="observed",key="key1"}`: 3600,
		`taint_pod_eviction_remaining_seconds{}`:                                       3600,
		`taint_pod_eviction_timestamp_seconds{}`:                                       float64(now.Unix() + 3600),
		`taint_evictions_total{key="key1",planned="false"}`:                            1,
	})
	view.Now = now.Add(2 * time.Hour)
	expect(t, view, map[string]float64{
		`taint_pod_eviction_remaining_seconds{}`: 0,
		`taint_pod_eviction_timestamp_seconds{}`: float64(now.Unix() + 3600),
	})
	state.Nodes.Set(view.State, record.NewNode(sample.Node("n").Node), state.Live(view.Now))
	expect(t, view, map[string]float64{`taint_pod_eviction_timestamp_seconds{}`: 0})
}

func TestClusterTextStaysALabelValue(t *testing.T) {
	const owner = "a\\\"} 1\nforged é"
	got := metrics(t, listed(state.Options{}, sample.Node("n").Taint("a:NoSchedule"), sample.Pod("p").OwnedBy("Job", owner)), uncapped)
	if series := got.Select("taint_pod_blocked_since_timestamp_seconds"); len(series) != 1 || series[0].Labels["workload"] != owner {
		t.Errorf("got %v", series)
	}
}

func TestWithoutAStateThereAreNoClusterSeries(t *testing.T) {
	got := metrics(t, state.View{Now: now, Source: state.SourceCluster}, uncapped)
	for _, series := range got {
		if !strings.HasPrefix(series.Name, "taint_exporter_") {
			t.Errorf("served %s", series.ID())
		}
	}
	if synced := got.Select("taint_exporter_synced"); len(synced) != 1 || synced[0].Value != 0 {
		t.Errorf("synced is %v", synced)
	}
}

func TestOldDaemonSetsAreWithdrawn(t *testing.T) {
	view := listed(state.Options{}, sample.Node("n").Taint("a:NoSchedule"), sample.DaemonSet(sample.Pod("agent")))
	expect(t, view, map[string]float64{`taint_daemonset_excluded_nodes{}`: 1})
	view.Resources = map[string]state.Availability{"daemonsets": state.Unreadable}
	expect(t, view, map[string]float64{`taint_daemonset_excluded_nodes{}`: 0})
}

func TestTheCapKeepsTheMostUrgentAndNoCountChanges(t *testing.T) {
	view := listed(state.Options{}, sample.Incidents(now))
	all := metrics(t, view, uncapped)
	capped := metrics(t, view, 1)
	if err := capped.Check(map[string]float64{
		`taint_pod_eviction_remaining_seconds{pod="checkout-1"}`:                            230,
		`taint_pod_eviction_remaining_seconds{}`:                                            230,
		`taint_exporter_series_dropped{family="taint_pod_eviction_remaining_seconds"}`:      3,
		`taint_exporter_series_dropped{family="taint_pod_blocked_since_timestamp_seconds"}`: 8,
		`taint_pod_blocked_since_timestamp_seconds{pod="training-1"}`:                       float64(now.Unix() - 42*60),
	}); err != nil {
		t.Error(err)
	}
	for _, m := range collector.Catalogue() {
		perPod := strings.HasPrefix(m.Name, "taint_pod_") || m.Name == "taint_exporter_series_dropped"
		if !perPod && all.Select(m.Name).String() != capped.Select(m.Name).String() {
			t.Errorf("the cap changed %s", m.Name)
		}
	}
}

func TestRedactedSeriesMergeAndCountEachPodOnce(t *testing.T) {
	view := listed(state.Options{RedactValues: true},
		sample.Node("a").Taint("team=secret-a:NoSchedule"), sample.Node("b").Taint("team=secret-b:NoSchedule"),
		sample.Pod("both").Tolerate("team=secret-a", "team=secret-b", "").On("a"), sample.Pod("all").Tolerate("").On("a"),
		sample.Pod("other").Tolerate("team=secret-b").On("a"), sample.Pod("waiting"), sample.DaemonSet(sample.Pod("agent")))
	expect(t, view, map[string]float64{
		`taint_nodes{key="team",value=""}`:            2,
		`taint_tolerating_pods{match="explicit"}`:     2,
		`taint_tolerating_pods{match="wildcard"}`:     1,
		`taint_namespace_tolerating_pods{}`:           3,
		`taint_node_pods{node="a",tolerated="false"}`: 1,
		`taint_blocked_pods{}`:                        1,
		`taint_daemonset_excluded_nodes{}`:            2,
	})
	if scrape := text(t, view, uncapped); strings.Contains(scrape, "secret") {
		t.Errorf("a value is in the scrape:\n%s", scrape)
	}
}

func TestNamespaceFiltersChooseWhatIsReportedAndNotWhatTakesRoom(t *testing.T) {
	for _, options := range []state.Options{{Namespaces: []string{"shown"}}, {ExcludeNamespaces: []string{"hidden"}}} {
		view := listed(options, sample.Node("open"), sample.Node("dead").Unreachable(now),
			sample.Pod("hidden/large").Request("cpu", "8").On("open"), sample.Pod("hidden/waiting"),
			sample.Pod("hidden/leaving").Admitted().On("dead"), sample.Pod("hidden/staying").Tolerate("").On("dead"),
			sample.DaemonSet(sample.Pod("hidden/agent")), sample.Pod("shown/waiting").Request("cpu", "1"))
		expect(t, view, map[string]float64{
			`taint_pending_pods{verdict="partly_blocked"}`: 1, `taint_pending_pods{}`: 1,
			`taint_node_pods{}`: 0, `taint_tolerating_pods{}`: 0, `taint_node_next_eviction_timestamp_seconds{}`: 0,
		})
		state.Pods.Delete(view.State, record.NewPod(sample.Pod("hidden/leaving").On("dead").Evicted(now).Pod), state.Live(now))
		view.Now = now.Add(time.Minute)
		if strings.Contains(text(t, view, uncapped), "hidden") {
			t.Errorf("%+v lets a namespace through", options)
		}
	}
}

func TestTheDemoTicksAndStartsOver(t *testing.T) {
	const (
		remaining = `taint_pod_eviction_remaining_seconds{pod="checkout-1"}`
		evicted   = `taint_evictions_total{key="node.kubernetes.io/unreachable"}`
	)
	playing := demo.New(state.Options{})
	expect(t, playing.View(now), map[string]float64{remaining: 230, `taint_exporter_source_info{source="demo"}`: 1})
	expect(t, playing.View(now.Add(30*time.Second)), map[string]float64{remaining: 200, evicted: 0})
	expect(t, playing.View(now.Add(240*time.Second)), map[string]float64{remaining: 0, evicted: 2})
	expect(t, playing.View(now.Add(300*time.Second)), map[string]float64{remaining: 230, evicted: 0})
}
