package deploy

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

const (
	reloadSuccessful = "taint_exporter_config_last_reload_successful"
	reloadTime       = "taint_exporter_config_last_reload_success_timestamp_seconds"
)

func TestANewConfigurationReachesTheRunningPods(t *testing.T) {
	t.Parallel()
	const namespace = "reload"
	plane := sharedPlane(t)
	const quiet = "{route: {receiver: none}, receivers: [{name: none}]}"
	first := harness.StartAlertmanager(t, quiet)
	second := harness.StartAlertmanager(t, quiet)
	values := func(class string, targets ...*harness.Alertmanager) string {
		const format = "namespaces: [tenants]\nconfig:\n  taints: [{key: reserved, class: %s}]\n  alertmanager:\n    targets:\n"
		text := fmt.Sprintf(format, class)
		for _, target := range targets {
			text += "      - url: " + target.URL + "\n"
		}
		return text
	}
	pod := installedPod(t, namespace, values("dedicated", first))
	generation := func() int64 {
		return fetch(t, &appsv1.Deployment{ObjectMeta: named(namespace, release(namespace))}).Generation
	}
	installed := generation()
	volumes := t.TempDir()
	exporter := startWithVolumes(t, pod, plane.URL, volumes)

	// A timer whose start only this process has seen, and an outage.
	longAgo := time.Now().Add(-time.Hour)
	plane.Apply(t, sample.Node("reserved").Taint("reserved:NoSchedule"), sample.Pod("tenants/web").TolerateFor("bye", 3600).On("reserved"),
		sample.Node("silent").Unreachable(longAgo),
		sample.Pod("tenants/db-0").OwnedBy("StatefulSet", "db").Tolerate(corev1.TaintNodeUnreachable).Ready().On("silent"))
	exporter.Await(t, map[string]float64{`taint_nodes{key="reserved",class="dedicated"}`: 1, reloadSuccessful: 1})
	plane.Taint(t, "reserved", "bye:NoExecute")
	var before string
	harness.Eventually(t, func() (err error) {
		before, err = timerAndOutage(t, exporter)
		return err
	})
	paged := awaitAlert(t, first, "TaintWorkloadDown")
	started := exporter.Scrape(t).Sum(reloadTime)
	survives := func() {
		t.Helper()
		if after, err := timerAndOutage(t, exporter); after != before {
			t.Errorf("before there was %q, and now %q: %v", before, after, err)
		}
	}

	install(t, namespace, values("cordon", first, second))
	if generation() != installed {
		t.Error("a new configuration replaces the pods")
	}
	syncVolumes(t, pod, volumes)
	reloaded := exporter.Await(t, map[string]float64{`taint_nodes{key="reserved",class="cordon"}`: 1}).Sum(reloadTime)
	if reloaded <= started {
		t.Errorf("the last reload was at %v, and the start at %v", reloaded, started)
	}
	survives()
	if got := awaitAlert(t, second, "TaintWorkloadDown"); !got.StartsAt.Equal(paged.StartsAt) {
		t.Errorf("the page started at %v, and the added Alertmanager is told %v", paged.StartsAt, got.StartsAt)
	}

	badConfig := `{"data": {"config.yaml": "taints: [{key: reserved, class: nonsense}]"}}`
	plane.Kubectl(t, "patch", "configmap", release(namespace), "--namespace", namespace, "--patch", badConfig)
	syncVolumes(t, pod, volumes)
	exporter.Await(t, map[string]float64{reloadSuccessful: 0, reloadTime: reloaded, `taint_nodes{key="reserved",class="cordon"}`: 1})
	if log := exporter.Log(); !strings.Contains(log, "Cannot reload") || !strings.Contains(log, "nonsense") {
		t.Errorf("the log does not name the mistake:\n%s", log)
	}
	survives()

	must(t, os.WriteFile(filepath.Join(volumes, "config", "config.yaml"), []byte("taints: []"), 0o600))
	exporter.Signal(t, syscall.SIGHUP)
	mended := exporter.Await(t, map[string]float64{reloadSuccessful: 1, `taint_nodes{key="reserved",class="custom"}`: 1}).Sum(reloadTime)
	survives()

	// With the file as it is, only the signal can be the cause.
	exporter.Signal(t, syscall.SIGHUP)
	harness.Eventually(t, func() error {
		if got := exporter.Scrape(t).Sum(reloadTime); got <= mended {
			return fmt.Errorf("the last reload is still that at %v", got)
		}
		return nil
	})
}

// timerAndOutage describes the one countdown and the one workload that is down.
func timerAndOutage(t *testing.T, exporter *harness.Exporter) (string, error) {
	t.Helper()
	_, body := exporter.Get(t, "/api/v1/report")
	var summary api.Summary
	must(t, json.Unmarshal([]byte(body), &summary))
	down := slices.IndexFunc(summary.FindingList, func(f api.Finding) bool { return f.Kind == report.WorkloadDown })
	if down < 0 || len(summary.Countdowns) != 1 || summary.Countdowns[0].Basis != "observed" {
		return "", fmt.Errorf("want an observed countdown and an outage, got %+v and %+v", summary.Countdowns, summary.FindingList)
	}
	// The API rounds a deadline by the time of its answer.
	deadline := exporter.Scrape(t).Sum("taint_pod_eviction_timestamp_seconds")
	return fmt.Sprintf("evicted at %f, down since %v", deadline, summary.FindingList[down].At), nil
}

func awaitAlert(t *testing.T, alertmanager *harness.Alertmanager, name string) (found harness.Alert) {
	t.Helper()
	harness.Eventually(t, func() error {
		alerts := alertmanager.Alerts(t)
		i := slices.IndexFunc(alerts, func(a harness.Alert) bool { return a.Labels["alertname"] == name })
		if i < 0 {
			return fmt.Errorf("no %s among %v", name, alerts)
		}
		found = alerts[i]
		return nil
	})
	return found
}
