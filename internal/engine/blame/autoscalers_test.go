package blame_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// wantPoolAnswers compares poolAnswer, followed by the notes on the pools that refuse the pod.
func wantPoolAnswers(t *testing.T, cases map[string]story.Case) {
	t.Helper()
	for name, c := range cases {
		got := poolAnswer(c.Story)
		for _, note := range story.Must(text.ExplainPod(c.Story.View(), "default", "p", 0)).Notes {
			if pool, why, refuses := strings.Cut(strings.TrimPrefix(note, "The pool "), " adds no node for it: "); refuses {
				got += fmt.Sprintf(" [%s: %s]", pool, why)
			}
		}
		if matches, _ := regexp.MatchString("^"+strings.ReplaceAll(regexp.QuoteMeta(c.Want), "…", "[^]]*")+"$", got); !matches {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.Want)
		}
	}
}

func TestKarpenter(t *testing.T) {
	const gpu, instanceType, family = "nvidia.com/gpu", corev1.LabelInstanceTypeStable, "karpenter.k8s.aws/instance-family"
	const may, atLimit = "no_matching_node general:may_add_node", "no_matching_node general:at_limit"
	pod := func() sample.PodBuilder { return sample.Pod("p").Request("cpu", "4") }
	pool := func() sample.PoolBuilder { return sample.NodePool("general") }
	notOn := sample.NodesWith(corev1.LabelHostname, "NotIn", "bad")
	anyOS, elsewhere := sample.NodesWith(corev1.LabelOSStable, "Exists"), sample.NodesWith("a", "Exists")
	claim := sample.Of(sample.GPUClass(""), sample.GPUClaim("p"))

	wantPoolAnswers(t, map[string]story.Case{
		"the limit leaves enough":       story.Begin(pool().Limit("cpu", "100").Launched("cpu", "92"), pod()).Wants(may),
		"no more than the pod requests": story.Begin(pool().Limit("cpu", "100").Launched("cpu", "96"), pod()).Wants(atLimit),
		"a spent GPU limit leaves CPUs": story.Begin(pool().Limit(gpu, "4").Launched(gpu, "4"), pod()).Wants(may),
		"but no GPU":                    story.Begin(pool().Limit(gpu, "4").Launched(gpu, "4"), pod().Request(gpu, "1")).Wants(atLimit),
		"the last GPU":                  story.Begin(pool().Limit(gpu, "4").Launched(gpu, "3"), pod().Request(gpu, "1")).Wants(may),
		"its first GPU node":            story.Begin(pool().Launched("cpu", "8"), pod().Request(gpu, "1")).Wants(may),
		"which excuses no pool for GPUs": story.Begin(
			pool().Launched("cpu", "8"),
			sample.NodePool("gpu").Taint(gpu+":NoSchedule"),
			pod().Request(gpu, "1"),
		).Wants("blocked " + gpu + "@gpu general:may_add_node"),

		"minValues that is met": story.Begin(
			pool().RequireAtLeast(2, instanceType),
			pod().Require(sample.NodesWith(instanceType, "In", "a", "b")),
		).Wants(may),
		"minValues that is not": story.Begin(pool().RequireAtLeast(2, instanceType), pod().Select(instanceType, "a")).
			Wants("no_matching_node [general: …minValues asks for 2 values of " + instanceType + "…]"),
		"one type is one family": story.Begin(pool().RequireAtLeast(2, family), pod().Select(instanceType, "a")).
			Wants("no_matching_node [general: …2 values of " + family + "…]"),

		"a hostname, even with NotIn": story.Begin(pool(), pod().Require(notOn)).
			Wants("no_matching_node [general: Karpenter ignores…kubernetes.io/hostname.]"),
		"in any term": story.Begin(pool(), pod().Require(sample.NodesWith(corev1.LabelOSStable, "Exists"), notOn)).
			Wants("no_matching_node [general: Karpenter ignores…]"),
		"one of Karpenter's own labels": story.Begin(pool(), pod().Select("karpenter.sh/initialized", "true")).
			Wants("no_matching_node [general: Karpenter ignores…]"),
		"a capacity type of another cloud": story.Begin(pool(), pod().Select("karpenter.sh/capacity-type", "SPOT")).
			Wants("no_matching_node [general: …another value of karpenter.sh/capacity-type…]"),
		"a resource claim": story.Begin(pool(), claim, pod().Claiming()).Wants("no_matching_node [general: …a resource claim.]"),

		"PreferNoSchedule leaves the last term": story.Begin(pool().Taint("spare:PreferNoSchedule"), pod().Require(elsewhere, anyOS)).
			Wants(may),
		"and no other": story.Begin(pool().Taint("spare:PreferNoSchedule"), pod().Require(anyOS, elsewhere)).
			Wants("no_matching_node [general: …only the last term…]"),
		"unless it is tolerated": story.Begin(pool().Taint("spare:PreferNoSchedule"), pod().Require(anyOS, elsewhere).Tolerate("spare")).
			Wants(may),

		"a label of its provider": story.Begin(pool(), pod().Select(family, "m5")).Wants(may),
		"a label of another": story.Begin(pool(), pod().Select("karpenter.azure.com/sku-family", "D")).
			Wants("no_matching_node [general: …does not define…]"),
		"only the nearest is named": story.Begin(
			pool(),
			sample.NodePool("other"),
			pod().Select("karpenter.sh/nodepool", "general").Select("a", "b"),
		).Wants("no_matching_node [general: the pool does not define the label a.]"),
		"none beside an open one": story.Begin(pool().Label("a", "b"), sample.NodePool("other"), pod().Select("a", "b")).Wants(may),
	})
}

