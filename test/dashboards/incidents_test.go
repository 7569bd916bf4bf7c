package dashboards_test

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/golden"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

const transcriptFile = "testdata/incidents.txt"

// The first name, were it not escaped, would match the second and break a URL.
const (
	europe = "eu.prod (a+b&c)"
	decoy  = "eu-prod ab&c"
)

// demo starts an exporter that serves the incident cluster, and returns its
// address. None is shared, since the demo's countdowns run out in a few minutes.
func demo(t *testing.T, flags ...string) string {
	t.Helper()
	// By default one of its blocked pods would become a warning after a minute, which a busy machine can take to scrape.
	config := harness.WriteFile(t, "config.yaml", "alerts: {TaintPodsBlocked: {threshold: 5m}}")
	exporter := harness.StartExporter(t, append(flags, "--demo", "--config.file", config)...)
	exporter.AwaitReady(t)
	return exporter.Address
}

// twoClusters scrapes two replicas as one cluster, and the first of them as another too.
func twoClusters(t *testing.T) browser {
	t.Helper()
	first := demo(t)
	return incidents(t, replicas(europe, first, demo(t)), replicas(decoy, first))
}

// incidents scrapes demo exporters. It looks at their first scrapes, with times
// as they stood when the first of them started.
func incidents(t *testing.T, targets ...[]harness.Target) browser {
	t.Helper()
	all := slices.Concat(targets...)
	b := scrape(t, all)
	harness.Eventually(t, func() error {
		b = b.refreshed()
		if up := b.instant(`up == 1`); len(up) != len(all) {
			return fmt.Errorf("only these are up: %v", up)
		}
		return nil
	})
	start := b.instant(`min(taint_node_taint_added_timestamp_seconds{node="repair-1"}) + 600`)
	b.origin = time.UnixMilli(int64(1000 * start[0].Value))
	return b
}

// transcript is every variable and panel of every dashboard as text, without the
// cluster's name, and without the panel that lists the replicas.
func (b browser) transcript(cluster string, chosen url.Values) string {
	b.t.Helper()
	var out strings.Builder
	for _, page := range pages {
		v := b.open(page, chosen)
		fmt.Fprintf(&out, "# %s\n\n", page)
		for _, variable := range v.Templating.List[2:] {
			fmt.Fprintf(&out, "$%s: %s\n", variable.Name, strings.Join(v.options[variable.Name], " "))
		}
		for _, title := range slices.DeleteFunc(v.titles(), func(title string) bool { return title == "Replicas" }) {
			shown := v.show(title)
			if cluster != "" {
				shown = withoutCluster(b.t, v.panel(b.t, title), cluster, shown)
			}
			fmt.Fprintf(&out, "\n## %s\n%s\n", title, lines(shown...))
		}
		out.WriteString("\n")
	}
	return out.String()
}

// withoutCluster checks that each row of a table or timeline begins with the cluster, and cuts that off.
func withoutCluster(t *testing.T, p panel, cluster string, shown []string) []string {
	t.Helper()
	for i, line := range shown {
		var prefix string
		switch {
		case line == p.FieldConfig.Defaults.NoValue:
		case p.Type == "state-timeline":
			prefix = cluster + " "
		case p.Type == "table" && i == 0:
			prefix = "Cluster | "
		case p.Type == "table":
			prefix = cluster + " | "
		}
		var found bool
		shown[i], found = strings.CutPrefix(line, prefix)
		if !found {
			t.Errorf("%s: %q does not begin with %q", p.Title, line, prefix)
		}
	}
	return shown
}

