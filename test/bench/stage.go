package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// patience replaces the harness's, which is too short for a full-size cluster on a busy machine.
const patience = 10 * time.Minute

// listPath is how a client gets its first copy of the cluster.
type listPath string

const (
	// paged is that of a server whose watch cache is off or still filling.
	paged     listPath = "paged"
	fallback  listPath = "list"
	streaming listPath = "streaming"
)

// listPaths is in the order that needs the fewest starts of the API server.
var listPaths = []listPath{paged, fallback, streaming}

// pageSize is what client-go asks for.
const pageSize = 500

func (p listPath) String() string { return string(p) }

func (p listPath) title() string {
	switch p {
	case paged:
		return "paged LIST"
	case streaming:
		return "streaming lists"
	}
	return "LIST fallback"
}

// stage is a control plane that holds a generated cluster. No controller runs, so the cluster holds still.
// It is filled once, and serves every list path.
type stage struct {
	*harness.ControlPlane
	path   listPath
	quiet  cluster
	etcd   etcd
	client *http.Client
	stored map[string]object
	// command starts the API server.
	command []string
}

// newStage fills etcd. The API server is down until the first call of serve.
func newStage(t *testing.T, nodes int) *stage {
	s := &stage{quiet: generate(nodes)}
	s.ControlPlane = harness.StartControlPlane(t, harness.Options{StreamingLists: true})
	for _, agent := range agents {
		s.Create(t, daemonSet(agent))
	}
	s.Create(t, storageClass())
	config := rest.CopyConfig(s.Config)
	config.DisableCompression = true
	config.Timeout = patience
	var err error
	s.client, err = rest.HTTPClientFor(config)
	must(t, err)

	// The API server reads a full etcd much sooner than it would follow the writes.
	s.command = commandLine(t, s.APIServer)
	s.APIServer.Kill()
	for _, arg := range s.command {
		if url, found := strings.CutPrefix(arg, "--etcd-servers="); found {
			s.etcd = newEtcd(url)
		}
	}
	log.Printf("filling etcd with %s", sizeTitle(nodes))
	s.stored = s.quiet.objects()
	_, err = s.etcd.write(difference(nil, s.stored, "/"), 100)
	must(t, err)

	help := harness.MustRun(t, s.command[0], "--help")
	// The second reads all of etcd every five minutes, and would slow whichever program met it.
	for _, gate := range []string{"DRADeviceTaints=true", "DetectCacheInconsistency=false"} {
		if name, _, _ := strings.Cut(gate, "="); strings.Contains(help, name) {
			s.command = append(s.command, "--feature-gates="+gate)
		}
	}
	return s
}

// serve has the programs that start from here on take a list path.
func (s *stage) serve(t *testing.T, path listPath) {
	// Turning streaming off in client-go spares the API server a second reading of etcd.
	t.Setenv("KUBE_FEATURE_WatchListClient", strconv.FormatBool(path != fallback))
	needsRestart := !s.APIServer.Running() || path == paged || s.path == paged
	s.path = path
	if !needsRestart {
		return
	}
	s.APIServer.Kill()
	args := s.command[1:]
	if path == paged {
		args = slices.Concat(args, []string{"--watch-cache=false", "--feature-gates=WatchList=false"})
	}
	log.Printf("starting the API server, for the %s path", path)
	s.APIServer = harness.StartProcess(t, s.command[0], args...)
	s.await(t, "/readyz")
	if path != paged {
		s.warmUp(t)
	}
}

// difference returns the edits under a key prefix that turn one set of objects into another.
func difference(from, to map[string]object, prefix string) (edits []edit) {
	for key, o := range to {
		if strings.HasPrefix(key, prefix) && from[key] != o {
			edits = append(edits, edit{key, o})
		}
	}
	for key := range from {
		if strings.HasPrefix(key, prefix) && to[key] == nil {
			edits = append(edits, edit{key: key})
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return strings.Compare(a.key, b.key) })
	return edits
}

// cached is a resource in the API server's watch cache: where etcd holds it, and where it is listed.
type cached struct{ prefix, list string }

var (
	cachedNamespaces   = cached{"/registry/namespaces/", "/api/v1/namespaces"}
	cachedNodes        = cached{"/registry/minions/", "/api/v1/nodes"}
	cachedCSINodes     = cached{"/registry/csinodes/", "/apis/storage.k8s.io/v1/csinodes"}
	cachedSlices       = cached{"/registry/resourceslices/", "/apis/resource.k8s.io/v1/resourceslices"}
	cachedVolumes      = cached{"/registry/persistentvolumes/", "/api/v1/persistentvolumes"}
	cachedClaims       = cached{"/registry/persistentvolumeclaims/", "/api/v1/namespaces/none/persistentvolumeclaims"}
	cachedDeployments  = cached{"/registry/deployments/", "/apis/apps/v1/namespaces/none/deployments"}
	cachedStatefulSets = cached{"/registry/statefulsets/", "/apis/apps/v1/namespaces/none/statefulsets"}
	cachedPods         = cached{"/registry/pods/", "/api/v1/namespaces/none/pods"}
)

