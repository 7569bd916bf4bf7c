package exporter

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// A visitor is the two ends of a connection, and the Host that is sent over it.
type visitor struct{ from, to, host string }

func (v visitor) get(h http.Handler, target string) *httptest.ResponseRecorder {
	local := net.TCPAddrFromAddrPort(netip.MustParseAddrPort(v.to + ":10466"))
	ctx := context.WithValue(context.Background(), http.LocalAddrContextKey, local)
	r := httptest.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	r.RemoteAddr = v.from + ":50000"
	r.Host = v.host
	r.Header.Set("X-Forwarded-For", "127.0.0.1")
	r.Header.Set("X-Forwarded-Host", "localhost")
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func TestOnlyALocalVisitorSeesTheStatusByDefault(t *testing.T) {
	view := viewOf(sample.Incidents(judgedAt), state.Options{})
	options := Options{View: func() state.View { return view }, Logger: slog.New(slog.DiscardHandler)}
	byDefault := newHandler(options)
	options.ExposeStatus = true
	exposed := newHandler(options)

	private := slices.Concat(questions, []string{"/", termsPath})
	public := []string{"/metrics", "/healthz", "/readyz", "/runbooks/", "/runbooks/TaintPodsBlocked", "/assets/runbook.css"}
	for v, isLocal := range map[visitor]bool{
		{"127.0.0.1", "127.0.0.1", "localhost:10466"}:                   true,
		{"127.0.0.1", "127.0.0.1", "LocalHost."}:                        true,
		{"127.0.0.1", "127.0.0.2", "127.0.0.2:8080"}:                    true,
		{"[::1]", "[::1]", "[::1]:10466"}:                               true,
		{"[::1]", "[::1]", "[::1]"}:                                     true,
		{"[::ffff:127.0.0.1]", "[::ffff:127.0.0.1]", "localhost:10466"}: true,

		{"192.0.2.7", "192.0.2.1", "192.0.2.1:10466"}:          false,
		{"192.0.2.7", "192.0.2.1", "localhost:10466"}:          false,
		{"[2001:db8::7]", "[2001:db8::1]", "[::1]:10466"}:      false,
		{"127.0.0.6", "192.0.2.1", "localhost"}:                false, // a service mesh's proxy
		{"192.0.2.7", "127.0.0.1", "localhost"}:                false, // a node that routes to loopback
		{"127.0.0.1", "127.0.0.1", "example.com:10466"}:        false,
		{"127.0.0.1", "127.0.0.1", "localhost.example.com"}:    false,
		{"127.0.0.1", "127.0.0.1", "127.0.0.1.example.com:80"}: false,
		{"127.0.0.1", "127.0.0.1", "0.0.0.0:10466"}:            false,
		{"127.0.0.1", "127.0.0.1", ""}:                         false,
	} {
		for _, target := range private {
			w := v.get(byDefault, target)
			refused := w.Code == http.StatusForbidden && strings.Contains(w.Body.String(), "--web.expose-status")
			if (isLocal && w.Code != http.StatusOK) || (!isLocal && !refused) {
				t.Errorf("%+v asks for %s: %d %.200s", v, target, w.Code, w.Body)
			}
			if w := v.get(exposed, target); w.Code != http.StatusOK {
				t.Errorf("with the flag, %+v asks for %s: %d", v, target, w.Code)
			}
		}
		for _, target := range public {
			if w := v.get(byDefault, target); w.Code != http.StatusOK {
				t.Errorf("%+v asks for %s: %d", v, target, w.Code)
			}
		}
	}
	// The request has no local address at all.
	getJSON[failure](t, byDefault, "GET", "http://localhost/api/v1/report", http.StatusForbidden)
}
