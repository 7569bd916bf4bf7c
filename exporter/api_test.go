package exporter

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

var judgedAt = time.Date(2026, 1, 31, 8, 0, 0, 0, time.UTC)

func viewOf(c sample.Cluster, options state.Options) state.View {
	known := state.New(options)
	kinds.Load(known, c.All(), judgedAt)
	return state.View{State: known, Now: judgedAt, Source: state.SourceFile, Synced: true}
}

func statusOf(view state.View) http.Handler {
	mux := http.NewServeMux()
	routeStatus(mux, func() state.View { return view }, allowAll)
	return mux
}

func request(h http.Handler, method, target string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(method, target, nil))
	return w
}

func getJSON[T any](t *testing.T, h http.Handler, method, target string, code int) (body T) {
	t.Helper()
	w := request(h, method, target)
	if w.Code != code || w.Header().Get("Content-Type") != "application/json" || w.Header().Get("Cache-Control") != "no-store" {
		t.Fatalf("%s %.80s: got %d %v %.200s, want %d and JSON that is not stored", method, target, w.Code, w.Header(), w.Body, code)
	}
	if err := json.Unmarshal(w.Body.Bytes(), &body); err != nil {
		t.Fatalf("%s: %v", target, err)
	}
	return body
}

// questions has one good request for each endpoint.
var questions = []string{
	"/api/v1/report", "/api/v1/pods/ml/notebook-0", "/api/v1/nodes", "/api/v1/nodes/repair-1", "/api/v1/taints?taint=special",
	"/api/v1/what-if?selector=pool&taint=a:NoExecute&taint=b:NoSchedule", "/api/v1/changes",
	"/api/v1/what-if?action=drain&node=gpu-1&node=general-1&force=true", "/api/v1/what-if?action=lose&node=&selector=pool",
	"/api/v1/what-if?action=roll&selector=pool&surge=0&maxUnavailable=2&cordonAll=true", "/api/v1/preflight?selector=pool&force=true",
}