// become changes the cluster in place, and waits until the API server has seen all of it.
func (s *stage) become(t *testing.T, c cluster) {
	next := c.objects()
	for _, resource := range []cached{
		cachedNamespaces, cachedNodes, cachedCSINodes, cachedSlices, cachedVolumes, cachedClaims,
		cachedDeployments, cachedStatefulSets, cachedPods,
	} {
		// A watch can only resume between revisions, so each edit gets its own.
		revision, err := s.etcd.write(difference(s.stored, next, resource.prefix), 1)
		must(t, err)
		if revision > 0 {
			s.awaitRevision(t, resource, revision)
		}
	}
	s.stored = next
}

// touch changes a node's label. A real cluster changes between any two scrapes, so none may be answered from the one before.
func (s *stage) touch(t *testing.T) {
	n := s.stored[s.quiet.nodes[1].key()].(node)
	n.touches++
	s.stored[n.key()] = n
	revision, err := s.etcd.write([]edit{{n.key(), n}}, 1)
	must(t, err)
	s.awaitRevision(t, cachedNodes, revision)
	time.Sleep(probePause) // for the watch to pass it on
}

func (s *stage) awaitRevision(t *testing.T, resource cached, revision uint64) {
	s.await(t, fmt.Sprintf("%s?fieldSelector=metadata.name=none&resourceVersion=%d", resource.list, revision))
}

func (s *stage) await(t *testing.T, path string) {
	harness.Within(t, patience, func() error {
		if !s.APIServer.Running() {
			t.Fatal("the API server has exited")
		}
		status, body, err := harness.Fetch(s.client, s.URL+path)
		if err == nil && status != http.StatusOK {
			err = fmt.Errorf("%s: %d: %.2000s", path, status, body)
		}
		return err
	})
}

// warmUp downloads every pod and discards it, so that the first program does not meet a colder server than the second.
func (s *stage) warmUp(t *testing.T) {
	log.Print("warming the API server")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/api/v1/pods?resourceVersion=0", nil)
	must(t, err)
	request.Header.Set("Accept", "application/vnd.kubernetes.protobuf")
	response, err := s.client.Do(request)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("listing pods: %s", response.Status)
	}
	bytes, err := io.Copy(io.Discard, response.Body)
	must(t, err)
	log.Printf("a list of all pods is %s", memory(float64(bytes)))
}

// collectGarbage has the API server do so now. At full size one collection takes it ten seconds
// of CPU, which would otherwise fall on about every other start, whichever program's that is.
func (s *stage) collectGarbage(t *testing.T) { s.await(t, "/debug/pprof/heap?gc=1") }

// podRequests counts the requests for the pods of all namespaces. Each page is a list.
type podRequests struct{ lists, streams float64 }

// podRequests reads the API server's own metrics.
func (s *stage) podRequests(t *testing.T) podRequests {
	_, text, err := harness.Fetch(s.client, s.URL+"/metrics")
	must(t, err)
	const (
		requests = "apiserver_request_total"
		streams  = "apiserver_watch_list_duration_seconds_count"
	)
	var wanted strings.Builder
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, requests) || strings.HasPrefix(line, streams) {
			wanted.WriteString(line)
		}
	}
	metrics, err := harness.ParseMetrics(wanted.String())
	must(t, err)
	return podRequests{
		lists:   metrics.Sum(requests + `{resource="pods",scope="cluster",verb="LIST",code="200"}`),
		streams: metrics.Sum(streams + `{resource="pods",scope="cluster"}`),
	}
}

// checkPath fails unless pods were listed since the earlier count, and by the stage's path alone.
func (s *stage) checkPath(t *testing.T, name string, before podRequests) {
	after := s.podRequests(t)
	lists := int(after.lists - before.lists)
	streams := int(after.streams - before.streams)
	pages := len(s.quiet.pods) / pageSize
	taken := map[listPath]bool{
		paged:     streams == 0 && lists >= pages,
		fallback:  streams == 0 && lists > 0 && lists < pages,
		streaming: streams > 0 && lists == 0,
	}
	if !taken[s.path] {
		t.Fatalf("%s should have taken the %s path, but the API server counts %d lists and %d streams of pods",
			name, s.path, lists, streams)
	}
	if s.path != paged && lists+streams > 1 {
		log.Printf("%s listed the pods %d times", name, lists+streams)
	}
}