func TestClusterAutoscaler(t *testing.T) {
	const zone, may = corev1.LabelTopologyZone, "no_matching_node default/w:may_add_node"
	pod := func() sample.PodBuilder { return sample.Pod("p").Request("cpu", "4").Created(story.Opening) }
	pool := func() sample.PoolBuilder { return sample.MachineDeployment("w") }
	longAgo := story.Second(-30 * 86400)
	maintained := func() sample.NodeBuilder { return sample.Node("n").TaintSince(longAgo, "maintenance:NoSchedule") }
	full := func(n sample.NodeBuilder) sample.Part {
		return sample.Of(n.MadeBy("w-x7k2p"), sample.Pod("on-"+n.Name).Request("cpu", "8").On(n.Name))
	}
	const fullAndMay = "no_room default/w:may_add_node"
	initializing := map[string]string{"key": "warming", "effect": "NoSchedule", "propagation": "OnInitialization"}
	ownedSet := sample.MachineDeployment("unrelated").Set("MachineSet", "kind").
		Set([]metav1.OwnerReference{{Kind: "MachineDeployment", Name: "w"}}, "metadata", "ownerReferences")
	onOpenShift := sample.Node("a").InZone("b")
	onOpenShift.Annotations = map[string]string{"machine.openshift.io/machine": "default/w-x7k2p"}
	openShiftSet := pool().Set("machine.openshift.io/v1beta1", "apiVersion").Set("MachineSet", "kind").OfCluster("", 1).
		Annotate("machine.openshift.io/cluster-api-autoscaler-node-group-max-size", "3")

	wantPoolAnswers(t, map[string]story.Case{
		"no minimum size": story.Begin(pool(), pod()).Wants(may),
		"paused":          story.Begin(pool().Annotate("cluster.x-k8s.io/paused", ""), pod()).Wants("no_matching_node default/w:paused"),
		"too small": story.Begin(pool().Capacity("cpu", "2"), pod()).
			Wants("no_matching_node [default/w: its nodes have too little cpu.]"),
		"no zone at zero": story.Begin(pool(), pod().Select(zone, "b")).
			Wants("no_matching_node [default/w: …does not know its label " + zone + "…]"),
		"unless annotated":   story.Begin(pool().Capacity("labels", zone+"=b"), pod().Select(zone, "b")).Wants(may),
		"but an OS":          story.Begin(pool(), pod().Select(corev1.LabelOSStable, "linux")).Wants(may),
		"a hostname to shun": story.Begin(pool(), pod().Require(sample.NodesWith(corev1.LabelHostname, "NotIn", "bad"))).Wants(may),
		"a startup prefix":   story.Begin(pool().Taint("startup-taint.cluster-autoscaler.kubernetes.io/cni:NoSchedule"), pod()).Wants(may),
		"OnInitialization": story.Begin(pool().Set([]map[string]string{initializing}, "spec", "template", "spec", "taints"), pod()).
			Wants("blocked warming@default/w"),

		"another cluster's": story.Begin(maintained().MadeBy("x"), pool().OfCluster("tenant", 0), pod()).
			Wants("blocked maintenance"),
		"a namesake cluster's": story.Begin(maintained().MadeBy("x"), sample.MachineDeployment("tenant/w"), pod()).
			Wants("blocked maintenance"),
		"replicas that are not here": story.Begin(maintained(), pool().OfCluster("tenant", 3), pod()).Wants("blocked maintenance"),
		"and their sibling at zero": story.Begin(
			maintained(),
			pool().OfCluster("tenant", 0),
			sample.MachineDeployment("v").OfCluster("tenant", 3),
			pod(),
		).Wants("blocked maintenance"),
		"ours, with nodes yet to come": story.Begin(maintained().MadeBy("x"), pool().OfCluster("here", 3), pod()).Wants(fullAndMay),

		"a node is the template": story.Begin(maintained().MadeBy("w-x7k2p"), pool(), pod()).Wants("blocked maintenance"),
		"found through its set":  story.Begin(maintained().MadeBy("unrelated"), ownedSet, pool(), pod()).Wants("blocked maintenance"),
		"rather than the annotations": story.Begin(
			full(sample.Node("a").InZone("b")),
			pool().Capacity("cpu", "1").Taint("old:NoSchedule"),
			pod().Select(zone, "b"),
		).Wants(fullAndMay),
		"on OpenShift too": story.Begin(onOpenShift, openShiftSet, pod().Request("cpu", "9")).
			Wants("no_room [default/w: its nodes have too little cpu.]"),
		"a taint that only one has": story.Begin(maintained().MadeBy("w-x7k2p"), full(sample.Node("a")), pool(), pod()).Wants(fullAndMay),
		"a cordon is never copied": story.Begin(sample.Node("n").MadeBy("w-x7k2p").Cordon(), pool(), pod()).
			Wants("blocked " + corev1.TaintNodeUnschedulable + " default/w:may_add_node"),
		"a label that its nodes lack": story.Begin(full(sample.Node("a")), pool(), pod().Select(zone, "b")).
			Wants("no_matching_node [default/w: …does not define…]"),
	})
}

func TestADaemonSetMissesNoPoolOverATaintThatItsNodesLose(t *testing.T) {
	initializing := []map[string]string{{"key": "warming", "effect": "NoSchedule", "propagation": "OnInitialization"}}
	s := story.Begin(
		sample.MachineDeployment("warming").Set(initializing, "spec", "template", "spec", "taints"),
		sample.MachineDeployment("elsewhere").OfCluster("tenant", 3).Taint("a:NoSchedule"),
		sample.MachineDeployment("tainted").Taint("b:NoSchedule"),
		sample.DaemonSet(sample.Pod("logs").Select(corev1.LabelTopologyZone, "a")),
	)
	story.Listed(t, s.Report().Exclusions, func(e report.Exclusion) string { return fmt.Sprint(e.Key, e.Pools) }, "b[default/tainted]")
}
