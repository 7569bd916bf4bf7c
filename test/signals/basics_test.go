package signals_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestBasics(t *testing.T) {
	t.Parallel()
	plane := harness.StartControlPlane(t, harness.Options{
		Controllers:    []string{harness.TaintEviction},
		Scheduler:      true,
		StreamingLists: true,
	})
	watching := plane.StartExporter(t)
	for _, basic := range sample.Basics() {
		t.Run(basic.Name, func(t *testing.T) {
			defer plane.Clear(t)
			plane.Apply(t, basic.Cluster)
			awaitScheduler(t, plane)
			// One exporter has learnt of the cluster from events, the other learns from a list.
			plane.StartExporter(t).Await(t, basic.Want)
			watching.Await(t, basic.Want)
		})
	}

	t.Run("NoExecute evicts now, later or never", func(t *testing.T) {
		plane.Apply(t, sample.Node("node-1"),
			sample.Pod("hour").TolerateFor("key1=value1", 3600).On("node-1"),
			sample.Pod("for-ever").Tolerate("key1=value1:NoExecute").On("node-1"),
			sample.Pod("intolerant").On("node-1"))
		before := time.Now()
		plane.Kubectl(t, "taint", "node", "node-1", "key1=value1:NoExecute")
		metrics := watching.Await(t, map[string]float64{
			`taint_evictions_total`: 1,
			`taint_evictions_total{namespace="default",key="key1",planned="false"}`: 1,
			`taint_changes_total{key="key1",change="added"}`:                        1,
		})
		countdowns := metrics.Select("taint_pod_eviction_remaining_seconds")
		remaining := countdowns.Sum(`{pod="hour",node="node-1",key="key1",basis="observed"}`)
		if len(countdowns) != 1 || remaining > 3601 || remaining < 3599-time.Since(before).Seconds() {
			t.Errorf("want one countdown, of an hour, got:\n%v", countdowns)
		}
		harness.Eventually(t, func() error { return beingDeleted(t, plane, "intolerant") })

		plane.Kubectl(t, "taint", "node", "node-1", "key1-")
		watching.Await(t, map[string]float64{
			`taint_pod_eviction_timestamp_seconds`:             0,
			`taint_changes_total{key="key1",change="removed"}`: 1,
			`taint_evictions_total`:                            1,
		})
	})
}

func beingDeleted(t *testing.T, plane *harness.ControlPlane, name string) error {
	if pod := plane.Pod(t, name); pod != nil && pod.DeletionTimestamp == nil {
		return fmt.Errorf("%s is not being deleted", name)
	}
	return nil
}

func TestPrometheusScrapesAllFourSignals(t *testing.T) {
	t.Parallel()
	plane := sharedPlane(t)
	plane.Apply(t, sample.Node("scraped"),
		sample.Pod("scraped/leaving").TolerateFor("repair", 600).On("scraped"),
		sample.Pod("scraped/waiting").Pin("scraped"))
	exporter := plane.StartExporter(t, "--namespace=scraped")
	prometheus := harness.StartPrometheus(t, harness.PrometheusOptions{Targets: []harness.Target{{Address: exporter.Address}}})

	plane.Kubectl(t, "taint", "node", "scraped", "repair=disk:NoExecute")
	for _, query := range []string{
		`taint_node_taints{node="scraped",effect="NoExecute"} == 1`,
		`taint_tolerating_pods{key="repair",value="disk",match="explicit"} == 1`,
		`taint_blocked_pods{namespace="scraped",key="repair",verdict="blocked"} == 1`,
		`taint_pod_eviction_timestamp_seconds{pod="leaving"} - time() > 300 < 602`,
		`delta(taint_pod_eviction_remaining_seconds{pod="leaving"}[1m]) < 0`,
	} {
		harness.Eventually(t, func() error {
			if result := prometheus.Query(t, query); len(result) != 1 {
				return fmt.Errorf("%s gives %d series, want 1", query, len(result))
			}
			return nil
		})
	}
}
