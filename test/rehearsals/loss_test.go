package rehearsals

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

const unreachable = corev1.TaintNodeUnreachable

func TestLossAgainstTheNodeController(t *testing.T) {
	tr := newTroupe(t)
	defer tr.wait()
	tr.run("draining a dead node", func(t *testing.T) {
		s := newScene("dead").nodes(4, "a1", "b1").target("a1")
		s.replicaSet(s.pod("web"), "a1", "b1").open(t, sharedStage(t))
		s.silence(t)
		if w, _, err := s.drain(t, s.pods(t)); err != nil || w.Drain.Outcome != simulate.DrainHangs {
			t.Errorf("the drain %s: %v", w.Drain.Outcome, err)
		}
	})
	for seed := *firstSeed; seed < *firstSeed+*losses; seed++ {
		tr.run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := randomLoss(seed).lose(t, sharedStage(t))
			tr.count("pace " + string(w.Loss.Zones[0].Pace))
			for _, p := range slice.Filter(w.Pods, func(p api.WhatIfPod) bool { return p.Changed }) {
				tr.count(fmt.Sprintf("pod %s %s%s", p.Outcome, p.Replacement, p.Reason))
			}
			for _, down := range w.Loss.Down {
				tr.count(fmt.Sprint("workload down, comes back: ", down.ComesBack))
			}
		})
	}
	if !*slowLoss {
		return
	}
	tr.run("most of a large zone", func(t *testing.T) {
		s := newScene("large")
		nodes := make([]string, 52)
		for i := range nodes {
			nodes[i] = fmt.Sprint("a", i)
		}
		s.nodes(1, nodes...).target(nodes[:30]...).open(t, sharedStage(t))
		z := s.whatIf(t, append(s.targets, "--lose")...).Loss.Zones[0]
		s.silence(t)
		// Those that were noticed a pass before the others may have had the normal pace.
		time.Sleep(15 * time.Second)
		var times []time.Time
		for first := s.tainted(t, corev1.TaintEffectNoExecute); len(times) < 2; times = append(times, time.Now()) {
			harness.Eventually(t, func() error { return s.wantTainted(t, corev1.TaintEffectNoExecute, first+len(times)+1) })
		}
		if interval := times[1].Sub(times[0]); z.Pace != simulate.Slowed || (interval-seconds(z.IntervalSeconds)).Abs() > 10*time.Second {
			t.Errorf("one node was tainted %v after the other, and what-if said %+v", interval, z)
		}
	})
	tr.run("every node", func(t *testing.T) {
		s := newScene("all").nodes(4, "a1", "b1").target("a1", "b1")
		w := s.replicaSet(s.pod("web").TolerateFor(unreachable, 0), "a1", "b1").lose(t, startStage(t))
		if w.Loss.Zones[0].Pace != simulate.Stopped {
			t.Errorf("%+v", w.Loss.Zones)
		}
	})
}

func seconds(n int64) time.Duration { return time.Duration(n) * time.Second }

// silence stops the targets' kubelets, and waits until the controller has noticed. It returns when they stopped.
func (s *scene) silence(t *testing.T) time.Time {
	s.lost = true
	at := time.Now()
	s.kubelets.Stop(s.targets...)
	harness.Eventually(t, func() error { return s.wantTainted(t, corev1.TaintEffectNoSchedule, len(s.targets)) })
	return at
}

// tainted counts the targets that have an unreachable taint.
func (s *scene) tainted(t *testing.T, effect corev1.TaintEffect) int {
	return len(slice.Filter(s.targets, func(name string) bool {
		n := sample.Node(name).Node
		return s.Get(t, n) && slices.ContainsFunc(n.Spec.Taints, func(t corev1.Taint) bool {
			return t.Key == unreachable && t.Effect == effect
		})
	}))
}

func (s *scene) wantTainted(t *testing.T, effect corev1.TaintEffect, want int) error {
	if got := s.tainted(t, effect); got < want {
		return fmt.Errorf("%d of %d nodes have %s", got, want, effect)
	}
	return nil
}

