package exporter

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
)

// textWriter is a gatherer that can write the text format without building metric families first.
type textWriter interface{ WriteText(io.Writer) error }

// newExposition writes the usual scrape itself: text, plain or gzipped. Any other request is left to promhttp.
func newExposition(gatherers []prometheus.Gatherer, logger *slog.Logger) http.HandlerFunc {
	// prometheus.Gatherers would check every series for duplicates again.
	all := prometheus.GathererFunc(func() (families []*dto.MetricFamily, err error) {
		for _, g := range gatherers {
			some, failure := g.Gather()
			families = append(families, some...)
			err = errors.Join(err, failure)
		}
		return families, err
	})
	general := promhttp.HandlerFor(all, promhttp.HandlerOpts{
		ErrorLog:      slog.NewLogLogger(logger.Handler(), slog.LevelError),
		ErrorHandling: promhttp.ContinueOnError,
	})
	return func(w http.ResponseWriter, r *http.Request) {
		format := expfmt.NegotiateAccept(r.Header, expfmt.DefaultAcceptedFormats()...)
		encoding := r.Header.Get("Accept-Encoding")
		isText := format.FormatType() == expfmt.TypeTextPlain
		plainOrGzip := slices.Contains([]string{"", "identity", "gzip"}, encoding)
		filtered := r.URL.RawQuery != "" // promhttp filters by ?name[]=
		if !isText || !plainOrGzip || filtered {
			general.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", string(format))
		out := io.Writer(w)
		if encoding == "gzip" {
			w.Header().Set("Content-Encoding", "gzip")
			zipped := must(gzip.NewWriterLevel(w, gzip.BestSpeed))
			defer zipped.Close()
			out = zipped
		}
		for _, g := range gatherers {
			if err := writeFamilies(out, g); err != nil {
				logger.Error("Cannot gather some metrics", "err", err)
			}
		}
	}
}

// writeFamilies writes what could be gathered, even if that is not all.
func writeFamilies(w io.Writer, g prometheus.Gatherer) error {
	if quick, ok := g.(textWriter); ok {
		return quick.WriteText(w)
	}
	// Given no buffer, expfmt takes one from a pool, where it would keep the whole scrape alive.
	buffered := bufio.NewWriter(w)
	defer buffered.Flush()
	families, err := g.Gather()
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(buffered, family); err != nil {
			return err
		}
	}
	return err
}
