package alerting_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// Two replicas feed Prometheus and post as sidecars too, each path to an Alertmanager of its own.
func TestEvictionIsAnnouncedOnceByEachPath(t *testing.T) {
	t.Parallel()
	const name = "paths"
	namespace := settle(t, name)
	viaRules := harness.StartWebhook(t)
	viaSidecar := harness.StartWebhook(t)
	sidecar := []string{
		namespace, "--alertmanager.url=" + harness.StartAlertmanager(t, viaSidecar.Config()).URL,
		configFlag(t, "alertmanager: {labels: {cluster: overridden}}"), "--alertmanager.label=cluster=east",
	}
	replicas := []*harness.Exporter{plane(t).StartExporter(t, sidecar...), plane(t).StartExporter(t, sidecar...)}
	var targets []harness.Target
	for i, e := range replicas {
		targets = append(targets, harness.Target{Address: e.Address, Labels: map[string]string{
			"cluster": "east", "namespace": "monitoring", "pod": fmt.Sprint("exporter-", i), // as from a ServiceMonitor
		}})
	}
	prometheus := harness.StartPrometheus(t, harness.PrometheusOptions{
		Targets: targets, RuleFiles: []string{harness.Path("alerts", "rules.yaml")},
		Alertmanagers: []string{harness.StartAlertmanager(t, viaRules.Config()).Address},
	})
	harness.Eventually(t, func() error {
		return prometheus.Query(t, "taint_exporter_synced").Check(map[string]float64{"taint_exporter_synced": 2})
	})
	paths := map[string]*harness.Webhook{"rules": viaRules, "sidecar": viaSidecar}

	plane(t).Taint(t, name, repair)
	for path, webhook := range paths {
		alert := awaitNotification(t, webhook, imminent, "firing")
		want := map[string]string{"alertname": imminent, "severity": "warning", "cluster": "east", "node": name}
		if diff := cmp.Diff(want, alert.Labels); diff != "" {
			t.Errorf("labels from the %s (-want +got):\n%s", path, diff)
		}
		if description := alert.Annotations["description"]; !strings.HasSuffix(description, "Run: taint-exporter explain node "+name) {
			t.Errorf("the description from the %s is %q", path, description)
		}
	}
	for _, e := range replicas {
		// The first post was empty, so a second shows that this replica has sent the alert too.
		harness.Eventually(t, func() error {
			if e.Scrape(t).Sum("taint_exporter_notifications_total") < 2 {
				return errors.New("a sidecar has not posted the alert")
			}
			return nil
		})
	}
	if plane(t).Pod(t, name+"/web").DeletionTimestamp != nil {
		t.Fatal("the pod was deleted before the announcement")
	}

	plane(t).Taint(t, name, "repair-")
	for _, webhook := range paths {
		awaitNotification(t, webhook, imminent, "resolved")
	}
	harness.Consistently(t, 3*time.Second, func() error {
		for path, webhook := range paths {
			if n := webhook.Notifications(); len(n) != 2 {
				return fmt.Errorf("the %s notified %d times, want once firing and once resolved: %v", path, len(n), n)
			}
		}
		return nil
	})

	// A taint that is not tolerated at all can only be reported afterwards.
	plane(t).Taint(t, name, "sudden:NoExecute")
	for path, webhook := range paths {
		alert := awaitNotification(t, webhook, "TaintPodsEvicted", "firing")
		if alert.Labels["key"] != "sudden" || alert.Labels["namespace"] != name {
			t.Errorf("the %s reports the eviction as %v", path, alert.Labels)
		}
	}
	_, command, _ := strings.Cut(received(viaSidecar, "TaintPodsEvicted", "firing")[0].Annotations["description"], "Run: kubectl ")
	harness.Eventually(t, func() error {
		if events := plane(t).Kubectl(t, strings.Fields(command)...); !strings.Contains(events, "Marking for deletion Pod "+name+"/web") {
			return fmt.Errorf("the alert's command does not show the eviction:\n%s", events)
		}
		return nil
	})
}

// BenchmarkLatency measures the time from tainting a node until Alertmanager lists the alert.
func BenchmarkLatency(b *testing.B) {
	const name = "latency"
	alertmanager := harness.StartAlertmanager(b, quietConfig)
	plane(b).StartExporter(b, settle(b, name), "--alertmanager.url="+alertmanager.URL)
	defer plane(b).Delete(b, sample.Pod(name+"/web").Pod, sample.Node(name).Node)

	var total, worst time.Duration
	for i := 0; b.Loop(); i++ {
		// Spreads the changes over the sidecar's one-second cycle.
		time.Sleep(time.Duration(i*370%1000) * time.Millisecond)
		start := time.Now()
		plane(b).Taint(b, name, repair)
		for holds(b, alertmanager, imminent, true)() != nil {
			if time.Since(start) > harness.Patience {
				b.Fatal("the alert did not arrive")
			}
			time.Sleep(10 * time.Millisecond)
		}
		total += time.Since(start)
		worst = max(worst, time.Since(start))
		plane(b).Taint(b, name, "repair-")
		harness.Eventually(b, holds(b, alertmanager, imminent, false))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(total.Seconds()/float64(b.N), "mean-s")
	b.ReportMetric(worst.Seconds(), "worst-s")
}
