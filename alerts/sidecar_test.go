package alerts

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// rig runs a sidecar in simulated time, between metrics that the test writes and transports that record.
type rig struct {
	t        *testing.T
	registry *prometheus.Registry
	stop     func()

	mu      sync.Mutex
	metrics string // empty makes gathering fail
	answers map[string]int
	posts   map[string][]posted
	log     bytes.Buffer
}

type posted struct {
	at      time.Time
	notices []notice
}

// hangs is an answer that never comes.
const hangs = -1

const (
	healthy = "taint_exporter_synced 1\n"
	closed  = "taint_closed_nodes_ratio 0.75\n"
	stale   = "taint_exporter_synced 0\n"
)

func start(t *testing.T, set *Set, metrics string, labels map[string]string) *rig {
	r := &rig{t: t, registry: prometheus.NewRegistry(), metrics: metrics, answers: map[string]int{"a": 200, "b": 200}, posts: map[string][]posted{}}
	s, err := NewSidecar(set, SidecarOptions{
		Alertmanagers: []Alertmanager{{URL: "http://me:hunter2@a/?token=hunter2"}, {URL: "http://b"}},
		Labels:        labels, Registerer: r.registry, Logger: slog.New(slog.NewTextHandler(&r.log, nil)),
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, sender := range s.senders {
		sender.client.http.Transport = r
	}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Run(ctx, r) })
	r.stop = func() { cancel(); running.Wait() }
	t.Cleanup(r.stop)
	// Off the whole second, so that the test never acts at the same instant as the sidecar.
	time.Sleep(time.Millisecond)
	return r
}

func (r *rig) Gather() (families []*dto.MetricFamily, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.metrics == "" {
		return nil, errors.New("broken")
	}
	parser := expfmt.NewTextParser(model.LegacyValidation)
	parsed, err := parser.TextToMetricFamilies(strings.NewReader(r.metrics))
	for _, f := range parsed {
		for _, m := range f.GetMetric() {
			m.Gauge = &dto.Gauge{Value: m.GetUntyped().Value}
		}
		families = append(families, f)
	}
	return families, err
}

func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	var notices []notice
	if err := json.NewDecoder(request.Body).Decode(&notices); err != nil || notices == nil {
		r.t.Errorf("the post is not a JSON array: %v", err)
	}
	r.mu.Lock()
	answer := r.answers[request.URL.Host]
	if answer == http.StatusOK {
		r.posts[request.URL.Host] = append(r.posts[request.URL.Host], posted{time.Now(), notices})
	}
	r.mu.Unlock()
	if answer == hangs {
		<-request.Context().Done()
		return nil, request.Context().Err()
	}
	return &http.Response{StatusCode: answer, Body: io.NopCloser(strings.NewReader(request.URL.String()))}, nil
}

func (r *rig) serve(metrics string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.metrics = metrics
}

func (r *rig) answer(host string, status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answers[host] = status
}

// take returns the host's posts since the last call.
func (r *rig) take(host string) []posted {
	r.mu.Lock()
	defer r.mu.Unlock()
	posts := r.posts[host]
	r.posts[host] = nil
	return posts
}

// after lets time pass, and checks the last post to the host. A resolved alert is in brackets.
func (r *rig) after(wait time.Duration, host string, want ...string) []notice {
	r.t.Helper()
	time.Sleep(wait)
	posts := r.take(host)
	if len(posts) == 0 {
		r.t.Fatalf("nothing was posted to %s within %s", host, wait)
	}
	last := posts[len(posts)-1]
	var got []string
	for _, n := range last.notices {
		name := string(n.Labels[model.AlertNameLabel])
		if !n.EndsAt.After(last.at) {
			name = "(" + name + ")"
		}
		got = append(got, name)
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("%s has %v, want %v", host, got, want)
	}
	return last.notices
}

const mostlyClosed = "TaintClusterMostlyClosed"

func TestAnAlertIsSentResentAndResolved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, NewSet(nil), healthy, nil)
		r.after(0, "a")
		r.serve(healthy + closed)
		first := r.after(time.Second, "a", mostlyClosed)[0]

		time.Sleep(10 * time.Minute)
		resends := r.take("a")
		if len(resends) != 10 {
			t.Errorf("%d posts in 10 minutes, want 10", len(resends))
		}
		for _, p := range resends {
			if n := p.notices[0]; !n.StartsAt.Equal(first.StartsAt) || n.EndsAt.Sub(p.at) != 4*time.Minute {
				t.Errorf("posted at %s: from %s to %s, want from %s for 4 more minutes", p.at, n.StartsAt, n.EndsAt, first.StartsAt)
			}
		}

		r.serve(healthy)
		r.after(time.Second, "a", "("+mostlyClosed+")")
		r.after(5*time.Minute, "a", "("+mostlyClosed+")")
		r.after(time.Minute, "a")

		r.serve(healthy + closed)
		if again := r.after(time.Second, "a", mostlyClosed)[0]; time.Since(again.StartsAt) > time.Second {
			t.Errorf("the second incident starts at %s", again.StartsAt)
		}
		r.stop()
		if posts := r.take("a"); len(posts) > 0 {
			t.Errorf("shutting down posted %v", posts)
		}
	})
}

