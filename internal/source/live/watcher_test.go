package live

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := newClient(&rest.Config{Host: strings.Replace(server.URL, "//", "//user:hunter2@", 1) + "/prefix"})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

type sharedLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *sharedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *sharedLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// jsonProxy is an API server as some gateways show it: under a path, in JSON only, without streaming lists.
func jsonProxy(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	write := func(format string, object sample.NodeBuilder) {
		raw, _ := json.Marshal(object.Node) // it is valid
		_, _ = w.Write([]byte(strings.Replace(format, "OBJECT", string(raw), 1)))
	}
	resource := path.Base(r.URL.Path)
	query := r.URL.Query()
	switch {
	case !strings.HasPrefix(r.URL.Path, "/prefix/api"), resource == "leases":
		w.WriteHeader(http.StatusForbidden)
	case query.Has("sendInitialEvents"):
		w.WriteHeader(http.StatusUnprocessableEntity)
	case query.Has("watch"):
		if resource == "nodes" {
			write(`{"type":"MODIFIED","object":OBJECT}`, sample.Node("n").Taint("a:NoSchedule"))
		}
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	case resource == "nodes":
		write(`{"items":[OBJECT],"metadata":{"resourceVersion":"1"}}`, sample.Node("n"))
	default:
		write(`{"metadata":{"resourceVersion":"1"},"items":null}`, sample.Node(""))
	}
}

func TestWatchingThroughAJSONProxy(t *testing.T) {
	var log sharedLog
	w := NewWatcher(clientOf(t, jsonProxy), state.New(state.Options{}), slog.New(slog.NewTextHandler(&log, nil)))
	if view := w.View(); view.State != nil || !strings.HasPrefix(view.Problem, "reading nodes, pods") {
		t.Errorf("before the first list: %+v", view)
	}
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	go func() {
		defer stop()
		for ctx.Err() == nil {
			view := w.View()
			if view.Synced && len(report.Of(view.Snapshot(), view.Now).Taints) == 1 && strings.Contains(log.String(), "WARN") {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
	}()
	w.Run(ctx)
	if context.Cause(ctx) != context.Canceled { //nolint:errorlint // a context's own
		t.Errorf("the taint never showed: %+v", w.View())
	}
	got := log.String()
	if strings.Count(got, "Working on without leases") != 1 || strings.Contains(got, "hunter2") || strings.Contains(got, "ERROR") {
		t.Errorf("the log:\n%s", got)
	}
}

func TestASnapshotNamesWhatWentWrong(t *testing.T) {
	answer := func(code int, contentType, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			w.WriteHeader(code)
			_, _ = w.Write([]byte(body))
		}
	}
	for want, handler := range map[string]http.HandlerFunc{
		"missing permission to list nodes (list and watch are needed): not you": answer(403, "application/json", `{"message":"not you"}`),
		"does not accept the credentials":                                       answer(401, "text/plain", ""),
		"answered 502: Bad Gateway":                                             answer(502, "text/html", "<h1>"),
		`the answer is "text/html", not Kubernetes`:                             answer(200, "text/html", "<h1>Sign in"),
		"not a Kubernetes list":                                                 answer(200, "application/json", `{"ok":true}`),
		"unexpected EOF":                                                        answer(200, "application/json", `{"items":[`),
	} {
		logger := slog.New(slog.DiscardHandler)
		_, err := clientOf(t, handler).Snapshot(t.Context(), state.New(state.Options{}), logger, func(string, int) {})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// test/faults has the real server's 429, for nodes and pods.
func TestAdmissionWaitsOut429(t *testing.T) {
	var refused atomic.Bool
	client := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		if !refused.Swap(true) {
			w.Header().Set("Retry-After", "1")
			http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"items":[{"metadata":{"name":"usual"}}]}`))
	})
	classes := client.Admission(t.Context(), nil, slog.New(slog.DiscardHandler)).PriorityClasses
	if !classes.Whole || len(classes.Items) != 1 {
		t.Errorf("the priority classes are %+v", classes)
	}
}
