package faults_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// whilePaused stops the exporter, makes the change, and lets it go on after the pause.
func (s *scene) whilePaused(pause time.Duration, change func()) {
	s.exporter.Signal(s, syscall.SIGSTOP)
	defer s.exporter.Signal(s, syscall.SIGCONT)
	change()
	time.Sleep(pause)
}

func countdowns(metrics harness.Metrics, want int) error {
	if got := metrics.Select("taint_pod_eviction_timestamp_seconds"); len(got) != want {
		return fmt.Errorf("want %d countdowns, got %v", want, got)
	}
	return nil
}

func TestAPausedProcessDatesWhatItMissed(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, m mode) {
		s := newScene(t, m).watch("")
		s.whilePaused(15*time.Second, s.change)
		s.recovers(recoveryLimit)
		observed := fmt.Sprintf(`taint_pod_eviction_timestamp_seconds{namespace=%q,pod="late",basis="observed"}`, s.name)
		if got := s.exporter.Scrape(t).Select(observed); len(got) > 0 {
			t.Errorf("nobody saw this timer start: %v", got)
		}
	})
}

// Without contact, a long pause must leave the first scrape with nothing to say, and the sidecar with nothing to post.
func TestALongPauseInventsNoIncident(t *testing.T) {
	t.Parallel()
	s := newScene(t, streamingMode)
	s.plane.Apply(t, s.node("mended"), sample.Pod(s.name+"-mended/pod").TolerateFor("repair", 45).On(s.name+"-mended"))
	webhook := harness.StartWebhook(t)
	alertmanager := harness.StartAlertmanager(t, webhook.Config())
	config := harness.WriteFile(t, "config.yaml", "alerts: {TaintEvictionOverdue: {threshold: 5s}}")
	s.exporter = harness.StartExporter(t, "--kubeconfig="+s.plane.KubeconfigFor(t, s.proxy.url, s.user.TokenFile),
		"--config.file="+config, "--alertmanager.url="+alertmanager.URL, "--namespace="+s.name+"-mended")
	s.exporter.AwaitReady(t)
	s.plane.Taint(t, s.name+"-mended", "repair:NoExecute")
	harness.Eventually(t, func() error { return countdowns(s.exporter.Scrape(t), 1) })

	s.whilePaused(65*time.Second, func() {
		s.proxy.silence()
		s.plane.Taint(t, s.name+"-mended", "repair-")
	})
	harness.Consistently(t, 5*time.Second, func() error { return withdrawn(s.exporter.Scrape(t)) })
	s.proxy.heal()
	harness.Within(t, recoveryLimit, func() error {
		metrics := s.exporter.Scrape(t)
		return errors.Join(synced(metrics, 1), countdowns(metrics, 0))
	})
	for _, notification := range webhook.Notifications() {
		for _, alert := range notification.Alerts {
			if alert.Labels["alertname"] == "TaintEvictionOverdue" {
				t.Errorf("the sidecar posted %v", alert)
			}
		}
	}
}

// A watch that is open and quiet has missed nothing, however long ago its last event was.
func TestAGapStartsWhenContactIsLost(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		lose      func(*proxy)
		tolerance time.Duration
	}{
		"cut": {func(p *proxy) { p.silence(); p.cut() }, 2 * time.Second},
		// The last answer to a ping may be five seconds old.
		"silent": {(*proxy).silence, 7 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// On a server of its own no other test's changes keep the watches busy.
			s := newScene(t, mode{"quiet", false, quietPlane}).watch("")
			time.Sleep(25 * time.Second)
			lost := time.Now()
			c.lose(s.proxy)
			harness.Within(t, noticeLimit, func() error { return synced(s.exporter.Scrape(t), 0) })

			var answer struct{ LastContact time.Time }
			if _, body := s.exporter.Get(t, "/api/v1/changes"); json.Unmarshal([]byte(body), &answer) != nil {
				t.Fatalf("not an answer: %s", body)
			}
			if early := lost.Sub(answer.LastContact); early > c.tolerance || early < -inFlight {
				t.Errorf("the answer is said to be from %v before contact was lost", early)
			}
		})
	}
}

var quietPlane = harness.Shared(func(t testing.TB) *harness.ControlPlane {
	return harness.StartControlPlane(t, harness.Options{})
})
