package blame_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

func TestVerdicts(t *testing.T) {
	const controlPlane, startup = "node-role.kubernetes.io/control-plane", "node.cilium.io/agent-not-ready"
	node := func(key string) sample.NodeBuilder { return sample.Node(key).Taint(key + ":NoSchedule") }
	filling := func(node string) sample.PodBuilder { return sample.Pod("on-"+node[:2]).On(node).Request("cpu", "8") }
	full := sample.Of(sample.Node("open"), filling("open"))
	pod := func() sample.PodBuilder { return sample.Pod("p").Request("cpu", "1") }
	atLeast := func(value string) sample.PodBuilder {
		p := pod()
		p.Spec.Tolerations = []corev1.Toleration{{Key: "sla", Operator: corev1.TolerationOpGt, Value: value}}
		return p
	}
	withInit := pod()
	nineCPUs := corev1.ResourceList{"cpu": resource.MustParse("9")}
	withInit.Spec.InitContainers = []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: nineCPUs}}}
	shrinking := filling("open").Request("cpu", "1")
	eightCPUs := corev1.ResourceList{"cpu": resource.MustParse("8")}
	shrinking.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", AllocatedResources: eightCPUs}}
	handWritten := node("a")
	handWritten.UID = ""
	handWritten.Status = corev1.NodeStatus{}

	for name, c := range map[string]story.Case{
		"no nodes":           story.Begin(pod()).Wants("no_matching_node"),
		"an open node":       story.Begin(pod(), node("a"), sample.Node("open")).Wants("fits"),
		"NoSchedule":         story.Begin(pod(), node("a")).Wants("blocked a"),
		"NoExecute":          story.Begin(pod(), story.Evicting("a")).Wants("blocked a"),
		"a bare cordon":      story.Begin(pod(), sample.Node("n").Cordon()).Wants("blocked " + corev1.TaintNodeUnschedulable),
		"PreferNoSchedule":   story.Begin(pod(), sample.Node("n").Taint("a:PreferNoSchedule")).Wants("fits"),
		"the wrong case":     story.Begin(pod().Tolerate("a=GPU"), node("a=gpu")).Wants("blocked a"),
		"the wrong effect":   story.Begin(pod().Tolerate("a:NoExecute"), node("a")).Wants("blocked a"),
		"Gt holds":           story.Begin(atLeast("900"), node("sla=950")).Wants("fits"),
		"Gt fails":           story.Begin(atLeast("990"), node("sla=950")).Wants("blocked sla"),
		"a selector":         story.Begin(pod().Select("pool", "none"), node("a")).Wants("no_matching_node"),
		"pinned":             story.Begin(pod().Pin("b"), node("a"), node("b"), sample.Node("open")).Wants("blocked b"),
		"too large":          story.Begin(pod().Request("cpu", "999"), node("a")).Wants("no_room"),
		"too large to start": story.Begin(withInit, node("a")).Wants("no_room"),
		"of unstated size":   story.Begin(pod(), handWritten).Wants("blocked a"),
		"full":               story.Begin(pod(), full).Wants("no_room"),
		"out of slots": story.Begin(sample.Pod("p"), sample.Node("n").Has("pods", "1"), sample.Pod("q").On("n").Deleted(story.Opening)).
			Wants("no_room"),
		"not yet shrunk":     story.Begin(pod(), sample.Node("open"), shrinking).Wants("no_room"),
		"finished take none": story.Begin(pod(), sample.Node("open"), filling("open").Phase(corev1.PodSucceeded)).Wants("fits"),
		"zero fits overcommit": story.Begin(sample.Pod("p").Request("cpu", "0"), sample.Node("open").Has("cpu", "1"), filling("open")).
			Wants("fits"),

		"room behind a taint":       story.Begin(pod(), full, node("a")).Wants("partly_blocked a"),
		"not the control plane":     story.Begin(pod(), full, node(controlPlane)).Wants("no_room"),
		"passing before custom":     story.Begin(pod(), node("a"), node(startup), node(controlPlane)).Wants("blocked " + startup),
		"custom before dedicated":   story.Begin(pod(), node("a"), node(controlPlane)).Wants("blocked a"),
		"dedicated as a last one":   story.Begin(pod(), node(controlPlane)).Wants("blocked " + controlPlane),
		"those with room":           story.Begin(pod(), node("aa"), filling("aa"), node("b")).Wants("blocked b"),
		"room before rank":          story.Begin(pod(), node(startup), filling(startup), node("b")).Wants("blocked b"),
		"every taint of every node": story.Begin(pod(), node("a").Taint("c:NoExecute"), node("b")).Wants("blocked a b c"),
	} {
		pending := c.Story.Report().Pending[0]
		got := string(pending.Verdict)
		for _, b := range pending.Taints {
			got += " " + b.Key
		}
		if got != c.Want {
			t.Errorf("%s: got %s, want %s", name, got, c.Want)
		}
	}
}

func TestANodeThatBootsForAnOldPodStartsTheClockAnew(t *testing.T) {
	booting := func(name string) sample.NodeBuilder {
		return sample.Node(name).Taint("karpenter.sh/unregistered:NoExecute")
	}
	s := story.Begin(sample.Pod("p").Created(story.Second(-3600))).At(10, booting("b")).At(20, booting("a"))
	if got := s.Report().Blockages[0].Oldest; !got.Equal(story.Second(10)) {
		t.Errorf("blocked since %v", got)
	}
}

func TestAValuePerNodeIsBlamedOnce(t *testing.T) {
	for nodes, want := range map[int]int{100: 100, 101: 1} {
		agent := sample.Pod("agent").Tolerate("id").On("n-1")
		r := story.Begin(sample.Pod("p"), agent, sample.Replicas(nodes, "n", func(name string) sample.NodeBuilder {
			return sample.Node(name).Taint("id=" + name + ":NoSchedule")
		})).Report()
		got := fmt.Sprint(len(r.Pending[0].Taints), len(r.Tolerating.Counts), r.Tolerating.Counts[0].Pods, len(r.Taints))
		if got != fmt.Sprint(1, want, 1, nodes) {
			t.Errorf("%d nodes: blames, namespace series, their pods and taints are %s", nodes, got)
		}
	}
}

func TestDaemonSetsGetTheirControllersTolerations(t *testing.T) {
	onHost := sample.Pod("on-host")
	onHost.Spec.HostNetwork = true
	got := ""
	for _, e := range story.Begin(
		sample.Node("a").Cordon().Taint(
			corev1.TaintNodeNetworkUnavailable+":NoSchedule",
			corev1.TaintNodeUnreachable+":NoExecute",
			"soft:PreferNoSchedule",
		),
		sample.DaemonSet(sample.Pod("plain")), sample.DaemonSet(onHost), sample.DaemonSet(sample.Pod("elsewhere").Select("pool", "other")),
	).Report().Exclusions {
		got += fmt.Sprintln(e.DaemonSet.Name, e.Key, e.Nodes)
	}
	if want := "plain " + corev1.TaintNodeNetworkUnavailable + " 1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
