package signals_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestVerdictsAgreeWithTheScheduler(t *testing.T) {
	t.Parallel()
	plane := harness.StartControlPlane(t, harness.Options{Scheduler: true})
	exporter := plane.StartExporter(t)
	tally := map[string]int{}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			plane.Scheduler.Kill()
			plane.Clear(t)
			exporter.Await(t, map[string]float64{"taint_pending_pods": 0, "taint_allocatable": 0})
			checkVerdicts(t, plane, exporter, randomCluster(seed), tally)
		})
	}
	t.Log("checked: ", tally)
	for _, outcome := range []string{"placed", "blocked", "partly_blocked", "no_room", "no_matching_node"} {
		if tally[outcome] == 0 {
			t.Errorf("no pod was %s, so the random clusters prove too little", outcome)
		}
	}
}

func checkVerdicts(t *testing.T, plane *harness.ControlPlane, exporter *harness.Exporter, cluster sample.Cluster, tally map[string]int) {
	// The verdicts are read while the scheduler is off, as a prediction.
	plane.Apply(t, cluster)
	predicted := exporter.Await(t, map[string]float64{
		`taint_pending_pods`:                 float64(len(cluster.Pods)),
		`taint_allocatable{resource="pods"}`: float64(len(cluster.Nodes) * podSlots),
	})
	plane.Scheduler.Start(t)
	placed, waiting := awaitScheduler(t, plane)
	for _, pod := range placed {
		tally["placed"]++
		if got := verdict(predicted, pod); got != "fits" {
			t.Errorf("%s was reported %s, and the scheduler placed it on %s", pod.Namespace, got, pod.Spec.NodeName)
		}
	}

	full := exporter.Await(t, map[string]float64{"taint_pending_pods": float64(len(waiting))})
	var blocked, others []*corev1.Pod
	for _, pod := range waiting {
		got := verdict(full, pod)
		tally[got]++
		switch got {
		case "fits", "undetermined":
			t.Errorf("%s is said to have an open node with room, and the scheduler found none: %v", pod.Namespace, pod.Status.Conditions)
		case "partly_blocked":
			placeTwin(t, plane, full, pod)
		}
		if got == "blocked" {
			blocked = append(blocked, pod)
		} else {
			others = append(others, pod)
		}
	}

	// A blocked pod's twin also needs room, so the nodes are emptied first.
	for _, pod := range slices.Concat(others, placed) {
		plane.Delete(t, pod)
	}
	empty := exporter.Await(t, map[string]float64{
		`taint_pending_pods`:                    float64(len(blocked)),
		`taint_pending_pods{verdict="blocked"}`: float64(len(blocked)),
		`taint_node_pods`:                       0,
	})
	for _, pod := range blocked {
		placeTwin(t, plane, empty, pod)
	}
}

// verdict relies on each pod having a namespace to itself.
func verdict(metrics harness.Metrics, pod *corev1.Pod) string {
	for _, series := range metrics.Select(fmt.Sprintf("taint_pending_pods{namespace=%q}", pod.Namespace)) {
		if series.Value > 0 {
			return series.Labels["verdict"]
		}
	}
	return "absent"
}

// awaitScheduler waits until every pod has been placed or found unschedulable.
func awaitScheduler(t *testing.T, plane *harness.ControlPlane) (placed, waiting []*corev1.Pod) {
	t.Helper()
	harness.Eventually(t, func() error {
		placed = nil
		waiting = nil
		var pods corev1.PodList
		plane.List(t, &pods, "")
		for _, pod := range pods.Items {
			isUnschedulable := func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable }
			switch {
			case pod.Spec.NodeName != "":
				placed = append(placed, &pod)
			case slices.ContainsFunc(pod.Status.Conditions, isUnschedulable):
				waiting = append(waiting, &pod)
			default:
				return fmt.Errorf("the scheduler has not looked at %s/%s", pod.Namespace, pod.Name)
			}
		}
		return nil
	})
	return placed, waiting
}

