package blame_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// poolAnswer is the verdict on the pod p, the taints that it blames, and the pools that it could want.
func poolAnswer(s *story.Story) string {
	e := story.Must(text.ExplainPod(s.View(), "default", "p", 0))
	words := []string{string(e.Verdict)}
	for _, t := range e.Taints {
		words = append(words, t.Key+strings.Join(append([]string{""}, t.Pools...), "@"))
	}
	for _, p := range e.Pools {
		if len(p.Taints) == 0 {
			words = append(words, p.Name+":"+p.State)
		}
	}
	if judged := s.Report().Pending[0]; judged.Verdict != e.Verdict || len(judged.Taints) != len(e.Taints) {
		words = append(words, fmt.Sprint("but the report says ", judged.Verdict, judged.Taints))
	}
	return strings.Join(words, " ")
}

func TestPoolsAreCandidates(t *testing.T) {
	const poolLabel, zone, gpu = "karpenter.sh/nodepool", corev1.LabelTopologyZone, "nvidia.com/gpu"
	monthAgo := story.Second(-30 * 86400)
	pod := func() sample.PodBuilder { return sample.Pod("p").Request("cpu", "1").Created(story.Opening) }
	research := func() sample.PoolBuilder { return sample.NodePool("h100").Taint("team=research:NoSchedule") }
	general := func() sample.PoolBuilder { return sample.NodePool("general") }
	running := func(p sample.PoolBuilder) sample.PoolBuilder {
		return p.Set(map[string]any{"cpu": "64"}, "status", "resources")
	}
	full := sample.Of(sample.Node("full"), sample.Pod("filler").Request("cpu", "8").On("full"))
	old := sample.Node("old").TaintSince(monthAgo, "production:NoSchedule")
	requires := func(key string, operator corev1.NodeSelectorOperator, values ...string) sample.PodBuilder {
		return pod().Require(sample.NodesWith(key, operator, values...))
	}
	gpus := sample.Of(sample.GPUClass(gpu), sample.GPUClaim("p"))
	reserved := sample.Of(gpus, sample.Node("g").Taint(gpu+":NoSchedule"), sample.GPUs("g", 1))
	machines := sample.MachineDeployment("dra").Capacity("dra-driver", sample.GPUDriver)
	const may = "no_matching_node general:may_add_node"

	for name, c := range map[string]story.Case{
		"a pool at zero refuses it": story.Begin(full, research(), pod().Select(poolLabel, "h100")).Wants("blocked team@h100"),
		"it tolerates the pool": story.Begin(full, research(), pod().Select(poolLabel, "h100").Tolerate("team")).
			Wants("no_matching_node h100:may_add_node"),
		"a pool it never wanted":    story.Begin(full, research(), pod().Select(poolLabel, "other")).Wants("no_matching_node"),
		"each pool refuses it":      story.Begin(research(), general().Taint("b:NoSchedule"), pod()).Wants("blocked b@general team@h100"),
		"one pool would do":         story.Begin(research(), general(), pod()).Wants(may),
		"a node suits it too":       story.Begin(full, research(), pod()).Wants("no_room"),
		"startup taints are no bar": story.Begin(general().StartupTaint("agent:NoSchedule"), pod()).Wants(may),
		"nor is PreferNoSchedule":   story.Begin(general().Taint("soft:PreferNoSchedule"), pod()).Wants(may),
		"a reserved pool is larger": story.Begin(full, general().Taint(gpu+":NoSchedule"), pod().Request("cpu", "12")).Wants("no_room"),
		"it asks for a reserved one": story.Begin(full, general().Taint(gpu+":NoSchedule"), pod().Request(gpu, "1")).
			Wants("blocked " + gpu + "@general"),
		"a static pool adds nothing": story.Begin(research().Set(int64(0), "spec", "replicas"), pod()).Wants("no_matching_node"),

		"without a pool an old taint is blamed": story.Begin(full, old, pod()).Wants("partly_blocked production"),
		"with one it is not":                    story.Begin(full, old, general(), pod()).Wants("no_room general:may_add_node"),
		"a pool that is not ready": story.Begin(full, old, general().Ready(corev1.ConditionFalse), pod()).
			Wants("no_room general:not_ready"),
		"a pool at its limit": story.Begin(full, old, running(general()).Set(map[string]any{"cpu": "64"}, "spec", "limits"), pod()).
			Wants("no_room general:at_limit"),
		"a stuck node still is": story.Begin(
			full,
			sample.Node("new").Taint("agent:NoSchedule"),
			general().StartupTaint("agent:NoSchedule"),
			pod(),
		).Wants("partly_blocked agent general:may_add_node"),
		"a pool whose nodes have no GPU": story.Begin(
			running(general()),
			sample.Node("g").Has(gpu, "1").Taint(gpu+":NoSchedule"),
			pod().Request(gpu, "1"),
		).Wants("blocked " + gpu + " general:may_add_node"),

		"not any pool brings devices": story.Begin(reserved, general(), pod().Claiming()).Wants("blocked " + gpu),
		"one that says so may": story.Begin(sample.Node("n"), gpus, machines, pod().Claiming()).
			Wants("unmet_device default/dra:may_add_node"),
		"but mends no missing claim": story.Begin(sample.Node("n"), machines, pod().Claiming()).Wants("unmet_device"),
		"a pod with a claim names a pool": story.Begin(
			full,
			gpus,
			sample.MachineDeployment("h100").Capacity("labels", "pool=h100").Taint("team:NoSchedule"),
			pod().Claiming().Select("pool", "h100"),
		).Wants("blocked team@default/h100"),
		"a class serves its GPU": story.Begin(full, gpus, research(), pod().Request(gpu, "1")).Wants("blocked team@h100"),

		"a label of its template":   story.Begin(general().Label("tier", "web"), pod().Select("tier", "web")).Wants(may),
		"a custom label it lacks":   story.Begin(general(), pod().Select("tier", "web")).Wants("no_matching_node"),
		"which the pod avoids":      story.Begin(general(), requires("tier", "NotIn", "web")).Wants(may),
		"any value of a custom key": story.Begin(general().Require("tier", "Exists"), pod().Select("tier", "web")).Wants(may),
		"a well-known label":        story.Begin(general(), pod().Select(zone, "a")).Wants(may),
		"not a whole domain":        story.Begin(general(), pod().Select("eks.amazonaws.com/nodegroup", "a")).Wants("no_matching_node"),
		"another zone, in beta": story.Begin(general().Require(zone, "In", "a"), pod().Select(corev1.LabelFailureDomainBetaZone, "b")).
			Wants("no_matching_node"),
		"numbers that meet": story.Begin(general().Require("cores", "Lte", "9"), requires("cores", "Gt", "8")).Wants(may),
		"numbers that do not": story.Begin(general().Require("cores", "Lt", "9"), requires("cores", "Gt", "8")).
			Wants("no_matching_node"),
		"a node by name": story.Begin(general(), pod().Pin("gone")).Wants("no_matching_node"),
		"its volume's zone": story.Begin(research().Require(zone, "In", "a"), sample.Disk("data", "a"), pod().Mount("data")).
			Wants("blocked team@h100"),
		"its volume is elsewhere": story.Begin(research().Require(zone, "In", "b"), sample.Disk("data", "a"), pod().Mount("data")).
			Wants("no_matching_node"),
		"its claim is missing": story.Begin(full, research(), pod().Request("cpu", "0").Mount("data")).Wants("unmet_volume"),
	} {
		if got := poolAnswer(c.Story); got != c.Want {
			t.Errorf("%s: got %q, want %q", name, got, c.Want)
		}
	}
}

func TestADaemonSetMissesAPoolBeforeItsFirstNode(t *testing.T) {
	s := story.Must(text.Summary(story.Begin(
		sample.NodePool("h100").Taint("team:NoSchedule").StartupTaint("agent:NoSchedule"),
		sample.DaemonSet(sample.Pod("logs")),
		sample.DaemonSet(sample.Pod("tolerant").Tolerate("team")),
		sample.DaemonSet(sample.Pod("elsewhere").Select("tier", "web")),
	).View(), 0))
	if got := fmt.Sprint(s.ExcludedDaemonSets); got != "[{default logs team:NoSchedule 0 [h100]}]" {
		t.Error(got)
	}
}
