package signals_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

const (
	addA, addB       = "a:NoExecute", "b:NoExecute"
	removeA, removeB = "a-", "b-"

	never = -1
)

func TestEvictionTable(t *testing.T) {
	t.Parallel()
	pod := func() sample.PodBuilder { return sample.Pod("table/pod").On("its-node") }
	a := func(seconds int64) sample.PodBuilder { return pod().TolerateFor("a", seconds) }
	mirror := a(6)
	mirror.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: "hash"}
	justA, both := step{0, taint(addA)}, step{0, taint(addA, addB)}

	rows := []struct {
		name      string
		pod       sample.PodBuilder
		steps     []step
		deletedAt float64
	}{
		{"a period", a(10), []step{justA}, 10},
		{"no toleration", pod(), []step{justA}, 0},
		{"no period", pod().Tolerate("a"), []step{justA}, never},
		{"a period of zero", a(0), []step{justA}, 0},
		{"a negative period", a(-5), []step{justA}, 0},
		{"timeAdded is ignored", a(10), []step{{0, taintAddedAnHourAgo(addA)}}, 10},
		{"the first toleration wins", a(14).TolerateFor("a", 4), []step{justA}, 14},
		{"tolerate-all comes first", pod().Tolerate("").TolerateFor("a", 4), []step{justA}, never},
		{"tolerate-all comes second", a(6).Tolerate(""), []step{justA}, 6},
		{"the shorter of two taints", a(14).TolerateFor("b", 6), []step{both}, 6},
		{"a shorter taint comes later", a(16).TolerateFor("b", 2), []step{justA, {4, taint(addB)}}, 16},
		{"an untolerated taint comes later", a(16), []step{justA, {4, taint(addB)}}, 4},
		{"the shorter taint goes", a(18).TolerateFor("b", 8), []step{both, {4, taint(removeB)}}, 8},
		{"the only timed taint goes", pod().Tolerate("a").TolerateFor("b", 8), []step{both, {4, taint(removeB)}}, never},
		{"one taint is swapped for another", a(10).TolerateFor("b", 10), []step{justA, {5, taint(removeA, addB)}}, 10},
		{"the taint goes and returns", a(10), []step{justA, {4, taint(removeA)}, {6, taint(addA)}}, 16},
		{"the period is lengthened", a(10), []step{justA, {4, setSeconds(0, new(int64(100)))}}, 10},
		{"the period is shortened", a(16), []step{justA, {4, setSeconds(0, new(int64(2)))}}, 16},
		{"the period is set to zero", a(16), []step{justA, {4, setSeconds(0, new(int64(0)))}}, 16},
		{"the period is removed", a(10), []step{justA, {4, setSeconds(0, nil)}}, never},
		{"the period is removed and set", a(8), []step{justA, {3, setSeconds(0, nil)}, {5, setSeconds(0, new(int64(12)))}}, 17},
		{"the pod is bound later", a(8).On("").Phase(corev1.PodPending), []step{justA, {6, bind(0)}}, 14},
		{"the duration overflows", a(10_000_000_000), []step{justA}, never},
		{"the largest period overflows", a(math.MaxInt64), []step{justA}, never},
		{"the duration wraps round", a(18_446_744_080), []step{justA}, 6.3},
		{"a finished pod", a(6).Phase(corev1.PodSucceeded), []step{justA}, 6},
		{"a mirror pod", mirror, []step{justA}, 6},
		{"the node is deleted", a(10), []step{justA, {4, deleteNode()}}, 10},
	}
	var histories []*history
	for i, row := range rows {
		h := &history{node: fmt.Sprint("table-", i), pods: []sample.PodBuilder{row.pod}, steps: row.steps}
		row.pod.Name = h.node
		if row.pod.Spec.NodeName != "" {
			row.pod.Spec.NodeName = h.node
		}
		histories = append(histories, h)
	}

	plane := sharedPlane(t)
	exporter, deletions := plane.StartExporter(t, "--namespace=table"), plane.WatchDeletions(t)
	w := newWitness(t, exporter)
	play(t, plane, w, histories)
	w.watchUntil(time.Now().Add(14 * time.Second))

	var evictions float64
	for i, row := range rows {
		h, pod := histories[i], id(row.pod)
		deletedAt, deleted := deletions.At(pod)
		finished := row.pod.Status.Phase == corev1.PodSucceeded
		if deleted && !finished {
			evictions++
		}
		t.Run(row.name, func(t *testing.T) {
			after := deletedAt.Sub(h.start).Seconds()
			switch {
			case h.late > 2*time.Second:
				t.Logf("a step was %v late, so the row's time does not apply; the deadline shown must still be right", h.late)
			case !deleted && row.deletedAt != never:
				w.failf(t, "the controller did not delete the pod, want that at %v s", row.deletedAt)
			case deleted && (row.deletedAt == never || math.Abs(after-row.deletedAt) > (w.tolerance()+h.late).Seconds()):
				w.failf(t, "the controller deleted the pod at %.1f s, want %v", after, row.deletedAt)
			}
			if finished {
				// Its deletion harms nobody, so it is to show nothing, like a pod that stays.
				w.judge(t, pod, h.start, &harness.Deletions{})
				return
			}
			w.judge(t, pod, h.lastChange(pod, w, deletions), deletions)
		})
	}
	w.conclude(t, 5)
	exporter.Await(t, map[string]float64{
		`taint_evictions_total{namespace="table"}`:        evictions,
		`taint_evictions_total{namespace="table",key=""}`: 0,
	})
}

