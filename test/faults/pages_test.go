package faults_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// overTwoPages is more objects than an informer's two pages of 500.
const overTwoPages = 1020

// inventory has the names of the objects of each kind.
type inventory struct{ Nodes, Pods, Pools []string }

func serversInventory(t *testing.T, plane *harness.ControlPlane) inventory {
	names := func(resource string) []string {
		all := strings.Fields(plane.Kubectl(t, "get", resource, "-A", "-o", "jsonpath={.items[*].metadata.name}"))
		return slices.Sorted(slices.Values(all))
	}
	return inventory{Nodes: names("nodes"), Pods: names("pods"), Pools: names("nodepools")}
}

// exportersInventory relies on every node and pool having a taint, and every pod a countdown.
func exportersInventory(metrics harness.Metrics) inventory {
	names := func(selector, label string) (all []string) {
		for _, series := range metrics.Select(selector) {
			all = append(all, series.Labels[label])
		}
		return slices.Sorted(slices.Values(all))
	}
	return inventory{
		Nodes: names(`taint_node_taints{effect="NoExecute"}`, "node"),
		Pods:  names("taint_pod_eviction_timestamp_seconds", "pod"),
		Pools: names("taint_pool_taints", "pool"),
	}
}

// oneOfEach is a node, a pod on it and a pool.
func oneOfEach(name string) sample.Cluster {
	return sample.Of(
		sample.Node(name).Taint("repair:NoExecute"),
		sample.Pod("pages/"+name).TolerateFor("repair", 3600).On(name),
		sample.NodePool(name).Taint("repair:NoSchedule"))
}

// listPath is one way in which a list can come, and an exporter that is kept to it.
type listPath struct {
	name            string
	streamed, paged bool
	proxy           *proxy
	exporter        *harness.Exporter
}

// serve refuses streaming lists as a server without the feature does. A list
// that names no version is paged by the server, as every list is while its cache fills.
func (p *listPath) serve(w *stream, r *http.Request, forward http.Handler) {
	if !p.streamed && isList(r) && isWatch(r) {
		w.WriteHeader(http.StatusUnprocessableEntity)
		return
	}
	if p.paged && isList(r) {
		query := r.URL.Query()
		query.Del("resourceVersion")
		r.URL.RawQuery = query.Encode()
	}
	forward.ServeHTTP(w, r)
}

// expect compares the exporter with the server, and checks that its lists so far have taken the path.
func (p *listPath) expect(t *testing.T, want inventory, lists int) {
	t.Helper()
	harness.Within(t, recoveryLimit+harness.Patience, func() error {
		time.Sleep(time.Second / 2)
		metrics := p.exporter.Scrape(t)
		if diff := cmp.Diff(want, exportersInventory(metrics)); diff != "" {
			return fmt.Errorf("%s (-server +exporter):\n%s", p.name, diff)
		}
		return synced(metrics, 1)
	})
	for _, resource := range []string{"/nodes", "/pods", "/nodepools"} {
		count := func(parameter string) int {
			return p.proxy.count(func(r *http.Request) bool {
				return strings.HasSuffix(r.URL.Path, resource) && r.URL.Query().Has(parameter)
			})
		}
		if later := count("continue"); p.paged != (later >= 2*lists) {
			t.Errorf("%s: %d requests for later pages of %s", p.name, later, resource)
		}
		if streams := count("sendInitialEvents"); p.streamed && streams < lists {
			t.Errorf("%s: %d streaming lists of %s", p.name, streams, resource)
		}
	}
}

// missUntilExpiry hides a change from the watches, and then has the server answer their renewal with 410.
func (p *listPath) missUntilExpiry() (expireNow func()) {
	p.proxy.stall()
	var renewed sync.Map
	p.proxy.inject(func(w *stream, r *http.Request, forward http.Handler) {
		if !isList(r) {
			if _, again := renewed.LoadOrStore(r.URL.Path, true); !again {
				expire(r)
			}
		}
		p.serve(w, r, forward)
	})
	return p.proxy.endStreams
}

func TestEveryPageIsRead(t *testing.T) {
	t.Parallel()
	plane := harness.StartControlPlane(t, harness.Options{StreamingLists: true})
	plane.Apply(t, sample.Replicas(overTwoPages, "n", oneOfEach))
	// A server forgets all versions from before its start.
	plane.APIServer.Kill()
	plane.APIServer.Start(t)
	user := plane.NewUser(t, "pages", harness.AllBut()...)

	paths := []*listPath{{name: "streamed", streamed: true}, {name: "listed whole"}, {name: "paged", paged: true}}
	want := serversInventory(t, plane)
	if len(want.Nodes) != overTwoPages || len(want.Pods) != overTwoPages || len(want.Pools) != overTwoPages {
		t.Fatalf("the server has %d nodes, %d pods and %d pools", len(want.Nodes), len(want.Pods), len(want.Pools))
	}
	for i, path := range paths {
		path.proxy = startProxy(t, plane)
		path.proxy.inject(path.serve)
		path.exporter = harness.StartExporter(t, "--kubeconfig="+plane.KubeconfigFor(t, path.proxy.url, user.TokenFile))
		path.expect(t, want, 1)

		expireNow := path.missUntilExpiry()
		// The one sorts before the first page, and the other is on the last.
		plane.Apply(t, oneOfEach(fmt.Sprint("added-", i)))
		plane.Delete(t, oneOfEach(want.Nodes[len(want.Nodes)-1]).All()...)
		expireNow()
		want = serversInventory(t, plane)
		path.name += ", after a 410"
		path.expect(t, want, 2)
		path.exporter.Kill()
	}
}
