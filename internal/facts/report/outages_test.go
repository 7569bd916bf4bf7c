package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

const (
	unreachable = corev1.TaintNodeUnreachable
	cordon      = corev1.TaintNodeUnschedulable + ":NoSchedule"
)

var longAgo = story.Second(-30 * 86400)

func oldNode(name string) sample.NodeBuilder {
	return sample.Node(name).InZone(name[:1]).Created(longAgo)
}

// died is a node that became unreachable at a second of the story.
func died(name string, at float64) sample.NodeBuilder {
	return oldNode(name).Unreachable(story.Second(at))
}

// member is a pod of the workload "web", which can only run in zone a.
func member(kind string, i int) sample.PodBuilder {
	pod := sample.Pod(fmt.Sprint("web-", i)).Label("app", "web").Select(corev1.LabelTopologyZone, "a").Created(longAgo)
	if kind == "Database" {
		return pod.OwnedByOperator(kind, "web")
	}
	return pod.OwnedBy(kind, "web")
}

func running(kind string, i int, node string) sample.PodBuilder {
	return member(kind, i).Admitted().On(node).Ready()
}

func waiting(kind string, i int, since float64) sample.PodBuilder {
	return member(kind, i).Admitted().Created(story.Second(since)).Unschedulable("")
}

func deployment(replicas int32) sample.Cluster {
	return sample.Deployment(replicas, sample.Pod("web")).Established(longAgo)
}

func statefulSet(replicas int32) sample.Cluster {
	return sample.StatefulSet(replicas, sample.Pod("web")).Established(longAgo)
}

