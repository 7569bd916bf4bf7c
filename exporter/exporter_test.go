package exporter

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/state"
)

func TestOnlyReadinessDependsOnTheCluster(t *testing.T) {
	h := newHandler(Options{View: func() state.View { return state.View{Problem: "no route"} }, Logger: slog.New(slog.DiscardHandler)})
	for path, want := range map[string]string{"/healthz": "200 OK ok\n", "/readyz": "503 Service Unavailable not ready: no route\n"} {
		answer := httptest.NewRecorder()
		h.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
		if got := answer.Result().Status + " " + answer.Body.String(); got != want {
			t.Errorf("%s answers %q, want %q", path, got, want)
		}
	}
}

func TestATCPProbeIsNoWarning(t *testing.T) {
	causes := map[string]bool{
		"EOF":                                false,
		"read: connection reset by peer":     false,
		"remote error: tls: bad certificate": true,
	}
	for cause, warns := range causes {
		var out strings.Builder
		errorLog := serverLog{slog.New(slog.NewTextHandler(&out, nil))}
		_, _ = io.WriteString(errorLog, "http: TLS handshake error from 127.0.0.1:1: "+cause+"\n")
		if strings.Contains(out.String(), "WARN") != warns {
			t.Errorf("%s logs %q", cause, out.String())
		}
	}
}
