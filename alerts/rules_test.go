package alerts_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/alerts"
)

func TestRuleFilePassesPromtoolsLint(t *testing.T) {
	t.Parallel()
	if out, err := exec.Command(tool(t, *promtoolName), "check", "rules", "--lint-fatal", "rules.yaml").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestRulesFollowTheirOptionsAndConfiguration(t *testing.T) {
	t.Parallel()
	set := load(t, `
runbook_base: https://wiki.example.com/taints
kube_context: admin@{cluster}
alerts:
  TaintNodeCordonedLong: {threshold: 2m, for: 1m, severity: ticket}
`).Alerts
	rules := ruleFile(t, set, alerts.RuleOptions{JobSelector: `{job=~'.+/taints', env!="dev"}`, ClusterLabel: "k8s"})
	var series []inputSeries
	for _, target := range []string{
		`job="infra/taints", k8s="Bob's east"`,
		`job="infra/taints", k8s="west", env="dev"`,
		`job="taint-exporter", k8s="north"`,
	} {
		series = append(series,
			inputSeries{`taint_finding_value{kind="cordoned_long", node="n1", key="repair", ` + target + `}`, "30x5"},
			inputSeries{`taint_finding_cause{kind="cordoned_long", node="n1", key="repair", description="Run: it", ` + target + `}`, "0x5"})
	}
	// What the default rules record in the same Prometheus is not ours.
	series = append(series, inputSeries{`taint:finding{kind="cordoned_long", node="n2", key="repair"}`, "999x5"})
	promtool(t, rules, ruleTest{Name: "options", Interval: "1m", Series: series, Alerts: []alertCheck{
		{At: "3m", Name: "TaintNodeCordonedLong"},
		{At: "4m", Name: "TaintNodeCordonedLong", Want: []wantAlert{{
			Labels: map[string]string{"severity": "ticket", "node": "n1", "key": "repair", "k8s": "Bob's east"},
			Annotations: map[string]string{
				"summary":     "A node has been cordoned for a long time.",
				"description": `Run: it --context admin@'Bob'\''s east'`,
				"runbook_url": "https://wiki.example.com/taints/TaintNodeCordonedLong",
			},
		}}},
	}})
}

func TestBadRuleOptions(t *testing.T) {
	for want, o := range map[string]alerts.RuleOptions{
		`"job=taints": want label matchers with quoted values`: {JobSelector: `job=taints`},
		`"{}": want label matchers`:                            {JobSelector: `{}`},
		`or up{": want label matchers`:                         {JobSelector: `job="a"} or up{`},
		"missing closing )":                                    {JobSelector: `job=~"(a"`},
		`cluster label: "k8s-cluster" is not a label name`:     {ClusterLabel: "k8s-cluster"},
		`cluster label: "node" already has a meaning`:          {ClusterLabel: "node"},
		`cluster label: "kind" already has a meaning`:          {ClusterLabel: "kind"},
		`cluster label: "pool" is a routing label`:             {ClusterLabel: "pool"},
		`cluster label: "severity" is set by each alert`:       {ClusterLabel: "severity"},
	} {
		if _, err := alerts.NewSet().RuleFile(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", o, err, want)
		}
	}
}

func TestExampleAlertmanagerRoutes(t *testing.T) {
	t.Parallel()
	const example = "alertmanager.example.yaml"
	amtool := tool(t, "amtool")
	if out, err := exec.Command(amtool, "check-config", example).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for labels, want := range map[string]string{
		"alertname=TaintWorkloadLosingAllReplicas severity=critical":             "pager",
		"alertname=TaintWorkloadDown severity=critical":                          "pager",
		"alertname=TaintZoneDown severity=critical":                              "pager",
		"alertname=TaintQuorumLost severity=critical":                            "pager",
		"alertname=TaintEvictionImminent severity=critical":                      "pager",
		"alertname=TaintClusterMostlyClosed severity=critical":                   "pager",
		"alertname=TaintWorkloadLosingAllReplicas severity=critical source=demo": "chat",
		"alertname=TaintEvictionImminent severity=warning":                       "chat",
		"alertname=TaintNodeCordonedLong severity=info":                          "tickets",
		"alertname=TaintExporterHeartbeat severity=none":                         "dead-mans-switch",
	} {
		args := append([]string{"config", "routes", "test", "--config.file", example}, strings.Fields(labels)...)
		if out, err := exec.Command(amtool, args...).Output(); err != nil || strings.TrimSpace(string(out)) != want {
			t.Errorf("%s goes to %q (%v), want %s", labels, out, err, want)
		}
	}
}
