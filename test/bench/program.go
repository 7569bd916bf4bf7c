package main

import (
	"bytes"
	"cmp"
	"debug/buildinfo"
	"fmt"
	"log"
	"net"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// peerFamilies are those of kube-state-metrics that tell of taints, tolerations and scheduling.
var peerFamilies = []string{
	"kube_node_spec_taint", "kube_node_spec_unschedulable", "kube_pod_info",
	"kube_pod_tolerations", "kube_pod_status_scheduled_time", "kube_pod_status_unschedulable",
}

// Both programs are scraped with the same headers. The peer ignores a request for gzip unless told otherwise,
// so only plain scrapes compare like with like.
const (
	accept     = "text/plain;version=0.0.4"
	plain      = "identity"
	compressed = "gzip"
)

const (
	pollInterval = 100 * time.Millisecond
	// One start, or one scrape, would measure little but the machine's noise.
	timedStarts  = 3
	timedScrapes = 11
)

// program is the exporter or its peer, once a scrape has held the whole cluster.
type program struct {
	*harness.Process
	name, url string
	body      bytes.Buffer // of the latest scrape
	// From its start to the end of that first scrape.
	ready, readyCPU time.Duration
}

const exporterName = "taint-exporter"

func requireOrdinaryBuild(t *testing.T) {
	if slices.Contains(buildInfo(t, harness.Binary(t)).Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Fatalf("%s was built with -race, which multiplies its memory and time", harness.Binary(t))
	}
}

func (s *stage) startExporter(t *testing.T, flags ...string) *program {
	address := harness.FreeAddress(t)
	synced := func(body []byte) bool { return bytes.Contains(body, []byte("\ntaint_exporter_synced 1\n")) }
	return s.start(t, exporterName, address, synced, harness.Binary(t),
		append([]string{"serve", "--kubeconfig=" + s.Kubeconfig, "--web.listen-address=" + address}, flags...))
}

func peerBinary() string { return harness.Path(".tools", "bin", "kube-state-metrics") }

func (s *stage) startPeer(t *testing.T) *program {
	address := harness.FreeAddress(t)
	flags := []string{"--kubeconfig=" + s.Kubeconfig, "--resources=nodes,pods", "--metric-allowlist=" + strings.Join(peerFamilies, ",")}
	for prefix, address := range map[string]string{"--": address, "--telemetry-": harness.FreeAddress(t)} {
		host, port, err := net.SplitHostPort(address)
		must(t, err)
		flags = append(flags, prefix+"host="+host, prefix+"port="+port)
	}
	whole := func(body []byte) bool {
		return bytes.Count(body, []byte("\nkube_pod_info{")) == len(s.quiet.pods) &&
			bytes.Count(body, []byte("\nkube_node_spec_unschedulable{")) == len(s.quiet.nodes)
	}
	return s.start(t, "kube-state-metrics", address, whole, peerBinary(), flags)
}

// startInTurns starts each program several times, on an idle server. It returns the last of each, still running, with the median times.
func (s *stage) startInTurns(t *testing.T, rounds int, starters ...func() *program) []*program {
	running := make([]*program, len(starters))
	ready := make([][]time.Duration, len(starters))
	readyCPU := make([][]time.Duration, len(starters))
	for range rounds {
		for i, start := range starters {
			if running[i] != nil {
				running[i].Kill()
			}
			s.collectGarbage(t)
			settle(t, s.APIServer, longPause)
			running[i] = start()
			settle(t, running[i].Process, briefPause)
			ready[i] = append(ready[i], running[i].ready)
			readyCPU[i] = append(readyCPU[i], running[i].readyCPU)
		}
	}
	for i, p := range running {
		p.ready = median(ready[i])
		p.readyCPU = median(readyCPU[i])
	}
	return running
}

func (s *stage) start(t *testing.T, name, address string, whole func([]byte) bool, binary string, args []string) *program {
	requests := s.podRequests(t)
	log.Printf("starting %s", name)
	began := time.Now()
	p := &program{Process: harness.StartProcess(t, binary, args...), name: name, url: "http://" + address + "/metrics"}
	for p.fetch(plain) != nil || !whole(p.body.Bytes()) {
		if !p.Running() || time.Since(began) > patience {
			t.Fatalf("%s did not get ready", name)
		}
		time.Sleep(pollInterval)
	}
	p.ready = time.Since(began)
	p.readyCPU = cpuTime(t, p.Process)
	log.Printf("%s was ready after %s", name, seconds(p.ready.Seconds()))
	s.checkPath(t, name, requests)
	return p
}

// fetch scrapes into p.body, and leaves the answer as it was sent.
func (p *program) fetch(encoding string) error {
	request, err := http.NewRequest(http.MethodGet, p.url, nil)
	if err != nil {
		return err
	}
	request.Header = http.Header{"Accept": {accept}, "Accept-Encoding": {encoding}}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", p.name, response.Status)
	}
	p.body.Reset()
	_, err = p.body.ReadFrom(response.Body)
	return err
}

// shows scrapes, and reports whether the answer holds the text.
func (p *program) shows(t *testing.T, text string) bool {
	must(t, p.fetch(plain))
	return bytes.Contains(p.body.Bytes(), []byte(text))
}

// scrapeInTurns scrapes one program after the other, round after round, so that a slow spell of the machine
// falls on all alike. It returns for each how many seconds its scrapes took to the last byte, and its CPU time for one.
func (s *stage) scrapeInTurns(t *testing.T, encoding string, programs ...*program) (times [][]float64, cpu []float64) {
	times = make([][]float64, len(programs))
	cpu = make([]float64, len(programs))
	for range timedScrapes {
		for i, p := range programs {
			s.touch(t)
			before := cpuTime(t, p.Process)
			began := time.Now()
			must(t, p.fetch(encoding))
			times[i] = append(times[i], time.Since(began).Seconds())
			// Its garbage is its own cost, and must not slow the next program.
			settle(t, p.Process, briefPause)
			cpu[i] += (cpuTime(t, p.Process) - before).Seconds() / timedScrapes
		}
	}
	return times, cpu
}

// metrics parses the latest scrape, which must be a plain one.
func (p *program) metrics(t *testing.T) harness.Metrics {
	metrics, err := harness.ParseMetrics(p.body.String())
	must(t, err)
	return metrics
}

// series counts those of the latest scrape, which must be a plain one.
func (p *program) series() (n int) {
	for line := range bytes.Lines(p.body.Bytes()) {
		if line[0] != '#' && line[0] != '\n' {
			n++
		}
	}
	return n
}

// awaitCounts scrapes until the exporter has caught up with a change.
func (p *program) awaitCounts(t *testing.T, want counts) {
	harness.Eventually(t, func() error {
		must(t, p.fetch(plain))
		return want.check(p.metrics(t))
	})
}

// awaitStormOfEvents scrapes until the exporter has written Events, and has had to leave out most of the countdowns.
func (p *program) awaitStormOfEvents(t *testing.T, countdowns int) {
	harness.Eventually(t, func() error {
		must(t, p.fetch(plain))
		m := p.metrics(t)
		written := m.Sum("taint_exporter_events_written_total")
		leftOut := m.Sum("taint_exporter_events_left_out_pods")
		if written == 0 || leftOut < float64(countdowns/2) {
			return fmt.Errorf("%v Events are written and %v pods left out, with %d countdowns", written, leftOut, countdowns)
		}
		return nil
	})
}

func buildInfo(t *testing.T, binary string) *debug.BuildInfo {
	info, err := buildinfo.ReadFile(binary)
	must(t, err)
	return info
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }
