package exporter

import (
	"compress/gzip"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/source/demo"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

func TestEveryFormatAndEncodingHasTheSameFamilies(t *testing.T) {
	view := demo.New(state.Options{}).View(time.Now())
	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.NewGauge(prometheus.GaugeOpts{Name: "other", Help: "Another gatherer's."}))
	gatherers := prometheus.Gatherers{collector.New(func() state.View { return view }, 10), registry}
	var want []string
	for _, family := range must(gatherers.Gather()) {
		want = append(want, family.GetName())
	}
	for _, format := range []expfmt.FormatType{expfmt.TypeTextPlain, expfmt.TypeProtoDelim} {
		for encoding, zipped := range map[string]bool{"": false, "gzip": true, "br, gzip": true, "gzip;q=0": false} {
			request := httptest.NewRequest(http.MethodGet, "/metrics", nil)
			answer := httptest.NewRecorder()
			request.Header = http.Header{"Accept": {string(expfmt.NewFormat(format))}, "Accept-Encoding": {encoding}}
			newExposition(gatherers, slog.New(slog.DiscardHandler))(answer, request)
			body := io.Reader(answer.Body)
			served := expfmt.ResponseFormat(answer.Header())
			if served.FormatType() != format || (answer.Header().Get("Content-Encoding") == "gzip") != zipped {
				t.Fatalf("%v is answered with %v", request.Header, answer.Header())
			}
			if zipped {
				body = must(gzip.NewReader(body))
			}
			var got []string
			for decoder := expfmt.NewDecoder(body, served); ; {
				var family dto.MetricFamily
				if err := decoder.Decode(&family); errors.Is(err, io.EOF) {
					break
				} else if err != nil {
					t.Fatal(err)
				}
				got = append(got, family.GetName())
			}
			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Errorf("%v gives %v", request.Header, got)
			}
		}
	}
}
