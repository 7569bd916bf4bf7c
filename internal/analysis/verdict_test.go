package analysis_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/taint-exporter/taint-exporter/internal/sample"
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
	withInit.Spec.InitContainers = []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse("9")}}}}
	shrinking := filling("open").Request("cpu", "1")
	shrinking.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app", AllocatedResources: corev1.ResourceList{"cpu": resource.MustParse("8")}}}
	handWritten := node("a")
	handWritten.UID, handWritten.Status = "", corev1.NodeStatus{}

	for name, c := range map[string]timerCase{
		"no nodes":             {begin(pod()), "no_matching_node"},
		"an open node":         {begin(pod(), node("a"), sample.Node("open")), "undetermined"},
		"NoSchedule":           {begin(pod(), node("a")), "blocked a"},
		"NoExecute":            {begin(pod(), evicting("a")), "blocked a"},
		"a bare cordon":        {begin(pod(), sample.Node("n").Cordon()), "blocked " + corev1.TaintNodeUnschedulable},
		"PreferNoSchedule":     {begin(pod(), sample.Node("n").Taint("a:PreferNoSchedule")), "undetermined"},
		"the wrong case":       {begin(pod().Tolerate("a=GPU"), node("a=gpu")), "blocked a"},
		"the wrong effect":     {begin(pod().Tolerate("a:NoExecute"), node("a")), "blocked a"},
		"Gt holds":             {begin(atLeast("900"), node("sla=950")), "undetermined"},
		"Gt fails":             {begin(atLeast("990"), node("sla=950")), "blocked sla"},
		"a selector":           {begin(pod().Select("pool", "none"), node("a")), "no_matching_node"},
		"pinned":               {begin(pod().Pin("b"), node("a"), node("b"), sample.Node("open")), "blocked b"},
		"too large":            {begin(pod().Request("cpu", "999"), node("a")), "no_room"},
		"too large to start":   {begin(withInit, node("a")), "no_room"},
		"of unstated size":     {begin(pod(), handWritten), "blocked a"},
		"full":                 {begin(pod(), full), "no_room"},
		"out of slots":         {begin(sample.Pod("p"), sample.Node("n").Has("pods", "1"), sample.Pod("q").On("n").Deleted(opening)), "no_room"},
		"not yet shrunk":       {begin(pod(), sample.Node("open"), shrinking), "no_room"},
		"finished take none":   {begin(pod(), sample.Node("open"), filling("open").Phase(corev1.PodSucceeded)), "undetermined"},
		"zero fits overcommit": {begin(sample.Pod("p").Request("cpu", "0"), sample.Node("open").Has("cpu", "1"), filling("open")), "undetermined"},

		"room behind a taint":       {begin(pod(), full, node("a")), "partly_blocked a"},
		"not the control plane":     {begin(pod(), full, node(controlPlane)), "no_room"},
		"passing before custom":     {begin(pod(), node("a"), node(startup), node(controlPlane)), "blocked " + startup},
		"custom before dedicated":   {begin(pod(), node("a"), node(controlPlane)), "blocked a"},
		"dedicated as a last one":   {begin(pod(), node(controlPlane)), "blocked " + controlPlane},
		"those with room":           {begin(pod(), node("aa"), filling("aa"), node("b")), "blocked b"},
		"the tier, even when full":  {begin(pod(), node(startup), filling(startup), node("b")), "blocked " + startup},
		"every taint of every node": {begin(pod(), node("a").Taint("c:NoExecute"), node("b")), "blocked a b c"},
	} {
		pending := c.story.report().Pending[0]
		got := string(pending.Verdict)
		for _, b := range pending.Blame {
			got += " " + b.Key
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestANodeThatBootsForAnOldPodStartsTheClockAnew(t *testing.T) {
	booting := func(name string) sample.NodeBuilder {
		return sample.Node(name).Taint("karpenter.sh/unregistered:NoExecute")
	}
	s := begin(sample.Pod("p").Created(second(-3600))).at(10, booting("b")).at(20, booting("a"))
	if got := s.report().Blockages[0].Oldest; !got.Equal(second(10)) {
		t.Errorf("blocked since %v", got)
	}
}

func TestAValuePerNodeIsBlamedOnce(t *testing.T) {
	for nodes, want := range map[int]int{100: 100, 101: 1} {
		r := begin(sample.Pod("p"), sample.Pod("agent").Tolerate("id").On("n-1"), sample.Replicas(nodes, "n", func(name string) sample.NodeBuilder {
			return sample.Node(name).Taint("id=" + name + ":NoSchedule")
		})).report()
		got := fmt.Sprint(len(r.Pending[0].Blame), len(r.Tolerating), r.Tolerating[0].Pods, len(r.Taints))
		if got != fmt.Sprint(want, want, 1, nodes) {
			t.Errorf("%d nodes: blames, namespace series, their pods and taints are %s", nodes, got)
		}
	}
}

func TestDaemonSetsGetTheirControllersTolerations(t *testing.T) {
	onHost := sample.Pod("on-host")
	onHost.Spec.HostNetwork = true
	got := ""
	for _, e := range begin(
		sample.Node("a").Cordon().Taint(corev1.TaintNodeNetworkUnavailable+":NoSchedule", corev1.TaintNodeUnreachable+":NoExecute", "soft:PreferNoSchedule"),
		sample.DaemonSet(sample.Pod("plain")), sample.DaemonSet(onHost), sample.DaemonSet(sample.Pod("elsewhere").Select("pool", "other")),
	).report().Exclusions {
		got += fmt.Sprintln(e.DaemonSet.Name, e.Taint.Key, e.Nodes)
	}
	if want := "plain " + corev1.TaintNodeNetworkUnavailable + " 1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