// placeTwin gives a copy of the pod exactly the tolerations that the exporter names, and removes it once placed.
func placeTwin(t *testing.T, plane *harness.ControlPlane, metrics harness.Metrics, pod *corev1.Pod) {
	t.Helper()
	twin := sample.Pod(pod.Namespace + "/twin")
	twin.Spec = *pod.Spec.DeepCopy()
	blamed := metrics.Select(fmt.Sprintf("taint_pod_blocked_since_timestamp_seconds{namespace=%q}", pod.Namespace))
	for _, series := range blamed {
		twin.Tolerate(series.Labels["key"] + "=" + series.Labels["value"] + ":" + series.Labels["effect"])
	}
	plane.Apply(t, twin)
	harness.Eventually(t, func() error {
		if got := plane.Pod(t, twin.Namespace+"/"+twin.Name); got.Spec.NodeName == "" {
			return fmt.Errorf("the twin is not placed, though it tolerates:\n%v%v", blamed, got.Status.Conditions)
		}
		return nil
	})
	plane.Delete(t, twin.Pod)
}

const podSlots = 4

// randomCluster is small enough to fill up, so that every verdict occurs.
func randomCluster(seed uint64) sample.Cluster {
	r := rand.New(rand.NewPCG(seed, 1))
	taints := []string{
		"team=red:NoSchedule", "team=blue:NoExecute", "fragile:NoExecute", "spare:PreferNoSchedule", "nvidia.com/gpu=present:NoSchedule",
		"node-role.kubernetes.io/control-plane:NoSchedule", "node.cilium.io/agent-not-ready=true:NoExecute",
		"karpenter.sh/disrupted:NoSchedule",
	}
	var parts []sample.Part
	const nodes = 10
	for i := range nodes {
		node := sample.Node(fmt.Sprint("node-", i)).Label("pool", pick(r, "a", "b", "c", "d")).Label("rack", fmt.Sprint(r.IntN(5))).
			Has("cpu", pick(r, "2", "4", "8")).Has("memory", pick(r, "4Gi", "16Gi")).Has("pods", fmt.Sprint(podSlots))
		if r.IntN(4) == 0 {
			node.Has("nvidia.com/gpu", "2")
		}
		if r.IntN(6) == 0 {
			node.Cordon()
		}
		for _, index := range r.Perm(len(taints))[:pick(r, 0, 0, 1, 1, 2, 3)] {
			node.Taint(taints[index])
		}
		parts = append(parts, node)
	}
	term := func(key string, operator corev1.NodeSelectorOperator, values ...string) corev1.NodeSelectorTerm {
		return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: operator, Values: values}}}
	}
	for i := range 50 {
		pod := sample.Pod(fmt.Sprintf("pod-%d/pod", i)).
			Request("cpu", pick(r, "100m", "500m", "1", "1", "3", "12")).Request("memory", pick(r, "100Mi", "1Gi", "6Gi"))
		switch r.IntN(7) {
		case 0, 1:
			pod.Select("pool", pick(r, "a", "b", "c", "d", "scaled-to-zero"))
		case 2:
			pod.Require(term("pool", corev1.NodeSelectorOpNotIn, "a", "b"))
		case 3:
			pod.Require(term("rack", corev1.NodeSelectorOpGt, "3"), term("pool", corev1.NodeSelectorOpIn, pick(r, "a", "d")))
		case 4:
			pod.Pin(fmt.Sprint("node-", r.IntN(nodes)))
		case 5:
			pod.Request("nvidia.com/gpu", "1")
		}
		if r.IntN(6) == 0 {
			// An ordinary init container runs before the others; a sidecar adds to them.
			helper := sample.Pod("helper").Request("cpu", "2").Spec.Containers[0]
			helper.Name = "helper"
			helper.RestartPolicy = pick(r, nil, new(corev1.ContainerRestartPolicyAlways))
			pod.Spec.InitContainers = []corev1.Container{helper}
		}
		for range r.IntN(3) {
			toleration := pick(r,
				pick(r, taints...), pick(r, taints...),
				"team", "team=Red", "fragile:NoSchedule", ":NoSchedule", corev1.TaintNodeUnschedulable)
			pod.Tolerate(toleration)
		}
		parts = append(parts, pod)
	}
	return sample.Of(parts...)
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }
