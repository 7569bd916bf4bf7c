package state_test

import (
	"fmt"
	"math"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

// countdown describes the pod's timer as "10.0 a observed", or "never".
func countdown(s *story.Story) string {
	all := s.Report().Countdowns
	if len(all) == 0 {
		return "never"
	}
	return fmt.Sprintf("%.1f %s %s", all[0].Deadline().Sub(story.Opening).Seconds(), all[0].Key, all[0].Basis)
}

func checkCountdowns(t *testing.T, cases map[string]story.Case) {
	t.Helper()
	for name, c := range cases {
		if got := countdown(c.Story); got != c.Want {
			t.Errorf("%s: got %s, want %s", name, got, c.Want)
		}
	}
}

func forA(seconds int64) sample.PodBuilder { return story.Resident().TolerateFor("a", seconds) }

// tainting adds the taints under the pod at second 0.
func tainting(pod sample.PodBuilder, keys ...string) *story.Story {
	return story.Begin(story.Evicting(), pod).At(0, story.Evicting(keys...))
}

func TestTimersFollowTheController(t *testing.T) {
	checkCountdowns(t, map[string]story.Case{
		"a period":         tainting(forA(10), "a").Wants("10.0 a observed"),
		"no toleration":    tainting(story.Resident(), "a").Wants("0.0 a observed"),
		"no seconds":       tainting(story.Resident().Tolerate("a"), "a").Wants("never"),
		"zero seconds":     tainting(forA(0), "a").Wants("0.0 a observed"),
		"negative seconds": tainting(forA(-5), "a").Wants("0.0 a observed"),
		"an old timeAdded": story.Begin(story.Evicting(), forA(10)).
			At(0, story.Evicting().TaintSince(story.Second(-3600), "a:NoExecute")).
			Wants("10.0 a observed"),

		"the first toleration counts": tainting(forA(14).TolerateFor("a", 4), "a").Wants("14.0 a observed"),
		"tolerate-all first":          tainting(story.Resident().Tolerate("").TolerateFor("a", 4), "a").Wants("never"),
		"tolerate-all second":         tainting(forA(6).Tolerate(""), "a").Wants("6.0 a observed"),
		"two taints together":         tainting(forA(14).TolerateFor("b", 6), "a", "b").Wants("6.0 b observed"),

		"a shorter one joins":      tainting(forA(16).TolerateFor("b", 2), "a").At(4, story.Evicting("a", "b")).Wants("16.0 a observed"),
		"an untolerated one joins": tainting(forA(16), "a").At(4, story.Evicting("a", "b")).Wants("4.0 b observed"),
		"and stays":                tainting(forA(16), "a").At(4, story.Evicting("a", "b")).At(9, forA(16)).Wants("4.0 b observed"),
		"and goes unnoticed": tainting(forA(16), "a").
			At(4, story.Evicting("a", "b")).
			At(4.1, story.Evicting("a")).
			Wants("16.0 a observed"),
		"the shorter one goes": tainting(forA(18).TolerateFor("b", 8), "a", "b").At(4, story.Evicting("a")).Wants("8.0 b observed"),
		"the only finite one goes": tainting(story.Resident().Tolerate("a").TolerateFor("b", 8), "a", "b").
			At(4, story.Evicting("a")).
			Wants("never"),
		"a swap":        tainting(forA(10).TolerateFor("b", 10), "a").At(5, story.Evicting("b")).Wants("10.0 a observed"),
		"gone and back": tainting(forA(10), "a").At(4, story.Evicting()).At(6, story.Evicting("a")).Wants("16.0 a observed"),

		"edited up":            tainting(forA(10), "a").At(4, forA(100)).Wants("10.0 a observed"),
		"edited to zero":       tainting(forA(16), "a").At(4, forA(0)).Wants("16.0 a observed"),
		"seconds removed":      tainting(forA(10), "a").At(4, story.Resident().Tolerate("a")).Wants("never"),
		"removed and restored": tainting(forA(8), "a").At(3, story.Resident().Tolerate("a")).At(5, forA(12)).Wants("17.0 a observed"),
		"bound later":          tainting(sample.Pod("p").TolerateFor("a", 8), "a").At(6, forA(8)).Wants("14.0 a observed"),

		"overflow":        tainting(forA(10_000_000_000), "a").Wants("never"),
		"the largest":     tainting(forA(math.MaxInt64), "a").Wants("never"),
		"wrapping round":  tainting(forA(18446744080), "a").Wants("6.3 a observed"),
		"a finished pod":  tainting(forA(6).Phase(corev1.PodSucceeded), "a").Wants("never"),
		"deletion begins": tainting(forA(6), "a").At(2, forA(6).Deleted(story.Second(2))).Wants("never"),

		"the node is deleted":       tainting(forA(10), "a").At(4).DeleteNode("n").Wants("10.0 a observed"),
		"and comes back clean":      tainting(forA(10), "a").At(4).DeleteNode("n").At(5, story.Evicting()).Wants("never"),
		"and the leader changes":    tainting(forA(10), "a").At(4).DeleteNode("n").NewLeader().Wants("never"),
		"a new leader":              tainting(forA(15), "a").At(10.5).NewLeader().Wants("25.5 a observed"),
		"the pod precedes its node": story.Begin().At(1, forA(10)).At(2, story.Evicting("a")).Wants("12.0 a observed"),
	})
}

func TestTimersThatBeganUnwatchedAreEstimated(t *testing.T) {
	since := func(at float64, key string) sample.NodeBuilder {
		return story.Evicting().TaintSince(story.Second(at), key+":NoExecute")
	}
	leader := func(s *story.Story, at float64) *story.Story {
		state.Leader.Set(s.State, story.Second(at), state.Late(s.Seen.At))
		return s
	}
	namesake := forA(100).Created(story.Second(20))
	namesake.UID = "another"
	checkCountdowns(t, map[string]story.Case{
		"from the taint":     story.Begin(since(-30, "a"), forA(100)).Wants("70.0 a estimated"),
		"from managedFields": story.Begin(story.Evicting("a").TaintsWritten(story.Second(-30)), forA(100)).Wants("70.0 a estimated"),
		"from first sight":   story.Begin(story.Evicting("a"), forA(100)).Wants("100.0 a estimated"),
		"from the binding":   story.Begin(since(-30, "a"), forA(100).Created(story.Second(-10))).Wants("90.0 a estimated"),
		"from the leader":    leader(story.Begin(since(-30, "a"), forA(100)), -5).Wants("95.0 a estimated"),
		"an older leader":    leader(tainting(forA(100), "a").At(9), -5).Wants("100.0 a observed"),
		"a leader in a gap":  leader(tainting(forA(100), "a").At(9), 5).Wants("105.0 a estimated"),
		"not a permanent taint": story.Begin(since(-30, "a").TaintSince(story.Second(-900), "b:NoExecute"), forA(100).Tolerate("b")).
			Wants("70.0 a estimated"),
		"a later taint is moot": story.Begin(since(-30, "a").TaintSince(story.Second(-9), "b:NoExecute"), forA(100).TolerateFor("b", 5)).
			Wants("70.0 a estimated"),

		"nothing changed in a gap": tainting(forA(100), "a").Relist(30, story.Evicting("a"), forA(100)).Wants("100.0 a observed"),
		"added in a gap": story.Begin(story.Evicting(), forA(100)).
			Relist(30, since(10, "a"), forA(100)).
			Wants("110.0 a estimated"),
		"removed in a gap": tainting(forA(100), "a").Relist(30, story.Evicting(), forA(100)).Wants("never"),
		"added anew in a gap": story.Begin(story.Evicting(), forA(100)).
			At(0, since(0, "a")).
			Relist(30, since(20, "a"), forA(100)).
			Wants("120.0 a estimated"),
		"perhaps added anew": tainting(forA(100), "a").
			Relist(30, story.Evicting("a").TaintsWritten(story.Second(20)), forA(100)).
			Wants("100.0 a estimated"),
		"a namesake in a gap": tainting(forA(100), "a").Relist(30, story.Evicting("a"), namesake).Wants("120.0 a estimated"),
	})
}

// A starved server has replayed a gap's changes well after the watch had fallen quiet.
func TestAChangeFromWithinAGapIsLateWheneverItComes(t *testing.T) {
	// The gap ends at second 90, and the watch seems current at second 95.
	seen := state.Seen{At: story.Second(95), GapEnd: story.Second(90)}
	taintWritten := func(second float64) *story.Story {
		s := story.Begin(story.Evicting(), forA(100))
		state.Nodes.Set(s.State, record.NewNode(story.Evicting("a").TaintsWritten(story.Second(second)).Node), seen)
		return s.At(95)
	}
	podBound := func(second float64) *story.Story {
		s := story.Begin(story.Evicting("a"))
		state.Pods.Set(s.State, record.NewPod(forA(100).Created(story.Second(second)).Pod), seen)
		return s.At(95)
	}
	checkCountdowns(t, map[string]story.Case{
		"a taint in the gap": taintWritten(10).Wants("110.0 a estimated"),
		"a taint after it":   taintWritten(94).Wants("195.0 a observed"),
		"a pod in the gap":   podBound(10).Wants("110.0 a estimated"),
		"a pod after it":     podBound(94).Wants("195.0 a observed"),
	})
}

func TestAPodIsOverdueOnlyAsLongAsItWasWatched(t *testing.T) {
	r := story.Begin(story.Evicting().TaintSince(story.Second(-3600), "a:NoExecute"), forA(60)).At(5).Report()
	if got := r.Countdowns[0].Deadline(); !got.Equal(story.Second(-3540)) {
		t.Errorf("the pod's own estimate is %v", got)
	}
	if got := r.Deadlines[0].Deadline; !got.Equal(story.Opening) {
		t.Errorf("alerts would see it overdue since %v, before the first list", got)
	}
}

func TestLastReplica(t *testing.T) {
	replica := func(name, node string, seconds int64) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("Deployment", "web").On(node).TolerateFor("a", seconds)
	}
	draining := sample.Node("draining").Cordon().Taint("a:NoExecute")
	for name, c := range map[string]struct {
		pods sample.Cluster
		want string
	}{
		"all counting down": {sample.Of(replica("a", "n", 10), replica("b", "n", 30)), "30 planned=false"},
		"one is safe":       {sample.Of(replica("a", "n", 10), replica("b", "n", 30), replica("c", "safe", 30)), ""},
		"the safe one leaves": {
			sample.Of(replica("a", "n", 10), replica("b", "n", 30), replica("c", "safe", 30).Deleted(story.Opening)),
			"30 planned=false",
		},
		"another is pending": {
			sample.Of(replica("a", "n", 10), replica("b", "n", 30), sample.Pod("c").OwnedBy("Deployment", "web")),
			"30 planned=false",
		},
		"a single replica": {sample.Of(replica("a", "n", 10)), ""},
		"partly planned":   {sample.Of(replica("a", "n", 10), replica("b", "draining", 30)), "30 planned=false"},
		"wholly planned":   {sample.Of(replica("a", "draining", 10), replica("b", "draining", 30)), "30 planned=true"},
		"a job":            {sample.Of(replica("a", "n", 10).OwnedBy("Job", "j"), replica("b", "n", 30).OwnedBy("Job", "j")), ""},
	} {
		got := ""
		for _, l := range story.Begin(story.Evicting("a"), draining, sample.Node("safe"), c.pods).Report().LastReplicas {
			got += fmt.Sprintf("%.0f planned=%v", l.Deadline.Sub(story.Opening).Seconds(), l.Planned)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
