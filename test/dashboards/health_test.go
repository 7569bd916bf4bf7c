package dashboards_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// unknown is every panel when no exporter is synced: no zero, and nothing green.
func unknown(t *testing.T, state, replicas string) screen {
	t.Helper()
	byType := map[string]string{"stat": "Unknown", "table": "Nothing to list"}
	return everyPanel(t, byType, screen{"overview/Replicas": replicas}.withState(state))
}

// unavailable is a server that answers 503 to everything.
func unavailable(t *testing.T) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(server.Close)
	return server
}

func TestNoExporter(t *testing.T) {
	t.Parallel()
	b := scrape(t, replicas("", unavailable(t).Listener.Addr().String()))
	b.expect(nil, unknown(t, "Missing (red)", "Nothing to list"))
}

func TestExporterThatNeverSynced(t *testing.T) {
	t.Parallel()
	kubeconfig := harness.WriteFile(t, "kubeconfig", fmt.Sprintf(`
current-context: c
contexts: [{name: c, context: {cluster: c}}]
clusters: [{name: c, cluster: {server: %q}}]
`, unavailable(t).URL))
	b := scrape(t, replicas("", harness.StartExporter(t, "--kubeconfig", kubeconfig).Address))
	b.await(nil, unknown(t, "Not synced (red)", replicaList("Not synced (red)")))
}

// replicaList is the table of replicas that watch a cluster, in the given states.
func replicaList(states ...string) string {
	rows := []string{"State | Instance | Job | Version"}
	for i, state := range states {
		rows = append(rows, fmt.Sprintf("%s | replica-%d | taint-exporter | any", state, i+1))
	}
	return lines(rows...)
}

func TestOneClusterOfTwoIsDown(t *testing.T) {
	t.Parallel()
	b := scrape(t, append(replicas(europe, demo(t)), replicas(decoy, unavailable(t).Listener.Addr().String())...))
	// What was found is still shown; what was not found is not called zero.
	b.await(nil, screen{"overview/Blocked pods": "9 (orange)", "scheduling/Undetermined": "Unknown"}.withState("Missing (red)"))
	b.await(url.Values{"cluster": {europe}}, screen{"scheduling/Undetermined": "0 (green)"}.withState("Demo data (purple)"))
}

func TestFailedNotifications(t *testing.T) {
	t.Parallel()
	alertmanager := unavailable(t)
	b := scrape(t, replicas("", demo(t, "--alertmanager.url", alertmanager.URL)))
	harness.Eventually(t, func() error {
		shown := b.refreshed().open("overview", nil).show("Failed notifications")
		if len(shown) != 1 || !strings.Contains(shown[0], alertmanager.Listener.Addr().String()) || strings.HasSuffix(shown[0], ": 0") {
			return fmt.Errorf("the graph shows %q", shown)
		}
		return nil
	})
}