func TestAPIErrors(t *testing.T) {
	h := statusOf(viewOf(sample.Incidents(judgedAt), state.Options{}))
	for _, c := range []struct {
		target           string
		code             int
		message, nearest string
	}{
		{"/api", 404, "no such route", ""},
		{"/api/v2/report", 404, "/api/v1/report", ""},
		{"/api/v1/pods/ml", 404, "no such route", ""},
		{"/api/v1/nodes/gpu1", 404, `no node "gpu1"`, "gpu-1"},
		{"/api/v1/pods/default/notebook-0", 404, "no pod", "ml/notebook-0"},
		{"/api/v1/what-if?selector=pool%3Dnone&taint=a:NoExecute", 404, "no node matches", ""},
		{"/api/v1/what-if?node=gpu-1&action=roll&surge=some", 400, "surge must be a whole number", ""},
		{"/api/v1/what-if?node=gpu-1&action=roll&surge=-1", 400, "from 0 to", ""},
		{"/api/v1/what-if?node=gpu-1&action=roll&surge=0&maxUnavailable=0", 400, "cannot start", ""},
		{"/api/v1/what-if?node=gpu-1&action=drain&cordonAll=true", 400, "only with a roll", ""},
		{"/api/v1/preflight?selector=a%3D%3D%3D", 400, "invalid selector", ""},
		{"/api/v1/preflight?node=gpu-1", 400, `unknown parameter "node"`, ""},
		{"/api/v1/taints", 400, "name one taint", ""},
		{"/api/v1/taints?taint=a&taint=b", 400, "name one taint", ""},
		{"/api/v1/taints?taint=special:Never", 400, "unknown effect", ""},
		{"/api/v1/taints?taint=spceial", 404, "no node, pool or device has", "special"},
		{"/api/v1/taints?taint=" + strings.Repeat("k", maxTaint+1), 400, "a taint is at most", ""},
		{"/api/v1/what-if?node=gpu-1", 400, "name a taint", ""},
		{"/api/v1/what-if?taint=a:NoExecute", 400, "a node or a selector", ""},
		{"/api/v1/what-if?node=gpu-1&taint=a:Never", 400, "Never", ""},
		{"/api/v1/what-if?selector=a&selector=b&taint=a:NoExecute", 400, `"selector" is given more than once`, ""},
		{"/api/v1/what-if?node=gpu-1&taint=a:NoExecute,b:NoExecute", 400, "cannot hold a comma or a space", ""},
		{"/api/v1/what-if?node=gpu-1&taint=a:NoExecute+b:NoExecute", 400, "cannot hold a comma or a space", ""},
		{"/api/v1/what-if?node=gpu-1&taint=++", 400, "a taint is blank", ""},
		{"/api/v1/what-if?node=gpu-1,gpu-2&action=drain", 400, "cannot hold a comma or a space", ""},
		{"/api/v1/what-if?node=gpu-1&node=gpu2&action=drain", 404, "no node", "gpu-2"},
		{"/api/v1/what-if?node=gpu-1&action=delete", 400, "taint, drain, roll or lose", ""},
		{"/api/v1/what-if?node=gpu-1&action=lose&taint=a-", 400, "no taint", ""},
		{"/api/v1/what-if?node=gpu-1&action=lose&force=true", 400, "only with a drain", ""},
		{"/api/v1/what-if?node=gpu-1&action=drain&force=please", 400, "true or false", ""},
		{"/api/v1/what-if?node=gpu-1" + strings.Repeat("&taint=a-", 21), 400, "at most 20 taints", ""},
		{"/api/v1/what-if?taint=a-&node=" + strings.Repeat("n", maxName+1), 400, "at most 253 bytes", ""},
		{"/api/v1/nodes/" + strings.Repeat("n", maxName), 404, "no node", ""},
		{"/api/v1/nodes/" + strings.Repeat("n", maxName+1), 400, "at most 253 bytes", ""},
		{"/api/v1/pods/" + strings.Repeat("n", maxName+1) + "/a", 400, "at most 253 bytes", ""},
		{"/api/v1/nodes?search=" + strings.Repeat("n", maxQuery), 400, "query is longer", ""},
		{"/api/v1/nodes?search=%zz", 400, "cannot read the query", ""},
		{"/api/v1/report?namespace=shop", 400, `unknown parameter "namespace"; this route takes limit`, ""},
		{"/api/v1/report?limit=0", 400, "from 1 to 10000", ""},
		{"/api/v1/report?limit=10001", 400, "from 1 to 10000", ""},
		{"/api/v1/report?limit=", 400, "from 1 to 10000", ""},
	} {
		if got := getJSON[failure](t, h, "GET", c.target, c.code); !strings.Contains(got.Error, c.message) || got.Nearest != c.nearest {
			t.Errorf("%.80s: got %+v, want %q and nearest %q", c.target, got, c.message, c.nearest)
		}
	}
	for _, target := range questions {
		getJSON[failure](t, h, "POST", target, http.StatusMethodNotAllowed)
		if got := request(h, "DELETE", target).Header().Get("Allow"); got != "GET, HEAD" {
			t.Errorf("%s allows %q", target, got)
		}
	}
}

func TestAPISaysHowFarItCanBeTrusted(t *testing.T) {
	if len(questions) < len(endpoints) {
		t.Fatalf("%d questions for %d endpoints", len(questions), len(endpoints))
	}
	stale := viewOf(sample.Incidents(judgedAt), state.Options{})
	stale.Synced = false
	stale.Problem = "connection refused"
	before := statusOf(state.View{Problem: "pods are forbidden"})
	during := statusOf(stale)
	for _, target := range questions {
		got := getJSON[failure](t, before, "GET", target, http.StatusServiceUnavailable)
		if !strings.Contains(got.Error, "pods are forbidden") {
			t.Errorf("%s before the first sync: %+v", target, got)
		}
		if got := getJSON[api.Answer](t, during, "GET", target, http.StatusOK); got.Synced || got.Problem != stale.Problem {
			t.Errorf("%s while stale: %+v", target, got)
		}
	}
}

