package deploy

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

var examplePrometheus = harness.Path("deploy", "examples", "prometheus.yml")

func TestPrometheusExampleIsValid(t *testing.T) {
	t.Parallel()
	out := harness.MustRun(t, harness.Tool(t, "promtool"), "check", "config", examplePrometheus)
	if !strings.Contains(out, "1 rule files found") {
		t.Errorf("the example loads no rules:\n%s", out)
	}
}

// startExamplePrometheus runs the example with the exporter's address in place of the lookup that
// cluster DNS would answer.
func startExamplePrometheus(t *testing.T, exporter *harness.Exporter) *harness.Prometheus {
	t.Helper()
	service := theOnly[corev1.Service](t, read(t, harness.Path("deploy", "manifest.yaml")), "Service")
	if service.Spec.ClusterIP != corev1.ClusterIPNone || !service.Spec.PublishNotReadyAddresses {
		t.Error("DNS would not list every replica, ready or not")
	}
	example, lookup, _ := strings.Cut(read(t, examplePrometheus), "dns_sd_configs:")
	want := fmt.Sprintf("- names: [%s.%s.svc.cluster.local] type: A port: %d", service.Name, service.Namespace, service.Spec.Ports[0].Port)
	if got := strings.Join(strings.Fields(lookup), " "); got != want {
		t.Errorf("the example looks up %q, want the manifest's Service: %q", got, want)
	}

	return harness.StartPrometheus(t, harness.PrometheusOptions{Config: strings.NewReplacer(
		"30s", "1s",
		"../../alerts", harness.Path("alerts"),
		"alertmanager:9093", harness.FreeAddress(t),
	).Replace(example) + fmt.Sprintf("static_configs: [{targets: [%q]}]", exporter.Address)})
}

func TestSidecarExample(t *testing.T) {
	t.Parallel()
	const namespace = "monitoring"
	plane := sharedPlane(t)
	createRestrictedNamespace(t, namespace)
	plane.Kubectl(t, "apply", "--validate=strict", "--warnings-as-errors", "--filename", harness.Path("deploy", "examples", "sidecar.yaml"))
	template := fetch(t, &appsv1.StatefulSet{ObjectMeta: named(namespace, "alertmanager")}).Spec.Template
	pod := corev1.Pod{ObjectMeta: named(namespace, "alertmanager-0"), Spec: template.Spec}
	plane.Create(t, &pod)
	assertLeastPrivilege(t, pod)

	sidecar := container(t, pod, "taint-exporter")
	if sidecar.ReadinessProbe != nil || sidecar.LivenessProbe != nil || sidecar.StartupProbe != nil {
		t.Error("a probe on the sidecar can make Alertmanager's pod unready")
	}
	if want := "taint-exporter:" + decode[struct{ AppVersion string }](t, read(t, chart+"/Chart.yaml")).AppVersion; sidecar.Image != want {
		t.Errorf("the example's image is %s, and the chart's %s", sidecar.Image, want)
	}

	configMap := fetch(t, &corev1.ConfigMap{ObjectMeta: named(namespace, "alertmanager")})
	alertmanager := harness.StartAlertmanager(t, configMap.Data["alertmanager.yml"])
	for i, arg := range sidecar.Args {
		sidecar.Args[i] = strings.Replace(arg, "127.0.0.1:9093", alertmanager.Address, 1)
	}
	plane.Apply(t, sample.Node("leaving").Taint("retire:NoExecute"), sample.Pod("tenant").TolerateFor("retire", 230).On("leaving"))
	startExporter(t, pod, plane.URL)
	harness.Eventually(t, func() error {
		for _, alert := range alertmanager.Alerts(t) {
			if alert.Labels["alertname"] == "TaintEvictionImminent" && alert.Labels["node"] == "leaving" {
				return nil
			}
		}
		return errors.New("no warning of the eviction has reached Alertmanager")
	})
}
