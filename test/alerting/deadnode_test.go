package alerting_test

import (
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestNodeLifecycleControllerDeclaresANodeDead(t *testing.T) {
	t.Parallel()
	const unreachable = corev1.TaintNodeUnreachable
	cluster := harness.StartControlPlane(t, harness.Options{
		Controllers:            []string{harness.NodeLifecycle, harness.TaintEviction},
		ControllerManagerFlags: []string{"--node-monitor-period=1s", "--node-monitor-grace-period=15s"},
	})
	alertmanager := harness.StartAlertmanager(t, quietConfig)
	config := configFlag(t, "alerts: {TaintPodsStranded: {threshold: 5s}}")
	exporter := cluster.StartExporter(t, "--alertmanager.url="+alertmanager.URL, config)
	deletions := cluster.WatchDeletions(t)

	// With no healthy node left the controller would hold its NoExecute taints back.
	alive := startKubelet(t, cluster, sample.Node("alive"))
	dying := startKubelet(t, cluster, sample.Node("dying"))
	cluster.Apply(t,
		sample.Pod("db-0").OwnedBy("StatefulSet", "db").TolerateFor(unreachable, 15).On("dying"),
		sample.Pod("web").On("dying"), // the API server gives it 300 s
		sample.Pod("gateway").Tolerate("").On("dying"),
		sample.Pod("bystander").On("alive"))
	await := func(check func() error) {
		t.Helper()
		harness.Eventually(t, func() error {
			alive.renew()
			return check()
		})
	}
	var metrics harness.Metrics
	awaitMetrics := func(want map[string]float64) {
		t.Helper()
		await(func() error {
			metrics = exporter.Scrape(t)
			return metrics.Check(want)
		})
	}

	awaitMetrics(map[string]float64{
		`taint_node_taints{node="dying",effect="NoExecute"}`:           1,
		`taint_stranded_pods{node="dying",reason="tolerates_forever"}`: 1,
	})
	deadline := func(pod string) float64 {
		return metrics.Sum(`taint_pod_eviction_timestamp_seconds{pod="` + pod + `",basis="observed",key="` + unreachable + `"}`)
	}
	predicted := deadline("db-0")
	if gap := deadline("web") - predicted; gap < 284.5 || gap > 285.5 || len(metrics.Select("taint_pod_eviction_timestamp_seconds")) != 2 {
		t.Errorf("want countdowns of 15 s and 300 s, and no other:\n%s", metrics.Select("taint_pod_eviction_timestamp_seconds"))
	}
	await(holds(t, alertmanager, imminent, true))

	awaitMetrics(map[string]float64{
		`taint_stranded_pods{node="dying",reason="stuck_terminating"}`: 1,
		`taint_stranded_pods`: 2,
		`taint_evictions_total{key="` + unreachable + `",planned="false"}`: 1,
		`taint_pod_eviction_timestamp_seconds{pod="db-0"}`:                 0,
	})
	await(func() error {
		if _, ok := deletions.At("db-0"); !ok {
			return errors.New("the watch has not shown the deletion")
		}
		return nil
	})
	deleted, _ := deletions.At("db-0")
	off := deleted.Sub(time.UnixMilli(int64(predicted * 1000)))
	t.Logf("the deletion came %s after the predicted deadline", off)
	if off.Abs() > 5*time.Second {
		t.Error("that is too far off")
	}
	await(holds(t, alertmanager, "TaintPodsEvicted", true))
	await(holds(t, alertmanager, "TaintPodsStranded", true))

	dying.reportReady()
	await(func() error {
		dying.renew()
		return holds(t, alertmanager, "TaintPodsStranded", false)()
	})
	awaitMetrics(map[string]float64{"taint_stranded_pods": 0, "taint_pod_eviction_timestamp_seconds": 0})
}
