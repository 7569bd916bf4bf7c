package alerts

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/model"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// rig runs a sidecar in simulated time, between a cluster that the test describes and two Alertmanagers, a and b.
type rig struct {
	*alertmanagers
	sidecar  *Sidecar
	registry *prometheus.Registry
	stop     func()
	log      bytes.Buffer
	view     atomic.Pointer[state.View]
}

// alertmanagers is a transport that keeps the latest post of each alert, by host.
type alertmanagers struct {
	t       *testing.T
	mu      sync.Mutex
	answers map[string]int // by host, or by method and host
	posts   map[string][]posted
	held    map[string]map[model.Fingerprint]notice
	// refusedNode makes a post that has an alert about it a bad request.
	refusedNode model.LabelValue
}

type posted struct {
	at      time.Time
	notices []notice
}

// hangs is an answer that never comes.
const hangs = -1

// cluster has been watched for an hour.
func cluster(parts ...sample.Part) state.View {
	return clusterListedAt(time.Now().Add(-time.Hour), parts...)
}

func clusterListedAt(at time.Time, parts ...sample.Part) state.View {
	s := state.New(state.Options{})
	kinds.Load(s, sample.Of(parts...).All(), at)
	return state.View{State: s, Source: state.SourceCluster, Synced: true}
}

var outOfContact = state.View{Source: state.SourceCluster}

// longAgo is before the clock of a synctest bubble starts.
var longAgo = time.Date(1999, time.January, 1, 0, 0, 0, 0, time.UTC)

// leaving raises TaintDisruptionStuck.
func leaving() sample.NodeBuilder {
	return sample.Node("leaving").TaintSince(longAgo, "karpenter.sh/disrupted:NoSchedule")
}

// cordoned raises TaintNodeCordonedLong for each node.
func cordoned(nodes int) sample.Cluster {
	return sample.Replicas(nodes, "n", func(name string) sample.NodeBuilder {
		return sample.Node(name).Cordon().TaintSince(longAgo, "node.kubernetes.io/unschedulable:NoSchedule")
	})
}

var bothAlertmanagers = []Alertmanager{{URL: "http://me:hunter2@a/?token=hunter2"}, {URL: "http://b"}}

func newAlertmanagers(t *testing.T) *alertmanagers {
	return &alertmanagers{
		t: t, answers: map[string]int{"a": 200, "b": 200}, posts: map[string][]posted{},
		held: map[string]map[model.Fingerprint]notice{"a": {}, "b": {}},
	}
}

func start(t *testing.T, set *Set, view state.View, labels map[string]string) *rig {
	return newAlertmanagers(t).start(set, view, SidecarOptions{Alertmanagers: bothAlertmanagers, Labels: labels})
}

func (a *alertmanagers) start(set *Set, view state.View, o SidecarOptions) *rig {
	r := &rig{alertmanagers: a, registry: prometheus.NewRegistry()}
	r.serve(view)
	r.sidecar = NewSidecar(r.registry, slog.New(slog.NewTextHandler(&r.log, nil)))
	r.reconfigure(set, o)
	ctx, cancel := context.WithCancel(a.t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.sidecar.Run(ctx, r.current) })
	r.stop = func() {
		cancel()
		running.Wait()
	}
	a.t.Cleanup(r.stop)
	// Off the whole second, so that the test never acts at the same instant as the sidecar.
	time.Sleep(time.Millisecond)
	return r
}

// connect has the clients that the sidecar is about to use talk to the test's Alertmanagers.
func (r *rig) connect() {
	r.sidecar.mu.Lock()
	defer r.sidecar.mu.Unlock()
	for _, t := range r.sidecar.next.targets {
		t.client.http.Transport = r.alertmanagers
	}
}

func (r *rig) reconfigure(set *Set, o SidecarOptions) {
	if err := r.sidecar.Configure(set, o); err != nil {
		r.t.Fatal(err)
	}
	r.connect()
}

func (r *rig) serve(view state.View) { r.view.Store(&view) }

func (r *rig) current() state.View {
	view := *r.view.Load()
	view.Now = time.Now()
	return view
}

func (a *alertmanagers) RoundTrip(request *http.Request) (*http.Response, error) {
	answer, body := a.handle(request)
	if answer == hangs {
		<-request.Context().Done()
		return nil, request.Context().Err()
	}
	return &http.Response{StatusCode: answer, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

func (a *alertmanagers) handle(request *http.Request) (answer int, body []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	host := request.URL.Host
	answer, found := a.answers[request.Method+" "+host]
	if !found {
		answer = a.answers[host]
	}
	notices := []notice{}
	switch {
	case answer != http.StatusOK:
		return answer, []byte(request.URL.String())
	case request.Method == http.MethodGet:
		notices = slices.AppendSeq(notices, maps.Values(a.held[host]))
		body, _ = json.Marshal(slices.DeleteFunc(notices, func(n notice) bool { return !n.EndsAt.After(time.Now()) }))
		return answer, body
	}
	if err := json.NewDecoder(request.Body).Decode(&notices); err != nil || notices == nil {
		a.t.Errorf("the post is not a JSON array: %v", err)
	}
	a.posts[host] = append(a.posts[host], posted{time.Now(), notices})
	for _, n := range notices {
		a.held[host][n.Labels.Fingerprint()] = n
	}
	if slices.ContainsFunc(notices, func(n notice) bool { return a.refusedNode != "" && n.Labels["node"] == a.refusedNode }) {
		return http.StatusBadRequest, nil
	}
	return answer, nil
}

func (a *alertmanagers) answer(request string, status int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.answers[request] = status
}

// take returns the host's posts since the last call.
func (a *alertmanagers) take(host string) []posted {
	a.mu.Lock()
	defer a.mu.Unlock()
	posts := a.posts[host]
	a.posts[host] = nil
	return posts
}

// after lets time pass, and checks which alerts are firing at the host, in the order of their names.
func (a *alertmanagers) after(wait time.Duration, host string, want ...string) []notice {
	a.t.Helper()
	time.Sleep(wait)
	a.mu.Lock()
	defer a.mu.Unlock()
	firing := slices.DeleteFunc(slices.Collect(maps.Values(a.held[host])), func(n notice) bool { return !n.EndsAt.After(time.Now()) })
	slices.SortFunc(firing, func(a, b notice) int { return strings.Compare(nameOf(a), nameOf(b)) })
	var got []string
	for _, n := range firing {
		got = append(got, nameOf(n))
	}
	if !slices.Equal(got, want) {
		a.t.Fatalf("%s has %v, want %v", host, got, want)
	}
	return firing
}

// throughout checks the same at every second.
func (a *alertmanagers) throughout(period time.Duration, host string, want ...string) {
	a.t.Helper()
	for range period / time.Second {
		a.after(time.Second, host, want...)
	}
}

func nameOf(n notice) string { return string(n.Labels[model.AlertNameLabel]) }