func TestStaleDataRaisesAndResolvesNothing(t *testing.T) {
	for name, metrics := range map[string]string{
		"the last state is still served": stale + `taint_node_next_eviction_timestamp_seconds{node="n1",planned="false"} 1` + "\n",
		"it is withdrawn":                stale,
		"gathering fails":                "",
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := start(t, NewSet(nil), stale+closed, nil)
				r.after(time.Minute, "a") // not yet synced
				r.serve(healthy + closed)
				r.after(time.Second, "a", mostlyClosed)
				r.serve(metrics)
				r.after(5*time.Minute, "a", mostlyClosed)
				r.after(time.Second, "a", mostlyClosed, "TaintExporterStale")
				r.after(time.Hour, "a", mostlyClosed, "TaintExporterStale")
				r.serve(healthy)
				r.after(time.Second, "a", "("+mostlyClosed+")", "(TaintExporterStale)")
			})
		})
	}
}

func TestAFailingAlertmanagerDelaysNoOtherAndCatchesUp(t *testing.T) {
	for _, answer := range []int{hangs, http.StatusUnauthorized, http.StatusServiceUnavailable} {
		t.Run(fmt.Sprint(answer), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const failing = "TaintExporterNotificationsFailing"
				r := start(t, NewSet(nil), healthy, nil)
				r.answer("a", answer)
				r.serve(healthy + closed)
				r.after(time.Second, "b", mostlyClosed)
				r.after(14*time.Minute, "b", mostlyClosed)
				r.after(2*time.Minute, "b", mostlyClosed, failing)

				r.take("a")
				r.answer("a", http.StatusOK)
				r.after(20*time.Second, "a", mostlyClosed, failing)
				r.after(6*time.Minute, "b", mostlyClosed, "("+failing+")")

				r.stop()
				if n := strings.Count(r.log.String(), "Cannot post alerts"); n != 1 {
					t.Errorf("the outage is logged %d times:\n%s", n, &r.log)
				}
				counters, err := testutil.CollectAndFormat(r.registry, expfmt.TypeTextPlain, postsMetric, failedPostsMetric)
				if shown := string(counters) + r.log.String(); err != nil || strings.Contains(shown, "hunter2") || strings.Contains(shown, "me:") ||
					!strings.Contains(shown, failedPostsMetric+`{alertmanager="http://b"} 0`) || strings.Contains(shown, `{alertmanager="http://a"} 0`) {
					t.Errorf("want failures for a alone, and no credentials (%v):\n%s", err, shown)
				}
			})
		})
	}
}

func TestLabelsAndTheDemoMark(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		set := NewSet(nil)
		if err := set.Override("TaintExporterHeartbeat", Override{Enabled: new(true)}); err != nil {
			t.Fatal(err)
		}
		r := start(t, set, healthy+`taint_exporter_source_info{source="demo"} 1`+"\n"+
			fmt.Sprintf(`taint_last_eviction_timestamp_seconds{namespace="shop",key="",planned="false"} %d`+"\n", time.Now().Unix()),
			map[string]string{"cluster": "prod", "namespace": "monitoring"})
		got := r.after(0, "a", "TaintPodsEvicted", "TaintExporterHeartbeat")
		for i, want := range []string{
			`{alertname="TaintPodsEvicted", cluster="prod", namespace="shop", severity="warning", source="demo"}`,
			`{alertname="TaintExporterHeartbeat", cluster="prod", namespace="monitoring", severity="none", source="demo"}`,
		} {
			n := got[i]
			if n.Labels.String() != want || !strings.HasPrefix(n.Annotations["summary"], "[DEMO") || !strings.HasPrefix(n.Annotations["description"], "[DEMO") {
				t.Errorf("got %v, want %s marked as a demo", n, want)
			}
		}
	})
}

func TestALargeIncidentIsPostedInBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var metrics strings.Builder
		for i := range 1000 {
			fmt.Fprintf(&metrics, `taint_node_stranded_since_timestamp_seconds{node="n%d",planned="false"} 1`+"\n", i)
		}
		nodes := map[model.LabelValue]bool{}
		for _, p := range start(t, NewSet(nil), healthy+metrics.String(), nil).take("a") {
			if len(p.notices) > batchSize {
				t.Errorf("one post has %d alerts", len(p.notices))
			}
			for _, n := range p.notices {
				nodes[n.Labels["node"]] = true
			}
		}
		if len(nodes) != 1000 {
			t.Errorf("%d nodes were reported, want 1000", len(nodes))
		}
	})
}
