package harness

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	maxRuns = 3
	// probePause is the time between two writes that measure the machine.
	probePause = 100 * time.Millisecond
	// requestsPerReaction is how many requests in a row a controller needs to act on a change, as for an eviction.
	requestsPerReaction = 4
	// calmFor is how long the machine must have been responsive before a case runs again.
	calmFor = 3 * time.Second
	// rerunPause keeps the cases that waited together from stalling the machine themselves.
	rerunPause = 150 * time.Millisecond
)

// RerunAfterStall runs a case whose result depends on timing, and fails the test with the error that it
// returns. The case runs again only if the machine was measured to stall while it ran: a write to the API
// server took so long that a controller could not have reacted within slack, which is how late the case lets
// things happen. It first waits for the stall to end. A failure on a responsive machine is final, and so is the third.
//
// run counts from 1, so that the case can give its objects new names. What no stall can explain should be
// reported to t directly.
func (c *ControlPlane) RerunAfterStall(t testing.TB, slack time.Duration, try func(run int) error) {
	t.Helper()
	rerunAfterStall(t, c.stalls, slack, try)
}

func rerunAfterStall(t testing.TB, meter *stallMeter, slack time.Duration, try func(run int) error) {
	t.Helper()
	meter.start()
	defer meter.stop()
	for run := 1; ; run++ {
		began := time.Now()
		err := try(run)
		if err == nil {
			return
		}
		slowest := meter.slowestSince(began).Round(time.Millisecond)
		if !isStall(slowest, slack) || run == maxRuns {
			t.Errorf("%v\n(run %d, in which the slowest write took %v)", err, run, slowest)
			return
		}
		t.Logf("running again, since the machine stalled for %v: %v", slowest, err)
		meter.awaitCalm(slack)
	}
}

func isStall(write, slack time.Duration) bool { return write*requestsPerReaction > slack }

// probeWrite changes a ConfigMap that nothing watches. A write passes through the API server, etcd and the disk.
func (c *ControlPlane) probeWrite() {
	probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "stall-probe"}}
	err := c.patch(probe, fmt.Sprintf(`{"data":{"at":"%d"}}`, time.Now().UnixNano()))
	if apierrors.IsNotFound(err) {
		// Only the time that a request takes matters here, not whether it succeeds.
		_ = do(c.request(http.MethodPost, probe, probe.Namespace).Body(probe), nil)
	}
}

// stallMeter times one probe after another for as long as any case runs. Cases that run side by side share it.
type stallMeter struct {
	probe func()
	// rerunning lets one case go at a time.
	rerunning sync.Mutex

	mu      sync.Mutex
	cases   int
	probing bool
	// ends has the time at which the meter started, and then that at which each probe ended.
	ends []time.Time
}

func (m *stallMeter) start() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cases++
	if m.probing {
		return
	}
	m.probing = true
	m.ends = []time.Time{time.Now()}
	go func() {
		for wanted := true; wanted; wanted = m.noteEnd() {
			time.Sleep(probePause)
			m.probe()
		}
	}()
}

func (m *stallMeter) stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cases--
}

// awaitCalm returns once the machine is responsive, or after Patience.
func (m *stallMeter) awaitCalm(slack time.Duration) {
	deadline := time.Now().Add(Patience)
	for isStall(m.slowestSince(time.Now().Add(-calmFor)), slack) && time.Now().Before(deadline) {
		time.Sleep(probePause)
	}
	m.rerunning.Lock()
	defer m.rerunning.Unlock()
	time.Sleep(rerunPause)
}

// noteEnd records the end of a probe, and reports whether another is wanted.
func (m *stallMeter) noteEnd() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.ends = append(m.ends, time.Now())
	m.probing = m.cases > 0
	return m.probing
}

// slowestSince includes the probe under way, and any time by which this process overslept a pause.
func (m *stallMeter) slowestSince(began time.Time) time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	slowest := time.Since(m.ends[len(m.ends)-1])
	for i := len(m.ends) - 1; i > 0 && m.ends[i].After(began); i-- {
		slowest = max(slowest, m.ends[i].Sub(m.ends[i-1]))
	}
	return max(0, slowest-probePause)
}