// critical lists the findings of some kinds as "kind because second", with "(soon)" for those under their threshold.
func critical(s *story.Story, kinds ...report.Kind) string {
	var lines []string
	for _, f := range s.Report().Findings {
		if !slices.Contains(kinds, f.Kind) || f.Planned {
			continue
		}
		line := fmt.Sprintln(f.Kind, f.Zone, f.Cause.Because, f.At.Sub(story.Opening).Seconds())
		if f.Severity == report.Info {
			line += " (soon)"
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return strings.Join(lines, "; ")
}

func wantPages(t *testing.T, s *story.Story, want string) {
	t.Helper()
	if got := critical(s, report.WorkloadDown, report.LosingAllReplicas); got != want {
		t.Errorf("at second %v: got %q, want %q", s.Seen.At.Sub(story.Opening).Seconds(), got, want)
	}
}

func checkCases(t *testing.T, kind report.Kind, cases map[string]story.Case) {
	t.Helper()
	for name, c := range cases {
		if got := strings.TrimPrefix(critical(c.Story, kind), string(kind)+" "); got != c.Want {
			t.Errorf("%s: got %q, want %q", name, got, c.Want)
		}
	}
}

func TestAWorkloadOnDeadNodes(t *testing.T) {
	heldBack := func(at float64) sample.NodeBuilder {
		return oldNode("a").TaintSince(story.Second(at), unreachable+":NoSchedule")
	}
	evicted := func(kind string) sample.PodBuilder { return running(kind, 0, "a").Evicted(story.Second(-300)) }
	job := running("Job", 0, "a").Tolerate("")
	oneShot := running("Database", 0, "a")
	oneShot.Spec.RestartPolicy = corev1.RestartPolicyNever
	checkCases(t, report.WorkloadDown, map[string]story.Case{
		"a StatefulSet":       story.Begin(died("a", -90), running("StatefulSet", 0, "a")).Wants("not_replaced -90"),
		"in its first minute": story.Begin(died("a", -30), running("StatefulSet", 0, "a")).Wants("not_replaced -30 (soon)"),
		"from its last loss": story.Begin(
			died("a", -200),
			died("a2", -90),
			running("StatefulSet", 0, "a"),
			running("StatefulSet", 1, "a2"),
		).Wants("not_replaced -90"),
		"while one serves": story.Begin(died("a", -90), oldNode("a2"), running("StatefulSet", 0, "a"), running("StatefulSet", 1, "a2")).
			Wants(""),
		"an operator's":          story.Begin(died("a", -600), evicted("Database")).Wants("not_replaced -600"),
		"scaled to zero":         story.Begin(died("a", -600), evicted("StatefulSet"), statefulSet(0)).Wants(""),
		"deleted":                story.Begin(died("a", -600), evicted("StatefulSet")).Wants(""),
		"no replacement is made": story.Begin(died("a", -600), evicted("Deployment"), deployment(1)).Wants("not_replaced -270"),
		"tolerates it for ever": story.Begin(died("a", -90), member("Deployment", 0).Tolerate("").On("a")).
			Wants("tolerates_dead_node -90"),
		"tolerates it an hour": story.Begin(died("a", -400), member("Deployment", 0).TolerateFor(unreachable, 3600).On("a")).
			Wants("tolerates_dead_node -100"),
		"in its five minutes": story.Begin(died("a", -290), running("Deployment", 0, "a")).Wants(""),
		"evicted a little late": story.Begin(
			heldBack(-400).TaintSince(story.Second(-250), unreachable+":NoExecute"),
			running("Deployment", 0, "a"),
		).Wants(""),
		"held back":               story.Begin(heldBack(-400), running("Deployment", 0, "a")).Wants("eviction_held_back -100"),
		"held back, not for long": story.Begin(heldBack(-290), running("Deployment", 0, "a")).Wants(""),
		"let go at last": story.Begin(
			heldBack(-400).TaintSince(story.Second(-10), unreachable+":NoExecute"),
			running("Deployment", 0, "a"),
		).Wants("eviction_held_back -100"),
		"the eviction is overdue": story.Begin(died("a", -290), running("Deployment", 0, "a")).At(200).Wants("eviction_held_back 130"),
		"planned": story.Begin(died("a", -290).TaintSince(story.Second(-400), cordon), running("StatefulSet", 0, "a")).
			Wants(""),
		"planned, and still dead": story.Begin(died("a", -290).TaintSince(story.Second(-400), cordon), running("StatefulSet", 0, "a")).
			At(100).
			Wants("not_replaced 10"),
		"cordoned a second later": story.Begin(died("a", -90).TaintSince(story.Second(-89), cordon), running("StatefulSet", 0, "a")).
			Wants("not_replaced -90"),
		"a Job":                  story.Begin(died("a", -900), job).Wants(""),
		"an operator's one-shot": story.Begin(died("a", -90), oneShot).Wants(""),
		"a DaemonSet":            story.Begin(died("a", -900), member("DaemonSet", 0).Tolerate("").On("a")).Wants(""),
		"a node that boots": story.Begin(
			sample.Node("a").Created(story.Second(-120)).TaintSince(story.Second(-120), corev1.TaintNodeNotReady+":NoSchedule"),
			member("Deployment", 0).Tolerate("").Created(story.Second(-110)).On("a")).Wants(""),
	})
}

func TestAWorkloadWhoseReplacementsWait(t *testing.T) {
	closed := func(at float64, spec string) sample.NodeBuilder {
		return oldNode("a").TaintSince(story.Second(at), spec)
	}
	booted := func(at float64, spec string) sample.NodeBuilder { return closed(at, spec).Created(story.Second(at)) }
	neverRan := sample.Deployment(1, sample.Pod("web"))
	old := func() sample.PodBuilder { return running("Deployment", 0, "a").Evicted(story.Second(-100)) }
	full := sample.Of(oldNode("a2"), sample.Pod("filler").Request("cpu", "8").On("a2"))
	hungry := func() sample.PodBuilder { return waiting("Deployment", 1, -100).Request("cpu", "1") }
	checkCases(t, report.WorkloadDown, map[string]story.Case{
		"its owner shows that it ran": story.Begin(closed(-900, "x:NoSchedule"), waiting("Deployment", 1, -100), deployment(1)).
			Wants("blocked -100"),
		"a pod shows that it ran": story.Begin(died("a", -400), old(), waiting("Deployment", 1, -100)).Wants("blocked -100"),
		"a StatefulSet's age shows": story.Begin(closed(-900, "x:NoSchedule"), waiting("StatefulSet", 0, -100), statefulSet(1)).
			Wants("blocked -100"),
		"it never ran": story.Begin(closed(-900, "x:NoSchedule"), waiting("Deployment", 1, -900), neverRan).Wants(""),
		"a new StatefulSet": story.Begin(
			closed(-900, "x:NoSchedule"),
			waiting("StatefulSet", 0, -900),
			statefulSet(1).Established(story.Second(-901)),
		).Wants(""),
		"the block came later": story.Begin(closed(-70, "x:NoSchedule"), waiting("Deployment", 1, -100), deployment(1)).
			Wants("blocked -70"),
		"the loss came later": story.Begin(closed(-900, "x:NoSchedule"), waiting("Deployment", 1, -500), deployment(1),
			running("Deployment", 0, "a").NotReadySince(story.Second(-80))).Wants("blocked -80"),
		"drained": story.Begin(closed(-110, cordon), waiting("Deployment", 1, -100), deployment(1)).Wants(""),
		"drained, nowhere to go": story.Begin(closed(-110, cordon), waiting("Deployment", 1, -100), deployment(1)).
			At(300).
			Wants("blocked 200"),
		"its node is starting": story.Begin(
			booted(-500, "node.cilium.io/agent-not-ready:NoSchedule"),
			waiting("Deployment", 1, -500),
			deployment(1),
		).Wants(""),
		"its node is stuck": story.Begin(
			booted(-600, "node.cilium.io/agent-not-ready:NoSchedule"),
			waiting("Deployment", 1, -200),
			deployment(1),
		).Wants("blocked -200"),
		"an unknown startup taint": story.Begin(booted(-90, "warming:NoSchedule"), waiting("Deployment", 1, -200), deployment(1)).
			Wants(""),
		"full, beside its own node": story.Begin(died("a", -400), full, old(), hungry()).Wants("blocked -100"),
		"full, beside an old taint": story.Begin(closed(-86400, cordon), full, hungry(), deployment(1)).Wants(""),
		"an autoscaler has time":    story.Begin(oldNode("b"), waiting("Deployment", 1, -590), deployment(1)).Wants(""),
		"its nodes were deleted":    story.Begin(oldNode("b"), waiting("Deployment", 1, -700), deployment(1)).Wants("unschedulable -100"),
		"bound at last": story.Begin(oldNode("a"), waiting("Deployment", 1, -700).Starting("a", story.Second(-5)), deployment(1)).
			Wants("unschedulable -100"),
		"slow to start": story.Begin(oldNode("a"), waiting("Deployment", 1, -900).Starting("a", story.Second(-899)), deployment(1)).
			Wants(""),
		"its volume is held": story.Begin(died("a", -400), oldNode("a2"), sample.Disk("data", "a"), old().Mount("data"),
			waiting("Deployment", 1, -100).Mount("data").Starting("a2", story.Second(-99))).Wants("volume_held -99"),
		"it has no volume": story.Begin(
			died("a", -400),
			oldNode("a2"),
			old(),
			waiting("Deployment", 1, -100).Starting("a2", story.Second(-99)),
		).Wants(""),
	})
}

func TestAnOutageLastsUntilAPodServes(t *testing.T) {
	s := story.Begin(oldNode("a"), oldNode("b"), running("Database", 0, "a"))
	wantPages(t, s.At(10, died("a", 10)), "workload_down not_replaced 10 (soon)")
	const down = "workload_down not_replaced 10"
	wantPages(t, s.At(100).DeleteNode("a"), down)
	wantPages(t, s.At(150).DeletePod(running("Database", 0, "a")), down)
	wantPages(t, s.At(151, waiting("Database", 0, 151)), down)
	s.State.Reconfigure(state.Options{Accept: []state.Acceptance{{Kind: "tolerates_all"}}})
	wantPages(t, s.At(200, oldNode("a2"), waiting("Database", 0, 151).Starting("a2", story.Second(200))), down)
	wantPages(t, s.At(320, running("Database", 0, "a2")), "")
}

func TestAnOutageEndsThoughNoReportSawThePodServe(t *testing.T) {
	s := story.Begin(died("a", -100), running("Database", 0, "a"))
	wantPages(t, s, "workload_down not_replaced -100")
	s.At(10, oldNode("a")).At(20, running("Database", 0, "a").NotReadySince(story.Second(20)))
	wantPages(t, s, "")
}

func TestAnOutageEndsWithItsWorkload(t *testing.T) {
	s := story.Begin(died("a", -100), running("Database", 0, "a"))
	wantPages(t, s, "workload_down not_replaced -100")
	wantPages(t, s.At(10).DeletePod(running("Database", 0, "a")), "workload_down not_replaced -100")
	wantPages(t, s.At(40), "")
}

func TestTheNoticeHandsOverWithoutAGap(t *testing.T) {
	first := func() sample.PodBuilder { return running("Deployment", 0, "a") }
	second := func() sample.PodBuilder { return running("Deployment", 1, "a2") }
	s := story.Begin(oldNode("a"), oldNode("a2"), first(), second(), deployment(2)).At(0, died("a", 0)).At(10, died("a2", 10))
	const losing = "losing_all_replicas 310"
	wantPages(t, s.At(70), losing)
	wantPages(t, s.At(71, died("a", 0).Cordon(), died("a2", 10).Cordon()), losing)
	wantPages(t, s.At(300, first().Evicted(story.Second(300)), waiting("Deployment", 2, 300)), losing+"; workload_down blocked 300 (soon)")
	wantPages(t, s.At(310, second().Evicted(story.Second(310)), waiting("Deployment", 3, 310)), losing+"; workload_down blocked 300 (soon)")
	wantPages(t, s.At(360), "workload_down blocked 300")
}

func TestTheNoticeOutlastsTheNodes(t *testing.T) {
	s := story.Begin(oldNode("a"), running("Deployment", 0, "a"), running("Deployment", 1, "a"), deployment(2)).At(0, died("a", 0))
	const losing = "losing_all_replicas 300"
	wantPages(t, s.At(70), losing)
	wantPages(t, s.DeleteNode("a"), losing)
	s.At(130, waiting("Deployment", 2, 130)).DeletePod(running("Deployment", 0, "a")).DeletePod(running("Deployment", 1, "a"))
	wantPages(t, s.At(780), losing+"; workload_down unschedulable 730 (soon)")
	wantPages(t, s.At(790), "workload_down unschedulable 730")
	wantPages(t, s.At(800, oldNode("a2"), running("Deployment", 2, "a2")), "")
}

func TestTheObjectsShowANoticeAfterTheEvictions(t *testing.T) {
	evicted := func(i int, at float64) sample.PodBuilder {
		return running("Deployment", i, "a").Evicted(story.Second(at))
	}
	starting := func(at float64) sample.PodBuilder {
		return waiting("Deployment", 5, at).Starting("b", story.Second(at))
	}
	checkCases(t, report.LosingAllReplicas, map[string]story.Case{
		"one is left":       story.Begin(died("a", -320), died("a2", -280), evicted(0, -20), running("Deployment", 1, "a2")).Wants("20"),
		"they are starting": story.Begin(died("a", -320), oldNode("b"), evicted(0, -20), evicted(1, -20), starting(-20)).Wants("-20"),
		"one serves": story.Begin(died("a", -320), oldNode("b"), evicted(0, -20), evicted(1, -20), running("Deployment", 5, "b")).
			Wants(""),
		"a later restart": story.Begin(died("a", -9300), oldNode("b"), evicted(0, -9000), evicted(1, -9000), starting(-20)).Wants(""),
		"one at a time":   story.Begin(died("a", -9300), died("a2", -280), evicted(0, -9000), running("Deployment", 1, "a2")).Wants(""),
	})
}

func TestAFreshExporterCannotSayThatAnOutageIsOver(t *testing.T) {
	undecided := func(u report.Undecided) string { return fmt.Sprintln(u.Kind, u.Workload.Name) }
	s := story.Begin(oldNode("a"), waiting("Database", 0, -200).Starting("a", story.Second(-5)))
	story.Listed(t, s.Report().Undecided, undecided, "workload_down web", "losing_all_replicas web")
	story.Listed(t, s.At(10, running("Database", 0, "a")).Report().Undecided, undecided)
	story.Listed(t, s.At(20, running("Database", 0, "a").NotReady()).Report().Undecided, undecided)
}

func TestQuorum(t *testing.T) {
	budget := func() sample.BudgetBuilder { return sample.Budget("web", "app=web").MaxUnavailable("1") }
	set := func(nodes ...string) (all sample.Cluster) {
		for i, node := range nodes {
			all = sample.Of(all, running("StatefulSet", i, node))
		}
		return sample.Of(all, oldNode("b"), died("a", -200), died("a2", -100))
	}
	crashing := func(i int, at float64) sample.PodBuilder {
		return running("StatefulSet", i, "b").NotReadySince(story.Second(at))
	}
	closed := func(at time.Time) sample.Cluster {
		return sample.Of(
			oldNode("b"),
			oldNode("a").TaintSince(at, "x:NoSchedule"),
			running("StatefulSet", 0, "b"),
			waiting("StatefulSet", 1, -100),
			statefulSet(3),
			budget(),
		)
	}
	checkCases(t, report.QuorumLost, map[string]story.Case{
		"two of three":         story.Begin(set("b", "a", "a2"), budget()).Wants("dead_nodes -100"),
		"one of three":         story.Begin(set("b", "b", "a2"), budget()).Wants(""),
		"half":                 story.Begin(set("b", "b", "a", "a2"), budget()).Wants("dead_nodes -100"),
		"one of two":           story.Begin(set("b", "a"), budget().MaxUnavailable("0")).Wants(""),
		"no budget":            story.Begin(set("b", "a", "a2")).Wants(""),
		"its budget allows it": story.Begin(set("b", "a", "a2"), budget().MaxUnavailable("2")).Wants(""),
		"one dead, one fails":  story.Begin(set("b", "a"), crashing(2, -70), budget()).Wants("dead_nodes -70"),
		"lost without taints":  story.Begin(set("a"), crashing(1, -900), crashing(2, -900), budget()).Wants(""),
		"blocked":              story.Begin(closed(story.Second(-110))).Wants("blocked -100"),
		"it never formed":      story.Begin(closed(longAgo.Add(-time.Hour))).Wants(""),
	})

	s := story.Begin(set("b", "a", "a2"), statefulSet(3), budget())
	s.Report()
	s.DeleteNode("a").DeleteNode("a2").DeletePod(running("StatefulSet", 1, "a")).DeletePod(running("StatefulSet", 2, "a2"))
	checkCases(t, report.QuorumLost, map[string]story.Case{
		"its nodes are deleted": s.At(10, waiting("StatefulSet", 1, 10)).Wants("dead_nodes -100"),
	})
	checkCases(t, report.QuorumLost, map[string]story.Case{"a majority serves": s.At(20, running("StatefulSet", 1, "b")).Wants("")})
}

func TestZones(t *testing.T) {
	two := sample.Of(died("a1", -200), died("a2", -100))
	booting := func(name string) sample.NodeBuilder {
		return sample.Node(name).InZone("a").Created(story.Second(-200)).
			TaintSince(story.Second(-200), corev1.TaintNodeNotReady+":NoSchedule")
	}
	spot := func(name string) sample.NodeBuilder {
		return died(name, -100).Label("karpenter.sh/capacity-type", "spot")
	}
	parked := func(name string) sample.NodeBuilder {
		return died(name, -100).Taint("node.cloudprovider.kubernetes.io/shutdown:NoSchedule")
	}
	checkCases(t, report.ZoneDown, map[string]story.Case{
		"two of three":       story.Begin(two, oldNode("a3"), oldNode("b1")).Wants("a -100"),
		"from the majority":  story.Begin(two, died("a3", -30)).Wants("a -100"),
		"half":               story.Begin(two, oldNode("a3"), oldNode("a4")).Wants(""),
		"half, one cordoned": story.Begin(two, oldNode("a3"), oldNode("a4").Cordon()).Wants(""),
		"its only node":      story.Begin(died("a1", -200), oldNode("b1")).Wants(""),
		"no zone":            story.Begin(sample.Node("n1").Unreachable(longAgo), sample.Node("n2").Unreachable(longAgo)).Wants(""),
		"a scale-up":         story.Begin(booting("a1"), booting("a2"), oldNode("a3")).Wants(""),
		"spot nodes":         story.Begin(spot("a1"), spot("a2"), oldNode("a3")).Wants(""),
		"parked nodes":       story.Begin(parked("a1"), parked("a2"), oldNode("a3")).Wants(""),
	})
}

func TestABlockedPodsClockRunsOnUnderChurn(t *testing.T) {
	closed := func(name string, at float64, spec string) sample.NodeBuilder {
		return oldNode(name).TaintSince(story.Second(at), spec)
	}
	s := story.Begin(closed("a1", 0, "x:NoSchedule"), waiting("Job", 0, 0))
	for i := 1; i <= 12; i++ {
		s.Report()
		at := float64(60 * i)
		s.At(at, closed(fmt.Sprint("a", i+1), at, fmt.Sprintf("key-%d:NoSchedule", i))).DeleteNode(fmt.Sprint("a", i))
	}
	checkCases(t, report.PodsBlocked, map[string]story.Case{"other nodes, other keys": s.Wants("0")})
	describe := func(b report.Blockage) string {
		return fmt.Sprintln(b.Taint.Key, b.OldestUrgent.Equal(story.Opening))
	}
	story.Listed(t, s.Report().Blockages, describe, "key-12 true")

	s = story.Begin(waiting("Job", 0, -3600), oldNode("b"))
	for i := range 12 {
		at := float64(60 * i)
		booting := closed(fmt.Sprint("a", i+1), at, "node.cilium.io/agent-not-ready:NoSchedule").Created(story.Second(at))
		s.At(at, booting).DeleteNode(fmt.Sprint("a", i))
		s.Report()
	}
	checkCases(t, report.PodsBlocked, map[string]story.Case{"nodes that boot in turn": s.Wants("660 (soon)")})
}

func TestABlockedPodsClockOutlastsAnotherTaint(t *testing.T) {
	s := story.Begin(waiting("Job", 0, -3600),
		oldNode("a1").TaintSince(longAgo, "x:NoSchedule"), oldNode("a2").TaintSince(story.Second(-5), cordon))
	checkCases(t, report.PodsBlocked, map[string]story.Case{"with no memory": s.Wants("-3600")})
}

func TestAnUnreadableKindNeitherRaisesNorEndsABlockedPodsFinding(t *testing.T) {
	severity := func(waited float64) report.Severity {
		s := story.Begin(oldNode("a").TaintSince(longAgo, "x:NoSchedule"), oldNode("b"),
			sample.Disk("data", "a"), sample.Pod("p").Mount("data").Created(story.Second(-waited)).Unschedulable(""))
		s.Report()
		blind := s.At(300).View()
		blind.Resources = map[string]state.Availability{string(record.Volumes): state.Unreadable}
		r := report.Of(blind.Snapshot(), blind.Now)
		if len(r.Pending[0].Unreadable) == 0 || len(r.Findings) != 1 {
			t.Fatalf("the verdict is %s, and the findings are %v", r.Pending[0].Verdict, r.Findings)
		}
		return r.Findings[0].Severity
	}
	if got := severity(700); got != report.Warning {
		t.Errorf("one that was due has become %s", got)
	}
	if got := severity(500); got != report.Info {
		t.Errorf("one that was not due has become %s", got)
	}
}

func TestAnUndatedTaintIsNotNew(t *testing.T) {
	saved := func(parts ...sample.Part) *story.Story {
		s := story.Begin(parts...)
		s.State = state.New(state.Options{})
		c := sample.Of(parts...)
		state.Nodes.Replace(s.State, slice.Map(c.Nodes, record.NewNode), state.Saved(story.Opening))
		state.Pods.Replace(s.State, slice.Map(c.Pods, record.NewPod), state.Saved(story.Opening))
		return s
	}
	checkCases(t, report.PodsBlocked, map[string]story.Case{
		"a long wait": saved(oldNode("a").Taint("x:NoSchedule"), waiting("Job", 0, -3600)).Wants("-3600"),
	})
	r := saved(died("a", -100).Cordon(), running("StatefulSet", 0, "a")).Report()
	if len(r.Outages) != 1 || r.Countdowns[0].Planned {
		t.Errorf("beside an undated cordon: outages %v, countdowns %v", r.Outages, r.Countdowns)
	}
}

func TestADeploymentThatWasCreatedEmpty(t *testing.T) {
	blocked := func(generation int64, rolloutTook time.Duration) *story.Story {
		owner := deployment(1)
		d := owner.Others[0].(*appsv1.Deployment)
		d.Generation = generation
		d.Status.Conditions[0].LastUpdateTime.Time = longAgo.Add(rolloutTook)
		return story.Begin(oldNode("a").TaintSince(longAgo, "x:NoSchedule"), waiting("Deployment", 1, -100), owner)
	}
	checkCases(t, report.WorkloadDown, map[string]story.Case{
		"scaled up once":          blocked(2, 0).Wants(""),
		"its rollout took a time": blocked(2, 5*time.Second).Wants("blocked -100"),
		"never scaled":            blocked(1, 0).Wants("blocked -100"),
		"scaled up and down":      blocked(4, 0).Wants("blocked -100"),
	})
}