func TestAPISaysWhenItCutsAList(t *testing.T) {
	h := statusOf(viewOf(sample.Replicas(maxLimit+1, "node", sample.Node), state.Options{}))
	for query, want := range map[string]struct{ listed, total int }{
		"":                            {maxLimit, maxLimit + 1},
		"?limit=3":                    {3, maxLimit + 1},
		"?search=node-1000&limit=3":   {3, 3},
		"?search=node-1000&limit=2":   {2, 3},
		"?search=nothing&limit=10000": {0, 0},
	} {
		got := getJSON[api.NodeList](t, h, "GET", "/api/v1/nodes"+query, http.StatusOK)
		if len(got.Nodes) != want.listed || got.Totals["nodes"] != want.total || got.Truncated != (want.listed < want.total) {
			t.Errorf("%q: %d of %v nodes, truncated %t; want %+v", query, len(got.Nodes), got.Totals, got.Truncated, want)
		}
	}
}

func TestAPIObeysFiltersAndRedaction(t *testing.T) {
	everything := func(options state.Options) (all string) {
		view := viewOf(sample.Incidents(judgedAt), options)
		// These two reach the timeline.
		pod := sample.Pod("shop/late").On("general-2")
		state.Pods.Set(view.State, record.NewPod(pod.Pod), state.Live(judgedAt))
		state.Nodes.Set(view.State, record.NewNode(sample.Node("general-2").Taint("late=value1:NoExecute").Node), state.Live(judgedAt))
		state.Pods.Set(view.State, record.NewPod(pod.Evicted(judgedAt).Pod), state.Live(judgedAt))
		h := statusOf(view)
		for _, target := range questions {
			all += string(getJSON[json.RawMessage](t, h, "GET", target, http.StatusOK))
		}
		return all
	}
	narrow := state.Options{ExcludeNamespaces: []string{"shop"}, RedactValues: true}
	open := everything(state.Options{})
	hidden := everything(narrow)
	for _, secret := range []string{`"shop"`, "cache-0", `"pod":"late"`, "value1", `"GPU"`} {
		if !strings.Contains(open, secret) || strings.Contains(hidden, secret) {
			t.Errorf("%s: shown without the options %t, and with them %t",
				secret, strings.Contains(open, secret), strings.Contains(hidden, secret))
		}
	}
	h := statusOf(viewOf(sample.Incidents(judgedAt), narrow))
	getJSON[failure](t, h, "GET", "/api/v1/pods/shop/cache-0", http.StatusNotFound)
	if got := getJSON[api.NodeList](t, h, "GET", "/api/v1/nodes?search=value1", http.StatusOK); len(got.Nodes) > 0 {
		t.Errorf("a search finds a redacted value: %+v", got.Nodes)
	}
}

// flood makes n requests at once to an API whose answers take cost. It returns
// the count of each status, and when each answer began.
func flood(n int, cost time.Duration) (h http.Handler, codes map[int]int, began []time.Duration) {
	var mu sync.Mutex
	start := time.Now()
	view := viewOf(sample.Of(), state.Options{})
	mux := http.NewServeMux()
	routeAPI(mux, func() state.View {
		mu.Lock()
		began = append(began, time.Since(start))
		mu.Unlock()
		time.Sleep(cost)
		return view
	}, allowAll)
	codes = map[int]int{}
	var all sync.WaitGroup
	for range n {
		all.Go(func() {
			code := request(mux, "GET", "/api/v1/report").Code
			mu.Lock()
			defer mu.Unlock()
			codes[code]++
		})
	}
	all.Wait()
	return mux, codes, began
}

func TestAFloodLeavesTheStateFreeHalfOfTheTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const cost = 100 * time.Millisecond
		h, codes, began := flood(200, cost)
		if codes[http.StatusOK] != maxQueued || codes[http.StatusTooManyRequests] != 200-maxQueued {
			t.Errorf("got %v, want %d answers and the rest refused", codes, maxQueued)
		}
		for i, at := range began {
			if want := time.Duration(i) * 2 * cost; at != want {
				t.Errorf("answer %d began at %v, want %v", i, at, want)
			}
		}
		getJSON[api.Answer](t, h, "GET", "/api/v1/report", http.StatusOK)
	})
}

func TestARequestDoesNotWaitForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, codes, began := flood(5, 5*time.Second)
		if !slices.Equal(began, []time.Duration{0, 10 * time.Second}) || codes[http.StatusTooManyRequests] != 3 {
			t.Errorf("answers began at %v with %v, want two, and three that gave up after %v", began, codes, maxWait)
		}
	})
}

func TestTheQueueOutlivesAPanic(t *testing.T) {
	q := newQueue()
	func() {
		defer func() { _ = recover() }() // as the HTTP server does
		_ = q.serve(t.Context(), func() ([]byte, error) { panic("a bug") }, nil)
	}()
	if err := q.serve(t.Context(), func() ([]byte, error) { return nil, nil }, func([]byte) {}); err != nil {
		t.Errorf("the turn was never given back: %v", err)
	}
}

func TestSlowReadersHoldABoundedNumberOfBytes(t *testing.T) {
	// Beside those being sent, one answer may wait for room.
	for size, mostHeld := range map[int]int{1 << 10: 8, maxUnsentBytes / 4: 5, maxUnsentBytes + 1: 2} {
		synctest.Test(t, func(t *testing.T) {
			q := newQueue()
			body := make([]byte, size)
			var made, sent atomic.Int32
			work := func() ([]byte, error) {
				made.Add(1)
				return body, nil
			}
			send := func([]byte) {
				time.Sleep(time.Second)
				sent.Add(1)
			}
			var all sync.WaitGroup
			for range 8 {
				all.Go(func() { _ = q.serve(t.Context(), work, send) })
			}
			time.Sleep(time.Second / 2)
			if int(made.Load()) != mostHeld {
				t.Errorf("%d answers of %d bytes are in memory, want %d", made.Load(), size, mostHeld)
			}
			all.Wait()
			if sent.Load() != 8 {
				t.Errorf("%d of 8 answers of %d bytes were sent", sent.Load(), size)
			}
		})
	}
}

func TestAQuestionStopsWhenItsClientGoes(t *testing.T) {
	view := viewOf(sample.Incidents(judgedAt), state.Options{})
	for _, target := range []string{"what-if?action=drain&selector=pool", "what-if?action=roll&selector=pool", "preflight"} {
		ctx, hangUp := context.WithCancel(t.Context())
		mux := http.NewServeMux()
		begun := 0
		routeAPI(mux, func() state.View {
			begun++
			hangUp() // its turn has come by now
			return view
		}, allowAll)
		ask := func() string {
			w := httptest.NewRecorder()
			mux.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodGet, "/api/v1/"+target, nil))
			return w.Body.String()
		}
		if got := ask(); !strings.Contains(got, context.Canceled.Error()) {
			t.Errorf("%s was answered to the end: %.200s", target, got)
		}
		ask()
		if begun != 1 {
			t.Errorf("%s was begun for a client that had gone", target)
		}
	}
}

func TestClosingTheConnectionEndsAQuestionAndFreesItsTurn(t *testing.T) {
	ctx, hangUp := context.WithCancel(t.Context())
	endless := endpoint{answer: func(ctx context.Context, _ state.View, _ question) ([]byte, error) {
		hangUp()
		select {
		case <-ctx.Done():
		case <-time.After(maxWait):
			t.Error("the question ran on")
		}
		return nil, ctx.Err()
	}}
	queue := newQueue()
	handle := endless.handler(func() state.View { return state.View{} }, queue)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _ = handle(w, r) }))
	response, err := server.Client().Do(must(http.NewRequestWithContext(ctx, http.MethodGet, server.URL, nil)))
	if err == nil {
		response.Body.Close()
		t.Error("a client that hung up got an answer")
	}
	server.Close() // waits for the handler
	if err := queue.serve(t.Context(), func() ([]byte, error) { return nil, nil }, func([]byte) {}); err != nil {
		t.Errorf("the next question: %v", err)
	}
}

func TestTermsNeedNoCluster(t *testing.T) {
	h := statusOf(state.View{})
	tables := getJSON[map[string]terms.Table[string]](t, h, "GET", termsPath, http.StatusOK)
	if got := tables["verdicts"].Of("blocked"); got.Label != "Blocked" || got.Tone != terms.Bad || got.Runbook == "" {
		t.Errorf("the verdict blocked is %+v", got)
	}
}
