// Package exporter serves a cluster over HTTP: metrics, probes, the JSON API and the status page.
package exporter

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/exporter-toolkit/web"

	"github.com/taint-exporter/taint-exporter/internal/state"
)

// shutdownGrace lets scrapes finish, well within the 30 s that a pod is given.
const shutdownGrace = 10 * time.Second

// Options say what to serve, and where.
type Options struct {
	View func() state.View
	// Gatherers must not share a metric name.
	Gatherers []prometheus.Gatherer
	Web       *web.FlagConfig
	// DisableStatus turns off the status page and the API.
	DisableStatus bool
	// ExposeStatus serves them to other machines too.
	ExposeStatus bool
	Logger       *slog.Logger
}

// Serve listens until the context ends, and then lets open requests finish.
func Serve(ctx context.Context, o Options) error {
	if err := web.Validate(*o.Web.WebConfigFile); err != nil {
		return fmt.Errorf("cannot use the web configuration %s: %w", *o.Web.WebConfigFile, err)
	}
	server := &http.Server{
		Handler:           newHandler(o),
		ReadHeaderTimeout: 10 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       5 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          log.New(serverLog{o.Logger}, "", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.ListenAndServe(server, o.Web, o.Logger) }()
	select {
	case err := <-failed:
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "listen" {
			return fmt.Errorf("%w; choose another address with --web.listen-address", err)
		}
		return fmt.Errorf("cannot serve: %w", err)
	case <-ctx.Done():
	}
	o.Logger.Info("Shutting down")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		o.Logger.Warn("Cutting off requests that did not finish in time")
		return server.Close()
	}
	return nil
}

// serverLog takes net/http's own complaints.
type serverLog struct{ logger *slog.Logger }

func (l serverLog) Write(line []byte) (int, error) {
	text := strings.TrimSpace(string(line))
	level := slog.LevelWarn
	// A TCP probe hangs up before the handshake, every few seconds.
	hungUp := strings.HasSuffix(text, ": EOF") || strings.HasSuffix(text, "connection reset by peer")
	if hungUp && strings.Contains(text, "TLS handshake error") {
		level = slog.LevelDebug
	}
	l.logger.Log(context.Background(), level, "The HTTP server met an error", "err", text)
	return len(line), nil
}

func newHandler(o Options) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", newMetricsHandler(o.Gatherers, o.Logger))
	// Liveness does not depend on the API server: a restart would not mend it, and would lose the timers.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { writeText(w, http.StatusOK, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) { writeReadiness(w, o.View()) })
	if !o.DisableStatus {
		allow := allowLocal
		if o.ExposeStatus {
			allow = allowAll
		}
		routeStatus(mux, o.View, allow)
	}
	return mux
}

func writeReadiness(w http.ResponseWriter, view state.View) {
	switch {
	case !view.Synced:
		writeText(w, http.StatusServiceUnavailable, "not ready: "+view.Problem)
	case view.Source == state.SourceDemo:
		writeText(w, http.StatusOK, "ok: this is the demo, not a real cluster")
	default:
		writeText(w, http.StatusOK, "ok")
	}
}

func writeText(w http.ResponseWriter, code int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(code)
	_, _ = fmt.Fprintln(w, text) // the client has gone
}
