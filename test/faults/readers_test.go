package faults_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestManyScrapesAtOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t, streamingMode).watch("")
	var scrapers sync.WaitGroup
	for range 64 {
		scrapers.Go(func() {
			for range 2 {
				status, body, err := harness.Fetch(http.DefaultClient, s.exporter.URL+"/metrics")
				if err != nil || status != http.StatusOK {
					t.Errorf("status %d, %v", status, err)
					return
				}
				metrics, err := harness.ParseMetrics(body)
				whole := metrics.Check(map[string]float64{`taint_pending_pods{namespace="ballast"}`: ballast})
				if err := errors.Join(err, whole, synced(metrics, 1)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	func() {
		defer scrapers.Wait()
		s.change()
	}()
	s.recovers(recoveryLimit)
}

// socketBuffers is more than Linux buffers for a reader that has stopped, so the exporter's write must block.
const socketBuffers = 5 << 20

func TestSlowReaders(t *testing.T) {
	t.Parallel()
	plane := harness.StartControlPlane(t, harness.Options{})
	long := strings.Repeat("x", 60)
	plane.Apply(t, sample.Node("small"), sample.Replicas(12, "large", func(name string) sample.NodeBuilder {
		node := sample.Node(name)
		for i := range 250 {
			node.Taint(fmt.Sprintf("%[1]s.%[1]s.%[1]s.%[1]s/%s-%d=%[1]s:NoSchedule", long, name, i))
		}
		return node
	}))
	exporter := plane.StartExporter(t)

	// Readers that have stopped hold up neither changes nor other scrapes.
	for range 3 {
		beginScrape(t, exporter)
	}
	plane.Taint(t, "small", "a:NoSchedule")
	want := map[string]float64{`taint_nodes{key="a"}`: 1, `taint_node_taints`: 12*250 + 1}
	exporter.Await(t, want)

	// After SIGTERM a scrape that is under way is finished, and one that is stuck does not keep the process.
	beginScrape(t, exporter)
	underWay := beginScrape(t, exporter)
	exporter.Signal(t, syscall.SIGTERM)
	signalled := time.Now()
	harness.Eventually(t, func() error {
		conn, err := net.Dial("tcp", exporter.Address)
		if err == nil {
			return errors.Join(errors.New("the port is still open"), conn.Close())
		}
		return nil
	})
	body, err := io.ReadAll(underWay)
	if err != nil || len(body) < socketBuffers {
		t.Fatalf("the scrape that was under way brought %d bytes: %v", len(body), err)
	}
	if code := exporter.Wait(t); code != 0 || time.Since(signalled) > 30*time.Second {
		t.Errorf("exit code %d after %v, want 0 within a pod's 30 s of grace", code, time.Since(signalled))
	}
	metrics, err := harness.ParseMetrics(string(body))
	if err := errors.Join(err, metrics.Check(want)); err != nil {
		t.Error(err)
	}
}

// beginScrape reads the headers of a scrape, and leaves its body unread.
func beginScrape(t *testing.T, exporter *harness.Exporter) io.Reader {
	t.Helper()
	conn, err := net.Dial("tcp", exporter.Address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, "GET /metrics HTTP/1.1\r\nHost: exporter\r\n\r\n")
	if err := errors.Join(err, conn.SetDeadline(time.Now().Add(harness.Patience))); err != nil {
		t.Fatal(err)
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // Closing the body would read it.
	if err != nil {
		t.Fatal(err)
	}
	return response.Body
}
