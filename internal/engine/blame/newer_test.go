package blame_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	schedulingv1beta1 "k8s.io/api/scheduling/v1beta1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// The pinned server has none of these rules, so the cases follow the API's types and the scheduler's source.

func explanationOf(s *story.Story, name string) string {
	e := story.Must(text.ExplainPod(s.View(), "default", name, 0))
	words := []string{string(e.Verdict)}
	for _, t := range e.Taints {
		words = append(words, t.Key)
	}
	for _, p := range s.Report().Pending {
		if p.Name == name && (p.Verdict != e.Verdict || len(p.Taints) != len(e.Taints)) {
			words = append(words, fmt.Sprint("but the report says ", p.Verdict, p.Taints))
		}
	}
	return strings.Join(words, " ") + ": " + e.Summary + " " + strings.Join(e.Notes, " ")
}

// wantExplanations takes each case's "verdict taints: part of the text".
func wantExplanations(t *testing.T, cases map[string]story.Case) {
	t.Helper()
	for name, c := range cases {
		got := explanationOf(c.Story, "p")
		verdict, part, _ := strings.Cut(c.Want, ": ")
		if !strings.HasPrefix(got, verdict+": ") || !strings.Contains(got, part) {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.Want)
		}
	}
}

func TestDeclaredFeatures(t *testing.T) {
	const restartAll = "RestartAllContainersOnContainerExits"
	declaring := func(name string, features ...string) sample.NodeBuilder {
		n := sample.Node(name)
		n.Status.DeclaredFeatures = features
		return n
	}
	restarting := sample.Pod("p")
	restarting.Spec.Containers[0].RestartPolicyRules = []corev1.ContainerRestartRule{
		{Action: corev1.ContainerRestartRuleActionRestartAllContainers},
	}
	onHost := sample.Pod("p")
	onHost.Spec.HostNetwork = true
	onHost.Spec.HostUsers = new(false)

	wantExplanations(t, map[string]story.Case{
		"a node declares it": story.Begin(declaring("old"), declaring("new", restartAll), restarting).Wants("fits"),
		"only a tainted one does": story.Begin(declaring("old"), declaring("new", restartAll).Taint("canary:NoSchedule"), restarting).
			Wants("blocked canary: " + restartAll),
		"none does":                  story.Begin(declaring("n", "Other"), restarting).Wants("no_matching_node: " + restartAll),
		"another feature":            story.Begin(declaring("n", restartAll), onHost).Wants("no_matching_node: UserNamespacesHostNetwork"),
		"the cluster has no feature": story.Begin(declaring("n"), restarting).Wants("fits"),
	})
}

func TestADriverThatMustBePresent(t *testing.T) {
	driver := func(required bool) sample.Part {
		d := &storagev1.CSIDriver{Spec: storagev1.CSIDriverSpec{PreventPodSchedulingIfMissing: &required}}
		d.APIVersion = "storage.k8s.io/v1"
		d.Kind = "CSIDriver"
		d.Name = sample.Driver
		return sample.Objects(d)
	}
	mounting := sample.Of(sample.Node("bare"), sample.Claim("data").BoundTo(sample.Volume("pv")), sample.Pod("p").Mount("data"))
	tainted := sample.Of(sample.Node("n").Taint("repair:NoSchedule"), sample.CSINode("n", 5))

	wantExplanations(t, map[string]story.Case{
		"it need not be":          story.Begin(driver(false), mounting).Wants("fits"),
		"no node has it":          story.Begin(driver(true), mounting).Wants("unmet_volume: " + sample.Driver),
		"only a tainted node has": story.Begin(driver(true), mounting, tainted).Wants("blocked repair: " + sample.Driver),
		"an open node has":        story.Begin(driver(true), mounting, sample.CSINode("bare", 5)).Wants("fits"),
	})
	for _, kind := range []string{string(record.CSIDrivers), string(record.CSINodes)} {
		if got := judgeWithout(story.Begin(driver(true), mounting), state.SourceCluster, kind); got != "undetermined "+kind {
			t.Errorf("without %s: %s", kind, got)
		}
	}
}

func TestANominationAloneShowsNoPreemption(t *testing.T) {
	leaving := func(cpu string) sample.PodBuilder {
		return sample.Pod("old").Request("cpu", cpu).On("n").Deleted(story.Opening)
	}
	victim := leaving("1")
	victim.Status.Conditions = []corev1.PodCondition{{
		Type:   corev1.DisruptionTarget,
		Status: corev1.ConditionTrue,
		Reason: corev1.PodReasonPreemptionByScheduler,
	}}
	nominee := func() sample.PodBuilder { return sample.Pod("p").Request("cpu", "1").Priority(100).Nominated("n") }

	wantExplanations(t, map[string]story.Case{
		"it is being bound":        story.Begin(sample.Node("n"), leaving("1"), nominee()).Wants("fits"),
		"after an earlier refusal": story.Begin(sample.Node("n"), leaving("1"), nominee().Unschedulable("")).Wants("fits"),
		"a victim is marked":       story.Begin(sample.Node("n"), victim, nominee()).Wants("preempting"),
		"it needs the room":        story.Begin(sample.Node("n"), leaving("8"), nominee()).Wants("preempting"),
	})
}

func podGroup(minCount int32) sample.Part {
	g := &schedulingv1beta1.PodGroup{}
	g.APIVersion = "scheduling.k8s.io/v1beta1"
	g.Kind = "PodGroup"
	g.Namespace = "default"
	g.Name = "g"
	if minCount > 0 {
		g.Spec.SchedulingPolicy.Gang = &schedulingv1beta1.GangSchedulingPolicy{MinCount: minCount}
	}
	return sample.Objects(g)
}

func member(name string) sample.PodBuilder {
	p := sample.Pod(name).Request("cpu", "8")
	p.Spec.SchedulingGroup = &corev1.PodSchedulingGroup{PodGroupName: new("g")}
	return p
}

func TestGangs(t *testing.T) {
	open := sample.Node("a")
	tainted := sample.Node("b").Taint("repair:NoSchedule")
	two := sample.Of(member("p"), member("q"))
	wantExplanations(t, map[string]story.Case{
		"all fit":                  story.Begin(open, sample.Node("b"), podGroup(2), two).Wants("fits: gang g"),
		"a taint keeps one out":    story.Begin(open, tainted, podGroup(2), two).Wants("partly_blocked repair: only 1"),
		"there is no room for one": story.Begin(open, podGroup(2), two).Wants("no_room: why q gets none"),
		"one is enough":            story.Begin(open, tainted, podGroup(1), two).Wants("fits"),
		"a bound one counts":       story.Begin(open, tainted, podGroup(2), two, member("r").On("b")).Wants("fits"),
		"none fits":                story.Begin(tainted, podGroup(2), two).Wants("blocked repair: gang g"),
		"too few exist":            story.Begin(open, podGroup(3), two).Wants("undetermined: only 2 exist"),
		"the group is missing":     story.Begin(open, two).Wants("undetermined: PodGroup g"),
		"it is no gang":            story.Begin(open, podGroup(0), two).Wants("fits"),
	})
	if got := judgeWithout(story.Begin(open, podGroup(2), member("p")), state.SourceCluster, "podgroups"); got != "undetermined podgroups" {
		t.Error(got)
	}
}

func TestTheTrialOfAGangChangesNoOtherVerdict(t *testing.T) {
	s := story.Begin(sample.Node("a"), podGroup(2), member("p"), member("q"), sample.Pod("z").Request("cpu", "8"))
	verdictOf := func(p report.PendingPod) string { return p.Name + " " + string(p.Verdict) }
	story.Listed(t, s.Report().Pending, verdictOf, "p no_room", "q no_room", "z fits")
}
