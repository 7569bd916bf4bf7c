// Package alerting_test follows alerts from a real control plane to a real Alertmanager's receiver.
package alerting_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// Tests share this control plane. Each keeps to a node and a namespace of one name.
var plane = harness.Shared(func(t testing.TB) *harness.ControlPlane {
	return harness.StartControlPlane(t, harness.Options{Controllers: []string{harness.TaintEviction}})
})

const (
	imminent = "TaintEvictionImminent"
	// repair is tolerated by the pod that settle makes, for less than the alert's four minutes.
	repair = "repair:NoExecute"
)

// settle makes a node and a namespace with one pod, and returns the flag that keeps an exporter to them.
func settle(t testing.TB, name string) string {
	t.Helper()
	plane(t).Apply(t, sample.Node(name), sample.Pod(name+"/web").TolerateFor("repair", 230).On(name))
	return "--namespace=" + name
}

// received returns each time that the named alert reached the webhook with the status.
func received(w *harness.Webhook, name, status string) (alerts []harness.Alert) {
	for _, n := range w.Notifications() {
		for _, a := range n.Alerts {
			if a.Labels["alertname"] == name && a.Status == status {
				alerts = append(alerts, a)
			}
		}
	}
	return alerts
}

func awaitNotification(t testing.TB, w *harness.Webhook, name, status string) harness.Alert {
	t.Helper()
	harness.Eventually(t, func() error {
		if len(received(w, name, status)) == 0 {
			return fmt.Errorf("no %s %s among %v", status, name, w.Notifications())
		}
		return nil
	})
	return received(w, name, status)[0]
}

// holds returns a check on whether the Alertmanager has the named alert firing.
func holds(t testing.TB, a *harness.Alertmanager, name string, want bool) func() error {
	return func() error {
		t.Helper()
		alerts := a.Alerts(t)
		if slices.ContainsFunc(alerts, func(a harness.Alert) bool { return a.Labels["alertname"] == name }) != want {
			return fmt.Errorf("want %s firing: %t, but Alertmanager has %v", name, want, alerts)
		}
		return nil
	}
}

// quietConfig is for an Alertmanager that is only asked what it holds.
const quietConfig = "{route: {receiver: none}, receivers: [{name: none}]}"

func configFlag(t testing.TB, text string) string {
	t.Helper()
	return "--config.file=" + harness.WriteFile(t, "config.yaml", text)
}