func TestGeneratedTranscript(t *testing.T) {
	t.Parallel()
	// A plain prometheus.yml: one replica, and no labels but job and instance.
	b := incidents(t, []harness.Target{{Address: demo(t)}})
	golden.Check(t, transcriptFile, []byte(b.transcript("", nil)))

	// Worked out from sample.Incidents, so that regenerating the transcript cannot approve a wrong answer.
	b.expect(nil, screen{
		"overview/Blocked pods":   "9 (orange)",
		"overview/Rejected pods":  "1 (orange)",
		"overview/Next eviction":  "in 3m50s (red)",
		"overview/Stuck taints":   "3 (orange)",
		"overview/Stranded pods":  "3 (orange)",
		"overview/Evicted in 1 h": "1 (orange)",
		"overview/CPU cores by class": lines(
			"condition: 24", "cordon: 8", "custom: 240", "dedicated: 8", "disruption: 8", "open: 43.5", "startup: 8"),
		"scheduling/Pending pods by verdict":      lines("blocked: 8", "no_matching_node: 1", "no_room: 1", "partly_blocked: 1"),
		"scheduling/Pods that a kubelet rejected": lines("Pods | Namespace | Node | Pool", "1 | media | storage-1 | storage"),
		"scheduling/Taints of node pools": lines(
			"Pool | Kind | Key | Taint value | Effect | Class",
			"h100 | NodePool | team | research | NoSchedule | custom"),
		"evictions/Losing all pods":             "1 (red)",
		"evictions/Countdowns by zone and pool": lines("Pods | Nodes | Pool", "2 | 1 | general", "1 | 1 | accelerated", "1 | 1 | repair"),
		"evictions/Countdowns": lines(
			"Time left | Namespace | Pod | Node | Key | Basis",
			"in 3m50s (red) | shop | checkout-1 | failing-1 | node.kubernetes.io/unreachable | estimated",
			"in 3m50s (red) | shop | checkout-2 | failing-1 | node.kubernetes.io/unreachable | estimated",
			"in 25m (yellow) | ml | embedder-0 | accelerated-1 | "+sample.GPUDriver+"/overheated | observed",
			"in 50m (yellow) | shop | cache-0 | repair-1 | key1 | estimated"),
		"evictions/Tainted devices": lines(
			"Devices | Node | Driver | Key | Taint value | Effect",
			"3 | accelerated-1 | "+sample.GPUDriver+" | example.com/firmware | - | None",
			"1 | accelerated-1 | "+sample.GPUDriver+" | "+sample.GPUDriver+"/overheated | - | NoExecute",
			"1 | accelerated-1 | "+sample.GPUDriver+" | "+sample.GPUDriver+"/xid | 79 | NoSchedule"),
	}.withState("Demo data (purple)"))
}

func (b browser) expectTranscript(cluster string, chosen url.Values) {
	b.t.Helper()
	want, err := os.ReadFile(transcriptFile)
	if err != nil {
		b.t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), b.transcript(cluster, chosen)); diff != "" {
		b.t.Errorf("(-%s +got)\n%s", transcriptFile, diff)
	}
}

func TestReplicasAndClusterLabelChangeNothing(t *testing.T) {
	t.Parallel()
	for name, setup := range map[string]struct {
		cluster  string
		replicas int
	}{
		"two replicas":                     {"", 2},
		"one replica and a cluster label":  {europe, 1},
		"two replicas and a cluster label": {europe, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var addresses []string
			for range setup.replicas {
				addresses = append(addresses, demo(t))
			}
			b := incidents(t, replicas(setup.cluster, addresses...))
			b.expectTranscript(setup.cluster, nil)

			v := b.open("overview", nil)
			if got := strings.Join(v.options["cluster"], ","); got != setup.cluster {
				t.Errorf("the clusters on offer are %q", got)
			}
			if rows := v.table(v.panel(t, "Replicas")).rows; len(rows) != setup.replicas {
				t.Errorf("the replicas listed are %v", rows)
			}
		})
	}
}

func TestTwoClusters(t *testing.T) {
	t.Parallel()
	b := twoClusters(t)
	b.expectTranscript(europe, url.Values{"cluster": {europe}})

	// The clusters have the same names for everything, and still add up.
	for _, chosen := range []url.Values{nil, {"cluster": {europe, decoy}}} {
		b.expect(chosen, screen{
			"overview/Blocked pods":     "18 (orange)",
			"overview/Next eviction":    "in 3m50s (red)",
			"overview/Stuck taints":     "6 (orange)",
			"overview/Stranded pods":    "6 (orange)",
			"overview/Evicted in 1 h":   "2 (orange)",
			"evictions/Losing all pods": "2 (red)",
			"overview/CPU cores by class": lines(
				"condition: 48", "cordon: 16", "custom: 480", "dedicated: 16", "disruption: 16", "open: 87", "startup: 16"),
		})
	}
	for _, page := range pages {
		one := b.open(page, url.Values{"cluster": {europe}})
		both := b.open(page, nil)
		for _, p := range one.Panels {
			if p.Type == "table" && p.Title != "Replicas" && len(both.table(p).rows) != 2*len(one.table(p).rows) {
				t.Errorf("%s does not list each cluster's rows", p.Title)
			}
		}
	}
}

func TestCap(t *testing.T) {
	t.Parallel()
	b := incidents(t, replicas("", demo(t, "--max-pod-series=1"), demo(t, "--max-pod-series=1")))
	b.expect(nil, screen{
		"scheduling/Rows left out":  "8 (orange)",
		"scheduling/Blocked":        "8 (orange)",
		"evictions/Rows left out":   "3 (orange)",
		"evictions/Losing all pods": "1 (red)",
		"overview/Blocked pods":     "9 (orange)",
		"evictions/Countdowns": lines(
			"Time left | Namespace | Pod | Node | Key | Basis",
			"in 3m50s (red) | shop | checkout-1 | failing-1 | node.kubernetes.io/unreachable | estimated"),
	})
}
