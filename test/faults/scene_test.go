package faults_test

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

const (
	// The exporter must notice a fault within noticeLimit, and be in sync within recoveryLimit of its end.
	noticeLimit   = 15 * time.Second
	recoveryLimit = 30 * time.Second
	// inFlight is how long a change may take to show, on a busy machine, while all is well.
	inFlight = 3 * time.Second
)

// scene is a small cluster, under names of its own on a shared control plane, and an exporter that
// watches it through a proxy. The cluster changes once, while the exporter cannot see it.
type scene struct {
	*testing.T
	mode     mode
	plane    *harness.ControlPlane
	name     string
	user     *harness.User
	proxy    *proxy
	exporter *harness.Exporter

	steadyDeadline           float64
	changeBegan, changeEnded time.Time
}

var scenes atomic.Int32

func newScene(t *testing.T, m mode) *scene {
	s := &scene{T: t, mode: m, plane: m.plane(t), name: fmt.Sprint("scene", scenes.Add(1))}
	s.user = s.plane.NewUser(t, s.name, harness.AllBut()...)
	s.proxy = startProxy(t, s.plane)
	s.plane.Apply(t,
		s.node("steady").Taint("repair:NoExecute"), s.pod("steady").On(s.name+"-steady"),
		s.node("gone").Taint("repair:NoExecute"), s.pod("gone").On(s.name+"-gone"),
		s.node("reborn").Taint("old:NoSchedule"), s.pod("reborn").On(s.name+"-steady"),
		s.node("late"), s.pod("late").On(s.name+"-late"),
		s.pod("waiting").Pin(s.name+"-reborn"),
		sample.DaemonSet(s.pod("agent").Select("scene", s.name)))
	return s
}

func (s *scene) node(name string) sample.NodeBuilder {
	return sample.Node(s.name+"-"+name).Label("scene", s.name)
}

func (s *scene) pod(name string) sample.PodBuilder {
	return sample.Pod(s.name+"/"+name).TolerateFor("repair", 3600)
}

// launch starts the exporter, by default behind the proxy.
func (s *scene) launch(server string) {
	s.exporter = harness.StartExporter(s, "--kubeconfig="+s.plane.KubeconfigFor(s, cmp.Or(server, s.proxy.url), s.user.TokenFile))
}

// watch starts the exporter and waits until it shows the cluster.
func (s *scene) watch(server string) *scene {
	s.launch(server)
	harness.Eventually(s, func() error {
		metrics := s.exporter.Scrape(s)
		s.steadyDeadline = s.deadline(metrics, "steady")
		return errors.Join(synced(metrics, 1), s.before(metrics))
	})
	lists := s.proxy.count(func(r *http.Request) bool { return isForPods(r) && !isWatch(r) })
	if server == "" && s.mode.streaming != (lists == 0) {
		s.Fatalf("the exporter sent %d LIST requests for pods, so this does not test the %s path", lists, s.mode.name)
	}
	return s
}

// change deletes a node and a pod, creates another of each anew under its old name, and starts a countdown.
func (s *scene) change() {
	s.changeBegan = time.Now()
	s.plane.Delete(s, s.pod("gone").Pod, s.node("gone").Node, s.pod("reborn").Pod, s.node("reborn").Node)
	s.plane.Apply(s, s.node("reborn").Taint("new:NoSchedule"),
		sample.Pod(s.name+"/reborn").TolerateFor("repair", 7200).On(s.name+"-steady"))
	s.plane.Taint(s, s.name+"-late", "repair:NoExecute")
	s.changeEnded = time.Now()
}

func (s *scene) before(metrics harness.Metrics) error {
	return s.shows(metrics, "old", "gone", "reborn", "steady")
}

func (s *scene) after(metrics harness.Metrics) error {
	return s.shows(metrics, "new", "late", "reborn", "steady")
}

func (s *scene) shows(metrics harness.Metrics, blamed string, countdowns ...string) error {
	metrics = metrics.Select(fmt.Sprintf("{namespace=%q}", s.name))
	var got []string
	for _, series := range metrics.Select("taint_pod_eviction_timestamp_seconds") {
		got = append(got, series.Labels["pod"])
	}
	slices.Sort(got)
	if !slices.Equal(got, countdowns) {
		return fmt.Errorf("the countdowns are for %v, want %v", got, countdowns)
	}
	return metrics.Check(map[string]float64{`taint_blocked_pods`: 1, `taint_blocked_pods{key="` + blamed + `"}`: 1})
}

func (s *scene) deadline(metrics harness.Metrics, pod string) float64 {
	return metrics.Sum(fmt.Sprintf("taint_pod_eviction_timestamp_seconds{namespace=%q,pod=%q}", s.name, pod))
}

