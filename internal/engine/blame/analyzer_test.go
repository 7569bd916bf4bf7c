package blame_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

func TestAPodStaysBlockedSinceTheFirstTaintWhenAnotherTakesTheBlame(t *testing.T) {
	repairing := func(name string) sample.NodeBuilder {
		return sample.Node(name).TaintSince(story.Second(-7200), "repair:NoSchedule")
	}
	booting := sample.Node("new").TaintSince(story.Second(-10), "karpenter.sh/unregistered:NoExecute")
	pod := sample.Pod("p").Request("cpu", "1").Created(story.Second(-600))
	full := sample.Of(sample.Node("full"), sample.Pod("filler").Request("cpu", "8").On("full"))

	for name, c := range map[string]story.Case{
		"one taint":            story.Begin(repairing("a"), pod).Wants("repair for 2h0m0s"),
		"a likelier one comes": story.Begin(repairing("a"), booting, pod).Wants("karpenter.sh/unregistered for 2h0m0s"),
		"on the only one with room": story.Begin(repairing("a"), sample.Pod("filler").Request("cpu", "8").On("a"), booting, pod).
			Wants("karpenter.sh/unregistered for 2h0m0s"),
		"it was not urgent before": story.Begin(full, repairing("a"), booting, pod).Wants("karpenter.sh/unregistered for 10s"),
		"a pool excuses the old one": story.Begin(sample.NodePool("general"), repairing("a"), booting, pod).
			Wants("karpenter.sh/unregistered for 10s"),
	} {
		j := c.Story.Report().Pending[0].Judgement
		got := fmt.Sprintf("%s for %v", j.Taints[0].Key, story.Opening.Sub(j.UrgentSince))
		if got != c.Want {
			t.Errorf("%s: got %q, want %q", name, got, c.Want)
		}
	}
}

func TestAJudgementFollowsTheScheduler(t *testing.T) {
	filler := sample.Pod("filler").Request("cpu", "8").On("n")
	snapshot := story.Begin(sample.Node("n"), filler, sample.Pod("p").Request("cpu", "1")).View().Snapshot()
	a := blame.New(snapshot.Scheduler())
	p := snapshot.Unbound[0]
	verdicts := []blame.Verdict{a.Judge(p).Verdict}
	a.Fork()
	a.Remove(a.PodsOn(0)[0], 0)
	verdicts = append(verdicts, a.Judge(p).Verdict)
	a.Revert()
	verdicts = append(verdicts, a.Judge(p).Verdict)
	if !slices.Equal(verdicts, []blame.Verdict{blame.NoRoom, blame.Fits, blame.NoRoom}) {
		t.Error(verdicts)
	}
}

func TestHugeRequestsDoNotOverflow(t *testing.T) {
	huge := func(name string) sample.PodBuilder { return sample.Pod(name).Request("cpu", "1Ei") }
	hogs := sample.Replicas(2048, "hog", func(name string) sample.PodBuilder { return huge(name).On("n").Priority(100) })
	for name, s := range map[string]*story.Story{
		"its own":        story.Begin(sample.Node("n"), huge("p")),
		"the sum of all": story.Begin(sample.Node("n"), hogs, sample.Pod("p").Request("cpu", "1")),
		"the sum of those that it cannot preempt": story.Begin(
			sample.Node("n"),
			hogs,
			sample.Pod("low").On("n"),
			sample.Pod("p").Request("cpu", "1").Priority(50),
		),
	} {
		snapshot := s.View().Snapshot()
		if e := blame.New(snapshot.Scheduler()).Explain(snapshot.Unbound[0]); e.Verdict != blame.NoRoom || e.MayPreempt {
			t.Errorf("%s: %s, and it may preempt: %v", name, e.Verdict, e.MayPreempt)
		}
	}
}

func TestOfSeveralAntiAffinitiesTheSameIsNamedEachTime(t *testing.T) {
	avoiding := sample.Replicas(8, "w", func(name string) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("Deployment", name).Avoid(sample.Pods(corev1.LabelHostname, "app=web")).On("n")
	})
	snapshot := story.Begin(sample.Node("n"), avoiding, sample.Pod("p").Label("app", "web")).View().Snapshot()
	for range 20 {
		if named := blame.New(snapshot.Scheduler()).Explain(snapshot.Unbound[0]).Groups[0].Reason.Workload.Name; named != "w-1" {
			t.Fatal(named)
		}
	}
}
