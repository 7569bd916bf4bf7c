package page

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestAnotherHostNeedsTheFlag(t *testing.T) {
	t.Parallel()
	byDefault := harness.StartExporter(t, "--demo")
	exposed := harness.StartExporter(t, "--demo", "--web.expose-status")
	for _, c := range []struct {
		exporter   *harness.Exporter
		host, path string
		want       int
	}{
		{byDefault, "localhost:8080", "/", http.StatusOK}, // as through kubectl port-forward
		{byDefault, "localhost:8080", "/api/v1/report", http.StatusOK},
		{byDefault, "taints.example.com", "/", http.StatusForbidden},
		{byDefault, "taints.example.com", "/api/v1/report", http.StatusForbidden},
		{byDefault, "taints.example.com", "/metrics", http.StatusOK},
		{byDefault, "taints.example.com", "/readyz", http.StatusOK},
		{byDefault, "taints.example.com", "/runbooks/TaintPodsBlocked", http.StatusOK},
		{exposed, "taints.example.com", "/", http.StatusOK},
		{exposed, "taints.example.com", "/api/v1/report", http.StatusOK},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.exporter.URL+c.path, nil)
		must(t, err)
		request.Host = c.host
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		body, err := io.ReadAll(response.Body)
		must(t, err)
		must(t, response.Body.Close())
		if response.StatusCode != c.want || (c.want == http.StatusForbidden && !strings.Contains(string(body), "--web.expose-status")) {
			t.Errorf("%s%s, exposed %t: %d %.200s", c.host, c.path, c.exporter == exposed, response.StatusCode, body)
		}
	}
}