func synced(metrics harness.Metrics, want float64) error {
	if got := metrics.Select("taint_exporter_synced"); len(got) != 1 || got[0].Value != want {
		return fmt.Errorf("want taint_exporter_synced %v, got %v", want, got)
	}
	return nil
}

// counter matches the families that tell of the past rather than of the cluster as it is.
var counter = regexp.MustCompile(`_(total|last_5m|last_hour)$`)

// withdrawn checks that nothing is said about the cluster.
func withdrawn(metrics harness.Metrics) error {
	for _, series := range metrics {
		aboutCluster := strings.HasPrefix(series.Name, "taint_") && !strings.HasPrefix(series.Name, "taint_exporter_")
		if aboutCluster && !counter.MatchString(series.Name) {
			return fmt.Errorf("%s is served", series.ID())
		}
	}
	return synced(metrics, 0)
}

// admitsFault waits until the exporter says that it is out of sync, and checks that it keeps saying so
// while it serves the last state that was whole. The fault began with the change, or else just now.
func (s *scene) admitsFault() {
	s.Helper()
	began := cmp.Or(s.changeBegan, time.Now())
	harness.Within(s, noticeLimit-time.Since(began), func() error { return synced(s.exporter.Scrape(s), 0) })
	s.Logf("out of sync after %v", time.Since(began).Round(100*time.Millisecond))
	harness.Consistently(s, 6*time.Second, func() error {
		metrics := s.exporter.Scrape(s)
		return errors.Join(synced(metrics, 0), metrics.Check(map[string]float64{`taint_pending_pods{namespace="ballast"}`: ballast}))
	})
	if status, _ := s.exporter.Get(s, "/healthz"); status != http.StatusOK {
		s.Errorf("/healthz answers %d, so the exporter would be restarted and lose its timers", status)
	}
	if status, body := s.exporter.Get(s, "/readyz"); status != http.StatusServiceUnavailable {
		s.Errorf("/readyz answers %d %q", status, body)
	}
}

// recovers waits until the exporter is in sync, which must mean that it shows the changed cluster.
func (s *scene) recovers(limit time.Duration) {
	s.Helper()
	began := time.Now()
	var (
		metrics    harness.Metrics
		staleSince time.Time
	)
	harness.Within(s, limit, func() error {
		asked := time.Now()
		metrics = s.exporter.Scrape(s)
		if err := synced(metrics, 1); err != nil {
			return err
		}
		err := s.after(metrics)
		if err != nil && staleSince.IsZero() {
			staleSince = time.Now()
		}
		if err != nil && asked.Sub(staleSince) > inFlight {
			s.Fatalf("old data is shown as fresh: %v", err)
		}
		return err
	})
	s.Logf("in sync after %v", time.Since(began).Round(100*time.Millisecond))

	if got := s.deadline(metrics, "steady"); s.steadyDeadline != 0 && got != s.steadyDeadline {
		s.Errorf("the deadline of a pod that did not change moved by %.1f s", got-s.steadyDeadline)
	}
	for pod, period := range map[string]float64{"late": 3600, "reborn": 7200} {
		// A timer starts with the change, not when the exporter hears of it. Timestamps are whole seconds.
		start := time.UnixMilli(int64(1000 * (s.deadline(metrics, pod) - period)))
		if start.Before(s.changeBegan.Truncate(time.Second)) || start.After(s.changeEnded.Add(inFlight)) {
			s.Errorf("the timer of %s is said to have started %v after the change", pod, start.Sub(s.changeEnded))
		}
	}
	s.equalsNewExporter()
}

func (s *scene) equalsNewExporter() {
	s.Helper()
	fresh := s.plane.StartExporter(s)
	defer fresh.Kill()
	// Other tests change the same control plane, so two scrapes can differ for a moment.
	harness.Eventually(s, func() error {
		if diff := gocmp.Diff(timeless(fresh.Scrape(s)), timeless(s.exporter.Scrape(s))); diff != "" {
			return fmt.Errorf("(-new exporter +this one):\n%s", diff)
		}
		return nil
	})
}

// timeless keeps what does not depend on when an exporter started: no counters, no doubts about
// the time before, and of timers, ages and findings only that they exist.
func timeless(metrics harness.Metrics) map[string]float64 {
	kept := map[string]float64{}
	for _, series := range metrics {
		if !strings.HasPrefix(series.Name, "taint_") || counter.MatchString(series.Name) || series.Name == "taint_finding_unknown" {
			continue
		}
		delete(series.Labels, "description") // it quotes times
		if strings.HasSuffix(series.Name, "_seconds") || series.Name == "taint_finding_value" {
			delete(series.Labels, "basis")
			delete(series.Labels, "source")
			series.Value = 1
		}
		kept[series.ID()] += series.Value
	}
	return kept
}
