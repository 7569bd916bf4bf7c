package exporter

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

func TestScrapesThatWaitTogetherShareOneFreshRendering(t *testing.T) {
	var gathers atomic.Int32
	entered := make(chan struct{})
	release := make(chan struct{})
	registry := prometheus.NewRegistry()
	opts := prometheus.GaugeOpts{Name: "gathers", Help: strings.Repeat("x", 3*chunkSize)}
	registry.MustRegister(prometheus.NewGaugeFunc(opts, func() float64 {
		n := gathers.Add(1)
		if n == 1 {
			close(entered)
			<-release
		}
		return float64(n)
	}))
	h := newMetricsHandler([]prometheus.Gatherer{registry}, slog.New(slog.DiscardHandler))
	var scrapes sync.WaitGroup
	scrape := func(first bool) {
		scrapes.Go(func() {
			answer := httptest.NewRecorder()
			h.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/metrics", nil))
			if body := answer.Body.String(); len(body) < 3*chunkSize || strings.HasSuffix(body, "gathers 1\n") != first {
				t.Errorf("got %d bytes that end in %q", len(body), body[max(len(body)-20, 0):])
			}
		})
	}
	scrape(true)
	<-entered
	for range 20 {
		scrape(false)
	}
	for len(h.readers) < 21 {
		time.Sleep(time.Millisecond)
	}
	close(release)
	scrapes.Wait()
	if gathers.Load() > 10 {
		t.Errorf("21 scrapes took %d gathers", gathers.Load())
	}
}
