// Package page tests the status page in headless Chromium, against the real binary.
// With SCREENSHOTS=DIR it also saves pictures there; overview-1280.png is docs/status-page.png.
package page

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// savedAt is when every dump here is judged.
var savedAt = time.Date(2026, 1, 31, 8, 0, 0, 0, time.UTC)

func ago(d time.Duration) time.Time { return savedAt.Add(-d) }

func serveDump(t testing.TB, cluster sample.Cluster, args ...string) *harness.Exporter {
	t.Helper()
	return harness.StartExporter(t, append(fromDump(t, cluster), args...)...)
}

// fromDump saves a cluster, and returns the flags that read it.
func fromDump(t testing.TB, cluster sample.Cluster) []string {
	t.Helper()
	return []string{"--from-file=" + harness.WriteFile(t, "dump.json", string(cluster.Dump())), "--at=" + savedAt.Format(time.RFC3339)}
}

const prefix = "/tools/taints"

// proxy serves an exporter under the prefix, as an ingress would. It adds no slash and rewrites no reply.
type proxy struct {
	url    string
	target atomic.Pointer[harness.Exporter]
}

func startProxy(t *testing.T, target *harness.Exporter) *proxy {
	p := &proxy{}
	p.target.Store(target)
	server := httptest.NewServer(http.StripPrefix(prefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		forward(p.target.Load()).ServeHTTP(w, r)
	})))
	t.Cleanup(server.Close)
	p.url = server.URL + prefix
	return p
}

func forward(target *harness.Exporter) *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme = "http"
			r.Out.URL.Host = target.Address
			r.Out.URL.Path = "/" + strings.TrimPrefix(r.Out.URL.Path, "/")
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
}
