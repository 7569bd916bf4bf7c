package dashboards_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// TestLiveCluster follows a real cluster from health, through an eviction, to the loss of its exporter.
func TestLiveCluster(t *testing.T) {
	t.Parallel()
	plane := harness.StartControlPlane(t, harness.Options{Controllers: []string{harness.TaintEviction}})
	plane.Apply(t,
		sample.Node("node-1"), sample.Node("node-2"),
		sample.Pod("shop/patient").TolerateFor("repair", 3600).On("node-1"),
		sample.Pod("shop/web-1").On("node-2"), sample.Pod("shop/web-2").On("node-2"))
	first := plane.StartExporter(t)
	second := plane.StartExporter(t)
	b := scrape(t, replicas("", first.Address, second.Address))

	t.Log("A healthy cluster shows zeros.")
	b.await(nil, everyPanel(t, map[string]string{"stat": "0 (green)", "table": "Nothing to list", "timeseries": "none: 0"}, screen{
		"overview/Next eviction":               "None (green)",
		"overview/Evicted in 1 h":              "None seen (blue)",
		"evictions/Evicted in 1 h":             "None seen (blue)",
		"evictions/Next eviction":              "None (green)",
		"overview/Open capacity":               lines("cpu: 100%", "memory: 100%", "pods: 100%"),
		"overview/CPU cores by class":          "open: 16",
		"overview/Memory by class":             "open: 64 GiB",
		"overview/General nodes closed":        "closed: 0%",
		"overview/Replicas":                    replicaList("Synced (green)", "Synced (green)"),
		"overview/Silence from the API server": lines("nodes: recent", "pods: recent"),
	}.withState("Synced (green)")))

	t.Log("One replica is enough.")
	second.Kill()
	b.await(nil, screen{
		"overview/Blocked pods": "0 (green)",
		"overview/Replicas": lines(
			"State | Instance | Job | Version",
			"Down (red) | replica-2 | taint-exporter | -",
			"Synced (green) | replica-1 | taint-exporter | any"),
	}.withState("Synced (green)"))

	t.Log("A countdown that one replica observed and the other estimates is listed once.")
	tainted := during(func() {
		plane.Taint(t, "node-1", "repair:NoExecute")
		first.Await(t, map[string]float64{`taint_nodes{key="repair"}`: 1})
	})
	second.Start(t)
	harness.Eventually(t, func() error {
		b = b.refreshed()
		bases := b.instant(`count by (basis) (taint_pod_eviction_timestamp_seconds)`)
		sources := b.instant(`count by (source) (taint_node_taint_added_timestamp_seconds)`)
		if len(bases) != 2 || len(sources) != 2 {
			return fmt.Errorf("the replicas do not differ: %v, %v", bases, sources)
		}
		return nil
	})
	v := b.open("evictions", nil)
	rows := v.table(v.panel(t, "Countdowns")).rows
	if len(rows) != 1 || !tainted.includes(b.now.Add(seconds(rows[0].numbers["Time left"])-time.Hour)) {
		t.Errorf("at %s the countdowns are %v, after a taint in %v", b.now, rows, tainted)
	}
	rows = v.table(v.panel(t, "Taints on nodes, and the pods there that tolerate them")).rows
	if len(rows) != 1 || !tainted.includes(b.now.Add(-seconds(rows[0].numbers["Age"]))) {
		t.Errorf("at %s the taints are %v, after a taint in %v", b.now, rows, tainted)
	}

	t.Log("The first evictions ever, seen by both replicas, are counted once.")
	evicted := during(func() {
		plane.Taint(t, "node-2", "drain:NoExecute")
		for _, exporter := range []*harness.Exporter{first, second} {
			exporter.Await(t, map[string]float64{`taint_evictions_total{key="drain"}`: 2})
		}
	})
	plane.Taint(t, "node-2", "drain-")
	b.await(nil, screen{
		"evictions/Evictions by taint": "drain: 2",
		"evictions/Taint changes":      lines("drain added: 1", "drain removed: 1", "repair added: 1"),
		"evictions/Taint timeline":     "node-1 repair:NoExecute: NoExecute (red)",
		"overview/Evicted in 1 h":      "2 (orange)",
		"evictions/Evicted in 1 h":     "2 (orange)",
	})
	v = b.refreshed().open("evictions", nil)
	latest := v.table(v.panel(t, "Latest evictions"))
	if !slices.Equal(latest.columns, []string{"When", "Namespace", "Key", "Planned"}) || len(latest.rows) != 1 ||
		!evicted.includes(time.UnixMilli(int64(latest.rows[0].numbers["When"]))) {
		t.Errorf("the latest evictions are %v", latest.rows)
	}

	t.Log("Without an exporter nothing looks healthy.")
	first.Kill()
	second.Kill()
	gone := unknown(t, "Missing (red)", lines(
		"State | Instance | Job", "Down (red) | replica-1 | taint-exporter", "Down (red) | replica-2 | taint-exporter"))
	// What happened before remains true.
	for _, history := range []string{
		"overview/Evicted in 1 h", "evictions/Evicted in 1 h",
		"evictions/Evictions by taint", "evictions/Taint changes", "evictions/Latest evictions",
	} {
		delete(gone, history)
	}
	b.await(nil, gone)
}

// interval is when something happened, by the test's own clock.
type interval struct{ from, to time.Time }

// during times an action, up to when it returns having seen its result.
func during(action func()) interval {
	from := time.Now()
	action()
	return interval{from, time.Now()}
}

// includes allows only for Kubernetes' times being in whole seconds. A slow machine widens the interval itself.
func (i interval) includes(t time.Time) bool {
	return !t.Before(i.from.Add(-time.Second)) && !t.After(i.to)
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