func TestRandomTaintHistories(t *testing.T) {
	t.Parallel()
	var histories []*history
	for seed := range uint64(14) {
		histories = append(histories, randomHistory(seed))
	}

	plane := sharedPlane(t)
	exporter, deletions := plane.StartExporter(t, "--namespace=random"), plane.WatchDeletions(t)
	w := newWitness(t, exporter)
	play(t, plane, w, histories)
	w.watchUntil(time.Now().Add(longestPeriod * time.Second))

	var evictions, survivors float64
	for _, h := range histories {
		t.Run(h.node, func(t *testing.T) {
			for _, pod := range h.pods {
				w.judge(t, id(pod), h.lastChange(id(pod), w, deletions), deletions)
				if _, deleted := deletions.At(id(pod)); deleted {
					evictions++
				} else {
					survivors++
				}
			}
			if t.Failed() {
				t.Log(h)
			}
		})
	}
	t.Logf("%v pods were evicted and %v stayed", evictions, survivors)
	w.conclude(t, 5)
	exporter.Await(t, map[string]float64{`taint_evictions_total{namespace="random"}`: evictions})
}

const longestPeriod = 20

// randomHistory changes a node's taints and its pods every three seconds. Most taints are tolerated for
// a while, since a pod that goes at once has no countdown to compare.
func randomHistory(seed uint64) *history {
	r := rand.New(rand.NewPCG(seed, 0))
	h := &history{node: fmt.Sprint("seed-", seed)}
	seconds := func() *int64 {
		if r.IntN(5) == 0 {
			return nil
		}
		return new(8 + r.Int64N(longestPeriod-7))
	}
	for i := range 6 {
		pod := sample.Pod(fmt.Sprintf("random/%s-%d", h.node, i))
		for range 2 + r.IntN(3) {
			toleration := sample.Toleration(pick(r, "a", "a=x", "b", "b", "c", "") + ":NoExecute")
			toleration.TolerationSeconds = seconds()
			pod.Spec.Tolerations = append(pod.Spec.Tolerations, toleration)
		}
		if i%3 != 1 {
			pod.TolerateFor("", 8+r.Int64N(longestPeriod-7))
		}
		if i > 0 {
			pod.On(h.node)
		}
		h.pods = append(h.pods, pod)
	}
	add := func() string {
		return pick(r, "a=x:NoExecute", "a=y:NoExecute", addB, addB, "c:NoExecute", "c:NoSchedule")
	}
	remove := func() string { return pick(r, removeA, removeB, "c-") }
	h.steps = []step{{0, taint(add())}}
	bindAt := 1 + r.IntN(5)
	for i := 1; i <= 5; i++ {
		next := pick(r, taint(add()), taint(remove()), taint(remove(), add()), taint(removeA, removeB, "c-", add()),
			setSeconds(r.IntN(len(h.pods)), seconds()))
		if i == bindAt {
			next = bind(0)
		}
		h.steps = append(h.steps, step{3 * i, next})
	}
	return h
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }
