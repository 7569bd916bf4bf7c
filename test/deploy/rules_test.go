package deploy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/prometheus/common/model"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

type ruleGroups struct {
	Groups []struct {
		Name  string
		Rules []struct {
			Record, Alert, Expr string
			For                 model.Duration
			Labels, Annotations map[string]string
		}
	}
}

// thresholds has a value of every kind, one of which each alert with a threshold takes.
var thresholds = []string{"1y2w3d4h5m6s", "0.25", "3"}

func takesThreshold(alert, threshold string) bool {
	return alerts.NewSet().Override(alert, alerts.Override{Threshold: threshold}) == nil
}

func everyAlertChanged() string {
	var settings strings.Builder
	for _, name := range alerts.NewSet().Names() {
		if name == "TaintExporterHeartbeat" {
			continue
		}
		fmt.Fprintf(&settings, "%s: {enabled: true, severity: page, for: 90s, labels: {tier: '1', pool: all}", name)
		for _, threshold := range thresholds {
			if takesThreshold(name, threshold) {
				settings.WriteString(", threshold: " + threshold)
			}
		}
		settings.WriteString("}, ")
	}
	return "{alerts: {" + settings.String() + "}}"
}

func TestChartRulesAreTheBinarys(t *testing.T) {
	t.Parallel()
	const sidecar = `alertmanager: {targets: [{url: "http://alertmanager:9093"}]}`
	for name, c := range map[string]struct {
		config, ruleValues string
		flags              []string
	}{
		"defaults":            {config: "{}"},
		"every alert changed": {config: everyAlertChanged()},
		"alerts off": {config: `{alerts: {TaintNodeCordonedLong: {enabled: false}, TaintExporterDown: {enabled: false},
			TaintDaemonSetExcluded: {severity: warning}}}`},
		"zeros": {config: `{alerts: {TaintExporterStale: {for: 0s}, TaintClusterMostlyClosed: {threshold: 0},
			TaintDaemonSetExcluded: {enabled: true, threshold: 0}, TaintPodsBlocked: {threshold: 010m}}}`},
		"numbers as --set gives them": {config: `{alerts: {TaintClusterMostlyClosed: {threshold: "0.30"},
			TaintDaemonSetExcluded: {enabled: true, threshold: "12"}}}`},
		"runbook base":             {config: `{runbook_base: "https://wiki.example.com/runbooks"}`},
		"runbook base with anchor": {config: `{runbook_base: "https://wiki.example.com/taints#"}`},
		"routing labels": {
			config: `{labels: {node: {rack: [example.com/rack], pool: [], zone: [site]}, ` +
				`namespace: {team: [team, owner]}, workload: {team: [team], pool: [pool]}}}`,
		},
		"labels named as a finding's": {
			config: `{labels: {node: {kind: [a]}, namespace: {description: [b]}}, alerts: {TaintPodsBlocked: {labels: {kind: fixed}}}}`,
		},
		"the zone as cluster label": {config: "{}", ruleValues: "clusterLabel: zone", flags: []string{"--cluster-label=zone"}},
		"a routing label as cluster label": {
			config:     `{labels: {namespace: {site: [site]}}}`,
			ruleValues: "clusterLabel: site",
			flags:      []string{"--cluster-label=site"},
		},
		"no routing labels": {config: `{labels: {node: {pool: [], zone: []}, namespace: {}}}`},
		"a context":         {config: `{kube_context: "prod%%job%%"}`},
		"a context for each cluster": {
			config:     `{kube_context: "admin@{cluster}"}`,
			ruleValues: "clusterLabel: k8s",
			flags:      []string{"--cluster-label=k8s"},
		},
		"selector and cluster label": {
			config:     "{}",
			ruleValues: `jobSelector: 'job=~"taints|by (cluster)|%%threshold%%", team!="a, b"', clusterLabel: k8s_cluster`,
			flags:      []string{`--job-selector=job=~"taints|by (cluster)|%%threshold%%", team!="a, b"`, "--cluster-label=k8s_cluster"},
		},
		"a selector on labels that findings have": {
			config:     `{labels: {namespace: {team: [team]}}}`,
			ruleValues: `jobSelector: 'zone="a", job="a, kind=\"b\"", pool=~"p|%%job%%", team!="x", env="prod"'`,
			flags:      []string{`--job-selector=zone="a", job="a, kind=\"b\"", pool=~"p|%%job%%", team!="x", env="prod"`},
		},
		"a selector on nothing else": {config: "{}", ruleValues: `jobSelector: 'kind="a"'`, flags: []string{`--job-selector=kind="a"`}},
		"sidecar": {
			config: "{" + sidecar + ", alerts: {TaintExporterHeartbeat: {enabled: true}}}",
			flags:  []string{"--with-sidecar"},
		},
		"sidecar and no rules": {
			config: "{" + sidecar + ", alerts: {TaintExporterDown: {enabled: false}, " +
				"TaintExporterNotificationsFailing: {enabled: false}}}",
			flags: []string{"--with-sidecar"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			manifest := mustHelm(t, fmt.Sprintf("{config: %s, prometheusRule: {enabled: true, %s}}", c.config, c.ruleValues), "template")
			got := theOnly[struct{ Spec ruleGroups }](t, manifest, "PrometheusRule").Spec

			mounted := theOnly[struct{ Data map[string]string }](t, manifest, "ConfigMap").Data["config.yaml"]
			args := append([]string{"rules", "--config.file=" + harness.WriteFile(t, "config.yaml", mounted)}, c.flags...)
			printed := harness.MustRun(t, harness.Binary(t), args...)
			harness.MustRun(t, harness.Tool(t, "promtool"), "check", "rules", harness.WriteFile(t, "rules.yaml", printed))
			want := decode[ruleGroups](t, printed)

			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("-binary +chart\n%s", diff)
			}
		})
	}
}

func TestSchemaRefusesTheThresholdsThatTheBinaryDoes(t *testing.T) {
	t.Parallel()
	names := alerts.NewSet().Names()
	for _, threshold := range append([]string{"0s", "0", "1", "-1", "soon"}, thresholds...) {
		values := "config:\n  alerts:\n"
		for _, name := range names {
			values += fmt.Sprintf("    %s: {threshold: %s}\n", name, threshold)
		}
		complaints := helm(t, values, "template").Stderr
		for _, name := range names {
			if refused := strings.Contains(complaints, name+"/threshold"); refused == takesThreshold(name, threshold) {
				t.Errorf("%s with the threshold %s: refused by the chart = %v, unlike the binary\n%s", name, threshold, refused, complaints)
			}
		}
	}
}
