package signals_test

import (
	"cmp"
	"fmt"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// history is what happens to one node and its pods.
type history struct {
	node  string
	pods  []sample.PodBuilder
	steps []step

	// performed holds when each step really ended, and late the most by which one missed its time.
	performed []time.Time
	start     time.Time
	late      time.Duration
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

// play creates the histories' objects and performs all their steps side by side, each history a little
// after the one before so that the requests do not come in bursts. It returns when the last step is done.
func play(t *testing.T, plane *harness.ControlPlane, w *witness, histories []*history) {
	t.Helper()
	for _, h := range histories {
		plane.Apply(t, sample.Node(h.node))
		for _, pod := range h.pods {
			plane.Apply(t, pod)
		}
	}
	var playing sync.WaitGroup
	for i, h := range histories {
		h.start = time.Now().Add(time.Second + 2*time.Second*time.Duration(i)/time.Duration(len(histories)))
		// A subtest may fail from its own goroutine, and unlike a parallel one does not wait for a turn.
		playing.Go(func() { t.Run("play "+h.node, func(t *testing.T) { h.perform(t, plane, w) }) })
	}
	playing.Wait()
}

func (h *history) perform(t *testing.T, plane *harness.ControlPlane, w *witness) {
	for i, s := range h.steps {
		// A history that is running late keeps a pause, or the controller would see two steps as one.
		if i > 0 {
			time.Sleep(1500 * time.Millisecond)
		}
		due := h.start.Add(time.Duration(s.second) * time.Second)
		time.Sleep(time.Until(due))
		began := time.Now()
		s.do(t, plane, h)
		w.took(time.Since(began))
		h.performed, h.late = append(h.performed, time.Now()), max(h.late, time.Since(due))
	}
}

// lastChange returns when the last step was performed that could have borne on the pod's fate.
func (h *history) lastChange(pod string, w *witness, deletions *harness.Deletions) time.Time {
	deletedAt, deleted := deletions.At(pod)
	last := h.start
	for _, at := range h.performed {
		// The watch can bring a deletion before the request that caused it has returned.
		if !deleted || at.Sub(deletedAt) < w.reaction() {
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
