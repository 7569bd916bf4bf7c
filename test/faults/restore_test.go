package faults_test

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// A restored server accepts a watch from a version that it never had, and sends no error.
func TestEtcdIsRestored(t *testing.T) {
	t.Parallel()
	inBothModes(t, func(t *testing.T, m mode) {
		plane := harness.StartControlPlane(t, harness.Options{StreamingLists: m.streaming})
		m.plane = func(testing.TB) *harness.ControlPlane { return plane }
		s := newScene(t, m)
		time.Sleep(time.Second) // etcd commits every 100 ms
		backup := plane.BackUp(t)

		// Each exporter is left behind in another way.
		busy := s.watch("")
		overtaken := s.another().watch("")
		unaware := s.another().watch("")
		plane.Apply(t, s.node("lost").Taint("lost:NoExecute"), sample.Pod("lost/pod").TolerateFor("lost", 3600).On(s.name+"-lost"),
			sample.DaemonSet(sample.Pod("lost/agent")))
		plane.Taint(t, s.name+"-steady", "lost:NoSchedule")
		churn(t, plane, revision(t, plane)+50)
		for _, each := range []*scene{busy, overtaken, unaware} {
			each.exporter.Await(t, map[string]float64{`taint_nodes{key="lost"}`: 2, `taint_pending_pods{namespace="churn"}`: 1})
		}
		quiet := s.another().watch("") // It sees no change before the restore.
		lost := revision(t, plane)
		overtaken.proxy.inject(func(w *stream, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
		unaware.proxy.holdOpen()

		plane.Restore(t, backup)
		s.change()
		unaware.proxy.endStreams()
		for _, each := range []*scene{busy, quiet, unaware} {
			each.forgets(`{key="lost"}`, `{namespace="lost"}`)
		}
		churn(t, plane, lost)
		overtaken.proxy.heal()
		overtaken.forgets(`{key="lost"}`, `{namespace="lost"}`)
	})
}

// another returns the same cluster, for an exporter and a proxy of its own.
func (s *scene) another() *scene {
	other := *s
	other.proxy = startProxy(s.T, s.plane)
	return &other
}

// forgets waits until the exporter shows the changed cluster, and none of the selected series but counters.
func (s *scene) forgets(selectors ...string) {
	s.Helper()
	began := time.Now()
	harness.Within(s, time.Minute, func() error {
		metrics := s.exporter.Scrape(s)
		for _, selector := range selectors {
			if left := timeless(metrics.Select(selector)); len(left) > 0 {
				return fmt.Errorf("still served: %v", left)
			}
		}
		return errors.Join(synced(metrics, 1), s.after(metrics))
	})
	s.Logf("right after %v", time.Since(began).Round(100*time.Millisecond))
	s.equalsNewExporter()
}

func revision(t *testing.T, plane *harness.ControlPlane) int {
	t.Helper()
	var nodes corev1.NodeList
	plane.List(t, &nodes, "")
	n, err := strconv.Atoi(nodes.ResourceVersion)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// churn changes a node and a pod until etcd has passed the revision.
func churn(t *testing.T, plane *harness.ControlPlane, past int) {
	t.Helper()
	node := sample.Node("churn").Node
	pod := sample.Pod("churn/pod").Pod
	plane.Kubectl(t, "create", "namespace", pod.Namespace)
	plane.Create(t, node, pod)
	for i := 0; revision(t, plane) <= past; i++ {
		plane.Update(t, node, func() { node.Annotations = map[string]string{"n": strconv.Itoa(i)} })
		plane.Update(t, pod, func() { pod.Annotations = map[string]string{"n": strconv.Itoa(i)} })
	}
}
