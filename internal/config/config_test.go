package config_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/config"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// load reads the text as the file c.yaml in the working directory.
func load(t *testing.T, text string) (*config.Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("c.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Load("c.yaml")
}

func rules(t *testing.T, c *config.Config, err error) string {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	text, err := c.Alerts.RuleFile(alerts.RuleOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEverySettingTakesEffect(t *testing.T) {
	c, err := config.Load("testdata/full.yaml")
	text := rules(t, c, err)
	for _, want := range []string{
		`kind="startup_stuck"}) >= 1200`,
		"runbook_team: platform\n          severity: critical",
		"class, pool, rack, team, tier, zone)",
		"> 0.3\n        for: 5m\n",
		"--context admin@",
		"https://wiki.example.com/runbooks/TaintPodsBlocked",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the rules lack %q", want)
		}
	}
	if strings.Contains(text, "TaintNodeCordonedLong") {
		t.Error("TaintNodeCordonedLong is still on")
	}

	o := c.Sidecar
	shared := o.Alertmanagers[0].HTTPClient
	own := o.Alertmanagers[1].HTTPClient
	for _, check := range [][2]any{
		{c.Catalogue.Lookup("pool.example.com/a").Class, taint.Dedicated},
		{c.Catalogue.Lookup("example.com/draining").Value, taint.UnixTime},
		{o.Labels["cluster"], "prod"},
		{o.Timeout, 5 * time.Second},
		{o.ResendInterval, 30 * time.Second},
		{shared, c.HTTPClient},
		{shared.BasicAuth.PasswordFile, filepath.Join("testdata", "secrets", "password")},
		{own.Authorization.CredentialsFile, filepath.Join("testdata", "secrets", "token")},
		{own.TLSConfig.CAFile, "/etc/ssl/example-ca.pem"},
		{own.BasicAuth == nil, true},
	} {
		if check[0] != check[1] {
			t.Errorf("got %v, want %v", check[0], check[1])
		}
	}
}

func TestTheManualShowsTheTestedExample(t *testing.T) {
	if !strings.Contains(read(t, "../../docs/reference/configuration.md"), read(t, "testdata/full.yaml")) {
		t.Error("the example in docs/reference/configuration.md differs from testdata/full.yaml")
	}
}

func TestFilesThatSayNothingGiveTheDefaults(t *testing.T) {
	c, err := config.Load("")
	want := rules(t, c, err)
	for _, text := range []string{
		"", "\n", "\ufeff", "# nothing\r\n", "---\n", "{}", "null", "taints:\nalerts:\n  TaintPodsBlocked:\nalertmanager:\n",
	} {
		c, err := load(t, text)
		if rules(t, c, err) != want || len(c.Sidecar.Alertmanagers) > 0 {
			t.Errorf("%q changes something", text)
		}
	}
}

func TestWaysOfSavingAFile(t *testing.T) {
	plain := read(t, "testdata/full.yaml")
	c, err := load(t, plain)
	want := rules(t, c, err)
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + plain)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	for name, text := range map[string]string{
		"byte-order mark":  "\ufeff" + plain,
		"CRLF":             strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16":           string(wide),
		"document markers": "---\n" + plain + "---\n",
		"no final newline": strings.TrimSpace(plain),
		"anchors": strings.NewReplacer(
			"TaintNodeCordonedLong:\n", "TaintDaemonSetExcluded: &off\n",
			"  TaintExporterHeartbeat:", "  TaintNodeCordonedLong: {<<: *off}\n  TaintExporterHeartbeat:").Replace(plain),
	} {
		c, err := load(t, text)
		if diff := cmp.Diff(want, rules(t, c, err)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestMistakes(t *testing.T) {
	alert := func(name, setting string) string { return fmt.Sprintf("alerts:\n  %s:\n    %s\n", name, setting) }
	client := func(setting string) string { return "alertmanager:\n  http_config:\n    " + setting + "\n" }
	target := func(url string) string { return "alertmanager:\n  targets:\n    - url: " + url + "\n" }
	for _, c := range [][2]string{
		{"taint: []", `c.yaml:1: unknown key "taint"; did you mean "taints"?`},
		{"\ufeff# a\r\n\r\nrunbookBase: x\r\n", `c.yaml:3: unknown key "runbookBase"; did you mean "runbook_base"?`},
		{
			"kind: ConfigMap",
			`c.yaml:1: unknown key "kind"; want one of accept, alertmanager, alerts, kube_context, labels, runbook_base, taints`,
		},
		{
			"just words",
			`c.yaml:1: want "key: value" pairs; the keys are accept, alertmanager, alerts, kube_context, labels, runbook_base, taints`,
		},
		{"alerts: {}\nalerts: {}", `c.yaml:2: alerts: already set on line 1`},
		{"alerts: {}\n---\ntaints: []", `c.yaml:3: a second YAML document: put every setting in one`},
		{"alerts:\n\tTaintPodsBlocked: {}", `c.yaml:2: not valid YAML: indent with spaces, not tabs`},
		{"taints:\n  - key:\u00a0a\n    class: custom", `c.yaml:2: not valid YAML: replace the no-break space with a plain one`},
		{"```yaml\nalerts: {}\n```", `c.yaml:1: not valid YAML: remove the Markdown fence`},
		{"alerts: a: b", `c.yaml:1: not valid YAML: mapping values are not allowed in this context`},
		{"taints: []\nalerts: *a", `c.yaml: not valid YAML: unknown anchor 'a' referenced`},
		{"alerts: {}\n# caf\xe9\n", `c.yaml:2: not UTF-8: save the file in that encoding`},
		{"taints: []\nalerts: a: b", `c.yaml:2: not valid YAML: mapping values are not allowed in this context`},
		{"alerts: &a\n  <<: *a", `c.yaml:1: alerts: yaml: anchor 'a' value contains itself`},

		{"taints:\n  key: a", `c.yaml:1: taints: want a list, with "- " before each item`},
		{"taints:\n  -\n", `c.yaml:2: taints[0]: the item is empty`},
		{"taints:\n  - key: a\n    class: startpu", `c.yaml:3: taints[0].class: unknown class "startpu"; did you mean "startup"?`},
		{
			"taints:\n  - key: a",
			`c.yaml:2: taints[0]: class is missing; want one of condition, disruption, cordon, startup, dedicated, custom`,
		},
		{"taints:\n  - {key: a, prefix: b, class: custom}", `c.yaml:2: taints[0]: set exactly one of key, prefix and suffix`},
		{"taints:\n  - {key: [a, b], class: custom}", `c.yaml:2: taints[0].key: want a single value`},
		{
			"taints:\n  - {key: 'a=b:NoSchedule', class: custom}",
			`c.yaml:2: taints[0].key: "a=b:NoSchedule" is not a taint key: ` +
				`leave out the value and the effect, and use prefix or suffix for a pattern`,
		},
		{
			"taints:\n  - {prefix: a/*, class: custom}",
			`c.yaml:2: taints[0].prefix: "a/*" is part of no taint key: it is plain text, without wildcards`,
		},
		{
			"taints:\n  - {key: a, class: custom}\n  - {key: a, class: startup}",
			`c.yaml:3: taints[1]: never applies: the rule on line 2 matches the same keys`,
		},

		{
			"kube_context: $(id)",
			`c.yaml:1: kube_context: ` +
				`want the name of a context, in letters, digits and _@%+=:,./-, where {cluster} stands for the cluster label`,
		},
		{"labels: {workload: {node: [a]}}", `c.yaml:1: labels.workload.node: "node" already has a meaning on the alerts or their series`},
		{alert("TaintStartupStuk", "for: 1m"), `c.yaml:2: alerts: unknown alert "TaintStartupStuk"; did you mean "TaintStartupStuck"?`},
		{alert("TaintPodsBlocked", "treshold: 1m"), `c.yaml:3: alerts.TaintPodsBlocked: unknown key "treshold"; did you mean "threshold"?`},
		{
			alert("TaintPodsBlocked", "<<: {treshold: 1m}"),
			`c.yaml:3: alerts.TaintPodsBlocked: unknown key "treshold"; did you mean "threshold"?`,
		},
		{
			alert("TaintPodsBlocked", "threshold: 10"),
			`c.yaml:3: alerts.TaintPodsBlocked.threshold: want a duration above zero, such as 90s, 20m or 1h30m, not "10"`,
		},
		{alert("TaintPodsBlocked", "for: 10"), `c.yaml:3: alerts.TaintPodsBlocked.for: want a duration, such as 90s, 20m or 1h30m`},
		{alert("TaintPodsBlocked", "enabled: never"), `c.yaml:3: alerts.TaintPodsBlocked.enabled: want true or false`},
		{
			alert("TaintPodsBlocked", "severity: very bad"),
			`c.yaml:3: alerts.TaintPodsBlocked.severity: want one word, such as info, warning or critical, not "very bad"`,
		},
		{
			alert("TaintClusterMostlyClosed", "threshold: 50"),
			`c.yaml:3: alerts.TaintClusterMostlyClosed.threshold: want a share from 0 to below 1, such as 0.3, not "50"`,
		},
		{
			alert("TaintClusterMostlyClosed", "threshold: NaN"),
			`c.yaml:3: alerts.TaintClusterMostlyClosed.threshold: want a share from 0 to below 1, such as 0.3, not "NaN"`,
		},
		{
			alert("TaintDaemonSetExcluded", "threshold: 30m"),
			`c.yaml:3: alerts.TaintDaemonSetExcluded.threshold: want a whole number of nodes, not "30m"`,
		},
		{
			alert("TaintExporterStale", "threshold: 1m"),
			`c.yaml:3: alerts.TaintExporterStale.threshold: this alert has no threshold; its delay is set by "for"`,
		},
		{
			"alerts:\n  TaintPodsBlocked: false",
			`c.yaml:2: alerts.TaintPodsBlocked: want "key: value" pairs; the keys are enabled, for, labels, severity, threshold`,
		},
		{
			alert("TaintPodsBlocked", "labels: {namespace: a}"),
			`c.yaml:3: alerts.TaintPodsBlocked.labels.namespace: "namespace" tells one TaintPodsBlocked from another`,
		},
		{
			alert("TaintPodsBlocked", "labels: {severity: a}"),
			`c.yaml:3: alerts.TaintPodsBlocked.labels.severity: "severity" is set by each alert`,
		},
		{
			alert("TaintPodsBlocked", "labels: {team: '{{ $value }}'}"),
			`c.yaml:3: alerts.TaintPodsBlocked.labels.team: the label team is fixed text, not a template`,
		},
		{"labels:\n  nodes: {}", `c.yaml:2: labels: unknown key "nodes"; did you mean "node"?`},
		{"labels:\n  node:\n    rack: example.com/rack", `c.yaml:3: labels.node.rack: want a list, with "- " before each item`},
		{"labels:\n  node:\n    rack: [rack=a]", `c.yaml:3: labels.node.rack[0]: "rack=a" is not the key of a Kubernetes label`},
		{
			"labels:\n  node:\n    example.com/rack: [rack]",
			`c.yaml:3: labels.node.example.com/rack: "example.com/rack" is not a label name: ` +
				`use letters, digits and underscores, and begin with a letter`,
		},
		{
			"labels:\n  namespace:\n    class: [tier]",
			`c.yaml:3: labels.namespace.class: "class" already has a meaning on the alerts or their series`,
		},
		{"accept:\n  - kind: tolerates-all", `c.yaml:2: accept[0].kind: unknown kind "tolerates-all"; did you mean "tolerates_all"?`},
		{
			"accept:\n  - {kind: blocked, deployment: a}",
			`c.yaml:2: accept[0]: unknown key "deployment"; want one of key, kind, namespace, node, workload`,
		},
		{
			"accept:\n  - {kind: blocked, key: 'a:NoSchedule'}",
			`c.yaml:2: accept[0].key: "a:NoSchedule" is not a taint key: leave out the value and the effect`,
		},
		{"runbook_base: wiki/runbooks", `c.yaml:1: runbook_base: want an absolute URL, such as https://wiki.example.com/runbooks/`},
		{
			"runbook_base: https://me:hunter2@wiki/",
			`c.yaml:1: runbook_base: the URL holds credentials, which every notification would show`,
		},

		{"alertmanager:\n  timeout: 0s", `c.yaml:2: alertmanager.timeout: want at least 1s`},
		{
			"alertmanager:\n  labels:\n    k8s-cluster: a",
			`c.yaml:3: alertmanager.labels.k8s-cluster: "k8s-cluster" is not a label name: ` +
				`use letters, digits and underscores, and begin with a letter`,
		},
		{"alertmanager:\n  labels:\n    cluster:", `c.yaml:3: alertmanager.labels.cluster: the label cluster needs a value, in UTF-8`},
		{"alertmanager:\n  targets:\n    - {}", `c.yaml:3: alertmanager.targets[0]: url is missing`},
		{
			target("me:hunter2@am:9093"),
			`c.yaml:3: alertmanager.targets[0].url: want an http or https URL, such as http://alertmanager-0.alertmanager:9093`,
		},
		{
			target("http://me:hunter/2@am"),
			`c.yaml:3: alertmanager.targets[0].url: the URL is malformed: percent-encode any / ? # % or @ in its credentials`,
		},
		{client("tls_config: {cafile: x}"), `c.yaml:3: alertmanager.http_config.tls_config: unknown key "cafile"; did you mean "ca_file"?`},
		{
			client("tls_config: {min_version: 1.2}"),
			`c.yaml:3: alertmanager.http_config.tls_config.min_version: want TLS10, TLS11, TLS12 or TLS13`,
		},
		{
			client("basic_auth: me:hunter2"),
			`c.yaml:3: alertmanager.http_config.basic_auth: want "key: value" pairs; ` +
				`the keys are password, password_file, password_ref, username, username_file, username_ref`,
		},
		{
			client("basic_auth: {password:hunter2}"),
			`c.yaml:3: alertmanager.http_config.basic_auth: unknown key "password:…": put a space after the colon`,
		},
		{client("proxy_url: http://me:hunter/2@proxy"), `c.yaml:3: alertmanager.http_config.proxy_url: want a URL`},
		{
			client("basic_auth: {password: hunter2, password_file: x}"),
			`c.yaml:2: alertmanager.http_config: at most one of basic_auth password, password_file & password_ref must be configured`,
		},

		{
			"taint: []\nalert: {}",
			`c.yaml:1: unknown key "taint"; did you mean "taints"?` + "\n" +
				`c.yaml:2: unknown key "alert"; did you mean "alerts"?`,
		},
	} {
		if _, err := load(t, c[0]); fmt.Sprint(err) != c[1] {
			t.Errorf("%q\n got %v\nwant %s", c[0], err, c[1])
		}
	}
}

func TestAnEntryOfAcceptNeedsAKind(t *testing.T) {
	_, err := load(t, "accept: [{namespace: shop}]")
	if !regexp.MustCompile(`kind is missing; want one of .*\btolerates_all\b`).MatchString(fmt.Sprint(err)) {
		t.Errorf("got %v", err)
	}
}

func TestTheAnalysisFollowsTheFile(t *testing.T) {
	options := func(text string) (o state.Options) {
		c, err := load(t, text)
		if err != nil {
			t.Fatal(err)
		}
		c.Apply(&o)
		o.Catalogue = nil
		return o
	}
	defaults := state.Options{Thresholds: state.DefaultThresholds(), NodeLabels: state.DefaultNodeLabels()}
	if diff := cmp.Diff(defaults, options(""), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("the defaults (-want +got):\n%s", diff)
	}

	got := options(`
alerts:
  TaintStartupStuck: {threshold: 1s, enabled: false}
  TaintDisruptionStuck: {threshold: 2s}
  TaintNodeCordonedLong: {threshold: 3s}
  TaintEvictionImminent: {threshold: 4s}
  TaintWorkloadLosingAllReplicas: {threshold: 5s}
  TaintWorkloadDown: {threshold: 6s}
  TaintPodsBlocked: {threshold: 7s}
  TaintEvictionOverdue: {threshold: 8s}
  TaintPodsEvicted: {threshold: 9s}
  TaintPodsStranded: {threshold: 10s}
  TaintZoneDown: {threshold: 11s}
  TaintDrainStuck: {threshold: 14s}
  TaintQuorumLost: {threshold: 12s}
  TaintDaemonSetExcluded: {threshold: 13}
  TaintClusterMostlyClosed: {threshold: 0.3}
labels: {node: {pool: [], zone: [site], rack: [a, b]}, namespace: {team: [team]}, workload: {tier: [tier]}}
accept: [{kind: blocked, namespace: shop, workload: web, node: n, key: k}]
`)
	const s = time.Second
	want := state.Options{
		Thresholds: &state.Thresholds{
			Stuck:    map[taint.Class]time.Duration{taint.Startup: s, taint.Disruption: 2 * s, taint.Cordon: 3 * s},
			Imminent: 4 * s, LosingAll: 5 * s, Down: 6 * s, Blocked: 7 * s, Overdue: 8 * s, Evicted: 9 * s, Stranded: 10 * s,
			Zone: 11 * s, Quorum: 12 * s, Drain: 14 * s,
			ClosedRatio: 0.3, ExcludedNodes: 13,
		},
		WorkloadLabels:  map[string][]string{"tier": {"tier"}},
		NodeLabels:      map[string][]string{"zone": {"site"}, "rack": {"a", "b"}},
		NamespaceLabels: map[string][]string{"team": {"team"}},
		Accept:          []state.Acceptance{{Kind: "blocked", Namespace: "shop", Workload: "web", Node: "n", Key: "k"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