// lose compares what-if with what the controllers do.
func (s *scene) lose(t *testing.T, on stage) *api.WhatIf {
	before := s.open(t, on)
	w := s.whatIf(t, append(s.targets, "--lose")...)
	deletions := s.WatchDeletions(t)
	want := s.foretold(w, before)
	stopped := w.Loss.Zones[0].Pace == simulate.Stopped
	start := s.silence(t)
	if !stopped {
		harness.Eventually(t, func() error { return s.wantTainted(t, corev1.TaintEffectNoExecute, len(s.targets)) })
	}
	// Where evictions are held back, rest must outlast the time that the normal pace would take.
	after := s.await(t, func(pods []corev1.Pod, quiet time.Duration) bool {
		noticed := !slices.ContainsFunc(pods, func(p corev1.Pod) bool { return s.onDeadNode(p) && ready(p) })
		asForetold := cmp.Equal(want, s.ending(before, pods))
		return stopped && quiet > 25*time.Second || !stopped && noticed && asForetold || quiet > 45*time.Second
	})
	defer func() {
		if t.Failed() {
			t.Log(account(w, before, after))
		}
	}()
	if slipped := s.tainted(t, corev1.TaintEffectNoExecute); stopped && slipped > 0 {
		// The controller queues a node before it counts those that are down. At the normal pace all would have it by now.
		if slipped == len(s.targets) {
			t.Fatal("NoExecute was not held back")
		}
		t.Log("the first node was tainted all the same, which the answer's notes allow for")
		return w
	}
	if diff := cmp.Diff(want, s.ending(before, after)); diff != "" {
		t.Errorf("ENDING (-foretold +real):\n%s", diff)
	}
	s.awaitWatch(t, deletions, before, after)
	for _, p := range w.Pods {
		at, deleted := deletions.At(s.name + "/" + p.Name)
		// The controller passes every 5 s, and a busy one later still.
		from := seconds(p.AfterSeconds) - 2*time.Second
		to := seconds(max(p.AfterSeconds, p.LatestSeconds)) + 25*time.Second
		if took := at.Sub(start); deleted != (p.Outcome != api.NotEvicted) || deleted && (took < from || took > to) {
			t.Errorf("%s: deleted is %t, after %v; what-if said %s after %d s", p.Name, deleted, took, p.Outcome, p.AfterSeconds)
		}
	}
	s.checkOutages(t, w, before, after)
	return w
}

// awaitWatch waits until the watch has shown each deletion that the lists show, since a list can be ahead of it.
func (s *scene) awaitWatch(t *testing.T, deletions *harness.Deletions, before, after []corev1.Pod) {
	for _, pod := range before {
		if slices.ContainsFunc(after, func(p corev1.Pod) bool { return p.UID == pod.UID && p.DeletionTimestamp == nil }) {
			continue
		}
		harness.Eventually(t, func() error {
			if _, shown := deletions.At(s.name + "/" + pod.Name); !shown {
				return fmt.Errorf("the watch has not shown the deletion of %s", pod.Name)
			}
			return nil
		})
	}
}

func (s *scene) checkOutages(t *testing.T, w *api.WhatIf, before, after []corev1.Pod) {
	foretold := map[string]bool{}
	actual := map[string]bool{}
	for _, down := range w.Loss.Down {
		foretold[down.Workload] = down.ComesBack
	}
	for app := range s.replicas {
		serves := func(p corev1.Pod) bool { return p.Labels["app"] == app && ready(p) && !s.onDeadNode(p) }
		if app != "agent" && !slices.ContainsFunc(before, serves) {
			actual[app] = slices.ContainsFunc(after, serves)
		}
	}
	if diff := cmp.Diff(foretold, actual); diff != "" {
		t.Errorf("the workloads that are down, and whether they come back (-foretold +real):\n%s", diff)
	}
}
