package countdowns_test

import (
	"cmp"
	"fmt"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// history is what happens to one node and its pods.
type history struct {
	node  string
	pods  []sample.PodBuilder
	steps []step

	// The steps count from start. performed holds when each really ended.
	start     time.Time
	performed []time.Time
}

type step struct {
	second int
	action
}

type action struct {
	what string
	do   func(t *testing.T, plane *harness.ControlPlane, h *history)
}

func taint(specs ...string) action {
	return action{fmt.Sprint("taint ", specs), func(t *testing.T, plane *harness.ControlPlane, h *history) {
		plane.Taint(t, h.node, specs...)
	}}
}

func taintAddedAnHourAgo(spec string) action {
	return action{"taint " + spec, func(t *testing.T, plane *harness.ControlPlane, h *history) {
		node := sample.Node(h.node)
		plane.Update(t, node.Node, func() { node.TaintSince(time.Now().Add(-time.Hour), spec) })
	}}
}

func deleteNode() action {
	return action{"delete the node", func(t *testing.T, plane *harness.ControlPlane, h *history) {
		plane.Delete(t, sample.Node(h.node).Node)
	}}
}

func bind(pod int) action {
	return action{fmt.Sprint("bind pod ", pod), func(t *testing.T, plane *harness.ControlPlane, h *history) {
		plane.Bind(t, id(h.pods[pod]), h.node)
	}}
}

// setSeconds edits the pod's first toleration; nil removes its period.
func setSeconds(pod int, seconds *int64) action {
	return action{fmt.Sprintf("give pod %d %s", pod, period(seconds)), func(t *testing.T, plane *harness.ControlPlane, h *history) {
		edited := h.pods[pod].DeepCopy()
		plane.Update(t, edited, func() { edited.Spec.Tolerations[0].TolerationSeconds = seconds })
	}}
}

func id(pod sample.PodBuilder) string { return pod.Namespace + "/" + pod.Name }

func period(seconds *int64) string {
	if seconds == nil {
		return "for ever"
	}
	return fmt.Sprint(*seconds, " s")
}

// stage plays histories side by side in one namespace of the shared control plane, before one exporter.
type stage struct {
	*witness
	plane     *harness.ControlPlane
	exporter  *harness.Exporter
	namespace string

	playing sync.WaitGroup
	cases   int
}

func newStage(t *testing.T, namespace string) *stage {
	s := &stage{plane: sharedPlane(t), namespace: namespace}
	s.exporter = s.plane.StartExporter(t, "--namespace="+namespace)
	s.witness = newWitness(t, s.exporter, s.plane.WatchDeletions(t), reaction)
	return s
}

// start runs a case beside the others. Each run of it gets the name of a new node.
func (s *stage) start(t *testing.T, name string, try func(t *testing.T, node string) error) {
	s.cases++
	number := s.cases
	// A subtest may fail from its own goroutine, and unlike a parallel one does not wait for a turn.
	s.playing.Go(func() {
		t.Run(name, func(t *testing.T) {
			s.plane.RerunAfterStall(t, reaction, func(run int) error {
				return try(t, fmt.Sprintf("%s-%d-%d", s.namespace, number, run))
			})
		})
	})
	time.Sleep(150 * time.Millisecond) // So that the requests do not come in bursts.
}

// play creates the history's objects, and performs its steps.
func (s *stage) play(t *testing.T, h *history) error {
	s.plane.Apply(t, sample.Node(h.node))
	for _, pod := range h.pods {
		s.plane.Apply(t, pod)
	}
	h.start = time.Now().Add(time.Second)
	for _, step := range h.steps {
		due := h.start.Add(time.Duration(step.second) * time.Second)
		time.Sleep(time.Until(due))
		step.do(t, s.plane, h)
		if late := time.Since(due); late > reaction {
			return fmt.Errorf("the step %q was %v late", step.what, late)
		}
		h.performed = append(h.performed, time.Now())
	}
	return nil
}

// finish waits for the cases, and wants every eviction counted under its key.
func (s *stage) finish(t *testing.T) {
	s.playing.Wait()
	if err := s.conclude(t, 5); err != nil {
		t.Error(err)
	}
	harness.Eventually(t, func() error {
		// With no kubelet an evicted pod stays Terminating. One that has finished goes at once, and is not counted.
		var pods corev1.PodList
		s.plane.List(t, &pods, s.namespace)
		evicted := slice.Filter(pods.Items, func(p corev1.Pod) bool { return p.DeletionTimestamp != nil })
		return s.exporter.Scrape(t).Check(map[string]float64{
			`taint_evictions_total`:         float64(len(evicted)),
			`taint_evictions_total{key=""}`: 0,
		})
	})
}

// lastChange returns when the last step was performed that could have borne on the pod's deletion.
func (h *history) lastChange(pod string, deletions *harness.Deletions) time.Time {
	deletedAt, deleted := deletions.At(pod)
	last := h.start
	for _, at := range h.performed {
		// The watch can bring a deletion before the request that caused it has returned.
		if !deleted || at.Sub(deletedAt) < reaction {
			last = at
		}
	}
	return last
}

func (h *history) String() string {
	text := "node " + h.node
	for i, pod := range h.pods {
		text += fmt.Sprintf("\n  pod %d, %s, on %q, tolerates", i, id(pod), pod.Spec.NodeName)
		for _, toleration := range pod.Spec.Tolerations {
			key := cmp.Or(toleration.Key, "all")
			if toleration.Operator == corev1.TolerationOpEqual {
				key += "=" + toleration.Value
			}
			text += fmt.Sprintf(" [%s %s]", key, period(toleration.TolerationSeconds))
		}
	}
	for _, s := range h.steps {
		text += fmt.Sprintf("\n  at %d s: %s", s.second, s.what)
	}
	return text
}
