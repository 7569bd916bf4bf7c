package deploy

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestChartLints(t *testing.T) {
	t.Parallel()
	mustHelm(t, "", "lint", "--strict")
	mustHelm(t, read(t, "testdata/every-value.yaml"), "lint", "--strict")
}

func TestBadValuesAreRefused(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{
		`replicaCount: 3`: "'replicaCount' not allowed",
		`replicas: two`:   "'/replicas': got string, want integer",
		`image: {repository: "registry.example.com:5000/taint-exporter:1.0"}`: "/image/repository",
		`prometheus: {monitor: {interval: 30}}`:                               "/prometheus/monitor/interval",
		`podDisruptionBudget: {maxUnavailable: 0}`:                            "/podDisruptionBudget/maxUnavailable",
		`serviceAccount: {create: false}`:                                     "serviceAccount.name: name the account",

		`extraArgs: ["--alertmanager.url=http://alertmanager:9093"]`: "in place of --alertmanager.url, set config.alertmanager.targets",
		`extraArgs: [--config.file, other.yaml]`:                     "in place of --config.file, set config",

		`prometheusRule: {jobSelector: taint-exporter}`:                  "/prometheusRule/jobSelector",
		`prometheusRule: {jobSelector: 'job=~"(a"'}`:                     `"(a" is not a regular expression`,
		`prometheusRule: {clusterLabel: node}`:                           `"node" already has a meaning`,
		`config: {alerts: {TaintStartupStuk: {enabled: false}}}`:         "'TaintStartupStuk' not allowed",
		`config: {alerts: {TaintStartupStuck: {treshold: 5m}}}`:          "'treshold' not allowed",
		`config: {alerts: {TaintExporterHeartbeat: {enabled: true}}}`:    "needs config.alertmanager.targets",
		`config: {alerts: {TaintPodsBlocked: {labels: {namespace: a}}}}`: `"namespace" tells one TaintPodsBlocked from another`,
		`config: {alerts: {TaintPodsBlocked: {labels: {severity: a}}}}`:  "'severity'",
		`config: {alerts: {TaintPodsBlocked: {labels: {a: "{{ b }}"}}}}`: "/TaintPodsBlocked/labels/a",
		`config: {labels: {node: {class: [tier]}}}`:                      `config.labels.node: "class" already has a meaning`,
		`config: {labels: {node: {example.com/rack: [rack]}}}`:           "'example.com/rack'",
		`config: {accept: [{kind: tolerates-all}]}`:                      "/config/accept/0/kind",
		`config: {taints: [{key: a, class: start-up}]}`:                  "must be one of 'condition'",
		`web: {basicAuth: {users: {prometheus: hunter2}}}`:               "web.basicAuth.users.prometheus: want a bcrypt hash",

		`config: {alertmanager: {http_config: {basic_auth: {username: a, password: hunter2}}}}`: "would be stored in a ConfigMap",
		`config: {alertmanager: {targets: [{url: "http://a:hunter2@alertmanager"}]}}`:           "would be stored in a ConfigMap",

		"kubePrometheusStack: {release: stack}\n" + basicAuthValues: "prometheus.monitor.basicAuthSecretName: with web.basicAuth",
	} {
		result := helm(t, values, "template")
		if result.Code == 0 || !strings.Contains(result.Stderr, want) || strings.Contains(result.Stderr, "hunter2") {
			t.Errorf("%s\nexit code %d; want a failure that says %q and shows no password, got:\n%s",
				values, result.Code, want, result.Stderr)
		}
	}
}

func TestOneValueServesKubePrometheusStack(t *testing.T) {
	t.Parallel()
	manifest := mustHelm(t, "kubePrometheusStack: {release: stack}", "template")
	for _, kind := range []string{"ServiceMonitor", "PrometheusRule"} {
		if labels := theOnly[metav1.PartialObjectMetadata](t, manifest, kind).Labels; labels["release"] != "stack" {
			t.Errorf("the stack would not select a %s labelled %v", kind, labels)
		}
	}

	loaded := map[string]string{}
	for _, configMap := range objectsOf[corev1.ConfigMap](t, manifest, "ConfigMap") {
		if configMap.Labels["grafana_dashboard"] == "1" {
			maps.Copy(loaded, configMap.Data)
		}
	}
	for _, path := range dashboardFiles(t, filepath.Join(chart, "files", "dashboards")) {
		if name := "taint-exporter-" + filepath.Base(path); strings.TrimSpace(loaded[name]) != strings.TrimSpace(read(t, path)) {
			t.Errorf("Grafana would not get %s as it is", name)
		}
	}

	partsOff := `{kubePrometheusStack: {release: stack}, prometheusRule: {enabled: false}, dashboards: {enabled: false}}`
	manifest = mustHelm(t, partsOff, "template")
	hasUnwanted := strings.Contains(manifest, "PrometheusRule") || strings.Contains(manifest, "grafana_dashboard")
	if hasUnwanted || !strings.Contains(manifest, "ServiceMonitor") {
		t.Errorf("want the ServiceMonitor without the parts that were turned off:\n%s", manifest)
	}
}

func TestTheStatusPageIsExposedOnlyWhenAskedOrBehindAPassword(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]bool{
		"":                                  false,
		"web: {tls: {secretName: serving}}": false,
		"web: {exposeStatus: true}":         true,
		basicAuthValues:                     true,
		basicAuthValues + "  exposeStatus: false": false,
	} {
		deployment := theOnly[appsv1.Deployment](t, mustHelm(t, values, "template"), "Deployment")
		if args := deployment.Spec.Template.Spec.Containers[0].Args; slices.Contains(args, "--web.expose-status") != want {
			t.Errorf("%q gives %q", values, args)
		}
	}
}

func TestNotesSayWhatWouldSwallowAlerts(t *testing.T) {
	t.Parallel()
	notes := func(flags ...string) string {
		args := []string{
			"install", "--dry-run=client", "--kubeconfig", sharedPlane(t).Kubeconfig,
			"--set=prometheus.monitor.enabled=false,prometheusRule.enabled=false," +
				"config.alertmanager.targets[0].url=http://alertmanager:9093",
			"notes",
		}
		output := mustHelm(t, "kubePrometheusStack: {release: stack}", append(args, flags...)...)
		_, notes, _ := strings.Cut(output, "\nNOTES:")
		return notes
	}
	const stackExample = "deploy/examples/kube-prometheus-stack.yaml"
	first := notes()
	page := read(t, harness.Path("docs", "operating", "delivery.md"))
	for _, want := range []string{stackExample, "runbook_url", "config.runbook_base"} {
		if !strings.Contains(first, want) || !strings.Contains(page, want) {
			t.Errorf("the notes and docs/operating/delivery.md should both say %q:\n%s", want, first)
		}
	}
	if got := notes("--set=config.runbook_base=https://wiki.example.com/"); strings.Contains(got, "runbook_url") {
		t.Errorf("the notes ask for what has been done:\n%s", got)
	}
}

func TestEveryValueIsDocumented(t *testing.T) {
	t.Parallel()
	schema := decode[struct{ Properties map[string]json.RawMessage }](t, read(t, filepath.Join(chart, "values.schema.json")))
	page := read(t, harness.Path("docs", "reference", "chart.md"))
	for name := range schema.Properties {
		forParent := name == "global" || name == "enabled"
		if !forParent && !strings.Contains(page, "`"+name+"`") && !strings.Contains(page, "`"+name+".") {
			t.Errorf("docs/reference/chart.md does not mention the value %s", name)
		}
	}
}
