package harness

import (
	"net/http"
	"testing"
)

// Exporter is a running taint-exporter.
type Exporter struct {
	*Process
	// Address is host:port. URL and Client serve the methods here; change them for TLS or basic auth.
	Address, URL string
	Client       *http.Client
}

// StartExporter starts the exporter on a free port, and waits until it listens, ready or not.
func StartExporter(t testing.TB, args ...string) *Exporter {
	t.Helper()
	address := FreeAddress(t)
	process := startProcess(t, func() error { return dial(address) }, Binary(t),
		append([]string{"serve", "--web.listen-address=" + address}, args...)...)
	return &Exporter{Process: process, Address: address, URL: "http://" + address, Client: http.DefaultClient}
}

// StartExporter starts an exporter that watches this control plane, and waits until it is ready.
func (c *ControlPlane) StartExporter(t testing.TB, args ...string) *Exporter {
	t.Helper()
	e := StartExporter(t, append([]string{"--kubeconfig=" + c.Kubeconfig}, args...)...)
	e.AwaitReady(t)
	return e
}

// AwaitReady waits until /readyz answers 200.
func (e *Exporter) AwaitReady(t testing.TB) {
	t.Helper()
	e.await(t, answers(e.Client, e.URL+"/readyz"))
}

// Get requests a path, and returns the status code and the body.
func (e *Exporter) Get(t testing.TB, path string) (int, string) {
	t.Helper()
	status, body, err := Fetch(e.Client, e.URL+path)
	must(t, err)
	return status, body
}

// Scrape reads /metrics. A scrape that is malformed or holds a series twice fails the test.
func (e *Exporter) Scrape(t testing.TB) Metrics {
	t.Helper()
	body, err := fetchOK(e.Client, e.URL+"/metrics")
	must(t, err)
	metrics, err := ParseMetrics(body)
	must(t, err)
	return metrics
}

// Await scrapes until Metrics.Check passes, and returns that scrape.
func (e *Exporter) Await(t testing.TB, want map[string]float64) Metrics {
	t.Helper()
	var metrics Metrics
	e.await(t, func() error {
		t.Helper()
		metrics = e.Scrape(t)
		return metrics.Check(want)
	})
	return metrics
}
