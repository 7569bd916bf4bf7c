package text_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func TestSummaryListsRiskyTolerations(t *testing.T) {
	s := story.Must(text.Summary(story.Begin(
		sample.Node("n"), sample.Node("gpu").Has("nvidia.com/gpu", "4").Taint("special:NoSchedule"),
		sample.Replicas(2, "gateway", func(name string) sample.PodBuilder {
			return sample.Pod(name).OwnedBy("Deployment", "gateway").Tolerate("").On("n")
		}),
		sample.Pod("csi").Tolerate(corev1.TaintNodeUnschedulable).Admitted().On("n"),
		sample.Pod("db").Tolerate(corev1.TaintNodeUnreachable+":NoExecute").On("n"),
		sample.Pod("squatter").Tolerate("special").Admitted().On("gpu"),

		sample.Pod("trainer").Tolerate("special").Request("nvidia.com/gpu", "1").On("gpu"),
		sample.Pod("before-the-taint").On("gpu"),
		sample.Pod("bounded").Admitted().Tolerate(":NoExecute").On("n"),
		sample.Pod("agent").OwnedBy("DaemonSet", "agent").Tolerate("").On("gpu"),
		sample.Pod("done").Tolerate("").On("n").Phase(corev1.PodSucceeded),
	).View(), 0))
	story.Listed(t, s.RiskyTolerations, func(r api.RiskyToleration) string { return fmt.Sprintln(r.Risk, r.ExamplePod, r.Pods) },
		"tolerates_all gateway-1 2", "never_leaves_dead_node db 1", "tolerates_cordon csi 1", "on_gpu_node_without_gpu squatter 1")
	if s.Findings != 4 {
		t.Errorf("%d findings", s.Findings)
	}
}

func TestSummaryOfTheIncidents(t *testing.T) {
	s := story.Must(text.Summary(story.Begin(sample.Incidents(story.Opening)).View(), 0))
	story.Listed(t, s.StuckTaints, func(t api.StuckTaint) string { return t.Node + " " + t.Key },
		"storage-1 efs.csi.aws.com/agent-not-ready", "draining-1 karpenter.sh/disrupted", "cordoned-1 node.kubernetes.io/unschedulable")
	story.Listed(t, s.UntoleratedTaints, func(t api.SummaryTaint) string { return fmt.Sprintln(t.Key, t.BlockedPods) },
		"node-role.kubernetes.io/control-plane 0", "maintenance 2", "pet 1", "staged 0")
	describe := func(w api.SummaryWorkload) string { return fmt.Sprintln(w.Workload, w.Replicas, w.AfterSeconds) }
	story.Listed(t, s.Workloads, describe, "checkout 2 230")
	story.Listed(t, s.RiskyTolerations, func(r api.RiskyToleration) string { return fmt.Sprintln(r.Workload, r.Risk) },
		"gateway tolerates_all", "ebs-csi-controller tolerates_cordon", "dashboard on_gpu_node_without_gpu")
}

func TestAnOrdinaryDayHasNoFindings(t *testing.T) {
	lately := story.Opening.Add(-time.Minute)
	s := story.Must(text.Summary(story.Begin(
		sample.Node("control-plane").Taint("node-role.kubernetes.io/control-plane:NoSchedule"),
		sample.Node("booting").TaintSince(lately, "node.cilium.io/agent-not-ready:NoSchedule"),
		sample.Node("leaving").TaintSince(lately, "karpenter.sh/disrupted:NoSchedule").Unreachable(lately),
		sample.Pod("web").Admitted().On("leaving"),
		sample.Pod("huge").Request("cpu", "99"),
	).View(), 0))
	if s.Findings != 0 || len(s.Countdowns) != 1 || len(s.Pending) != 1 {
		t.Errorf("%+v", s)
	}
}
