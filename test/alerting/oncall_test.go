package alerting_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// onCall receives an exporter's alerts by both paths, each through an Alertmanager of its own.
type onCall struct {
	t        *testing.T
	exporter *harness.Exporter
	webhooks map[string]*harness.Webhook
	// read is how many notifications of each path have been accounted for.
	read   int
	latest map[string][]harness.Notification
}

func startOnCall(t *testing.T, cluster *harness.ControlPlane, configuration string, flags ...string) *onCall {
	o := &onCall{
		t: t, latest: map[string][]harness.Notification{},
		webhooks: map[string]*harness.Webhook{"rules": harness.StartWebhook(t), "sidecar": harness.StartWebhook(t)},
	}
	config := configFlag(t, configuration)
	o.exporter = cluster.StartExporter(t, append(flags, config, "--alertmanager.label=cluster=east",
		"--alertmanager.url="+harness.StartAlertmanager(t, exampleRouting(t, o.webhooks["sidecar"])).URL)...)
	prometheus := harness.StartPrometheus(t, harness.PrometheusOptions{
		// A target's own zone and pool must not pass for a node's, even one that has none.
		Targets: []harness.Target{{
			Address: o.exporter.Address,
			Labels:  map[string]string{"namespace": "monitoring", "zone": "b", "pool": "system"},
		}},
		ExternalLabels: map[string]string{"cluster": "east"},
		RuleFiles:      []string{harness.WriteFile(t, "rules.yaml", harness.MustRun(t, harness.Binary(t), "rules", config))},
		Alertmanagers:  []string{harness.StartAlertmanager(t, exampleRouting(t, o.webhooks["rules"])).Address},
	})
	harness.Eventually(t, func() error {
		return prometheus.Query(t, "taint_exporter_synced").Check(map[string]float64{"taint_exporter_synced": 1})
	})
	return o
}

// exampleRouting is the example with every receiver sending to the webhook, and with waits of seconds.
func exampleRouting(t *testing.T, webhook *harness.Webhook) string {
	example, err := os.ReadFile(harness.Path("alerts", "alertmanager.example.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	text := regexp.MustCompile(`group_wait: \w+`).ReplaceAllString(string(example), "group_wait: 8s")
	text = regexp.MustCompile(`group_interval: \w+`).ReplaceAllString(text, "group_interval: 3s")
	return regexp.MustCompile(`- name: (.+)`).ReplaceAllString(text, fmt.Sprintf("- {name: $1, webhook_configs: [{url: %q}]}", webhook.URL))
}

// expect waits for each path's next notifications. Those of one call are to different receivers,
// so they may come in any order. Both paths must give the same labels.
func (o *onCall) expect(want ...string) {
	o.t.Helper()
	for path, webhook := range o.webhooks {
		harness.Eventually(o.t, func() error {
			if all := webhook.Notifications(); len(all) < o.read+len(want) {
				return fmt.Errorf("from the %s, want %q next; all so far:\n%s", path, want, strings.Join(briefs(all), "\n"))
			}
			return nil
		})
		o.latest[path] = webhook.Notifications()[o.read : o.read+len(want)]
		slices.SortFunc(o.latest[path], func(a, b harness.Notification) int { return strings.Compare(a.Receiver, b.Receiver) })
		if diff := cmp.Diff(want, briefs(o.latest[path])); diff != "" {
			o.t.Fatalf("from the %s, after %d notifications (-want +got):\n%s", path, o.read, diff)
		}
	}
	o.read += len(want)
	for i, n := range o.latest["sidecar"] {
		for j, alert := range n.Alerts {
			o.t.Logf("%s %s: %s", n.Receiver, alert.Status, alert.Annotations["description"])
			if diff := cmp.Diff(alert.Labels, o.latest["rules"][i].Alerts[j].Labels); diff != "" {
				o.t.Errorf("%s (-sidecar +rules):\n%s", want[i], diff)
			}
		}
	}
}

func (o *onCall) expectNothing() {
	o.t.Helper()
	harness.Consistently(o.t, 5*time.Second, func() error {
		for path, webhook := range o.webhooks {
			if more := webhook.Notifications()[o.read:]; len(more) > 0 {
				return fmt.Errorf("from the %s: %q", path, briefs(more))
			}
		}
		return nil
	})
}

// briefs gives each notification's receiver, group apart from the cluster, and alerts. Resolved ones are in brackets.
func briefs(notifications []harness.Notification) (lines []string) {
	for _, n := range notifications {
		var group, alerts []string
		for name, value := range n.GroupLabels {
			if pair := name + "=" + value; pair != "cluster=east" {
				group = append(group, pair)
			}
		}
		for _, a := range n.Alerts {
			labels := fmt.Sprintln(a.Labels["alertname"], a.Labels["node"], a.Labels["namespace"], a.Labels["workload"])
			about := strings.Join(strings.Fields(labels), " ")
			if a.Status == "resolved" {
				about = "(" + about + ")"
			}
			alerts = append(alerts, about)
		}
		slices.Sort(group)
		lines = append(lines, fmt.Sprintf("%s {%s} %s: %s", n.Receiver, strings.Join(group, ", "), n.Status, strings.Join(alerts, ", ")))
	}
	return lines
}
