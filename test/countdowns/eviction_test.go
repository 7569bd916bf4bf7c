package countdowns_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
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
	justA := step{0, taint(addA)}
	both := step{0, taint(addA, addB)}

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
	const latestDeletion = 18 * time.Second

	s := newStage(t, "table")
	for _, row := range rows {
		s.start(t, row.name, func(t *testing.T, node string) error {
			pod := sample.PodBuilder{Pod: row.pod.DeepCopy()}
			pod.Name = node
			if pod.Spec.NodeName != "" {
				pod.Spec.NodeName = node
			}
			h := &history{node: node, pods: []sample.PodBuilder{pod}, steps: row.steps}
			if err := s.play(t, h); err != nil {
				return err
			}
			s.watchUntil(h.start.Add(latestDeletion))

			deletedAt, deleted := s.deletions.At(id(pod))
			after := deletedAt.Sub(h.start).Seconds()
			onTime := row.deletedAt != never && math.Abs(after-row.deletedAt) <= s.tolerance().Seconds()
			switch {
			case !deleted && row.deletedAt != never:
				return fmt.Errorf("the controller did not delete the pod, want that at %v s", row.deletedAt)
			case deleted && !onTime:
				return fmt.Errorf("the controller deleted the pod at %.1f s, want %v", after, row.deletedAt)
			case pod.Status.Phase == corev1.PodSucceeded:
				// Its deletion harms nobody, so it is to show nothing, like a pod that stays.
				return s.showsNoDeadline(id(pod), h.start)
			}
			return s.judge(id(pod), h.lastChange(id(pod), s.deletions))
		})
	}
	s.finish(t)
}

func TestRandomTaintHistories(t *testing.T) {
	t.Parallel()
	s := newStage(t, "random")
	for seed := range uint64(14) {
		s.start(t, fmt.Sprint("seed ", seed), func(t *testing.T, node string) error {
			h := randomHistory(seed, node)
			if err := s.play(t, h); err != nil {
				return err
			}
			s.watchUntil(time.Now().Add(longestPeriod * time.Second))
			for _, pod := range h.pods {
				if err := s.judge(id(pod), h.lastChange(id(pod), s.deletions)); err != nil {
					return fmt.Errorf("%w\n%v", err, h)
				}
			}
			return nil
		})
	}
	s.finish(t)
}

const longestPeriod = 20

// randomHistory changes a node's taints and its pods every three seconds. Most taints are tolerated for
// a while, since a pod that goes at once has no countdown to compare.
func randomHistory(seed uint64, node string) *history {
	r := rand.New(rand.NewPCG(seed, 0))
	h := &history{node: node}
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
