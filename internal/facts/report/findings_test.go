package report_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

func findingLine(f report.Finding) string {
	planned := map[bool]string{true: "planned"}[f.Planned]
	accepted := map[bool]string{true: "accepted"}[f.Accepted]
	return fmt.Sprintln(f.Kind, f.Severity, f.Workload.Name, f.Count, planned, accepted)
}

func replicas(n int, workload, node string, seconds int64) sample.Cluster {
	return sample.Replicas(n, workload, func(name string) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("Deployment", workload).TolerateFor("a", seconds).Admitted().On(node)
	})
}

func TestFindingsAreRankedByUrgency(t *testing.T) {
	s := story.Begin(
		story.Evicting("a"), sample.Node("draining").Cordon().Taint("a:NoExecute"),
		replicas(105, "leaving", "draining", 5), replicas(2, "in-an-hour", "n", 3600), replicas(1, "soon", "n", 19),
	)
	story.Listed(t, s.Report().Findings, findingLine,
		"counting_down warning soon 1", "losing_all_replicas info in-an-hour 1", "counting_down info in-an-hour 2",
		"losing_all_replicas critical leaving 1 planned", "counting_down warning leaving 105 planned")
	story.Listed(t, s.At(3400).Report().Findings[:3], findingLine,
		"losing_all_replicas critical in-an-hour 1", "counting_down warning in-an-hour 2", "eviction_overdue warning soon 1")
}

func TestFindingsFollowTheThresholds(t *testing.T) {
	thresholds := state.DefaultThresholds()
	thresholds.Stuck[taint.Startup] = time.Minute
	s := story.BeginWith(state.Options{Thresholds: thresholds},
		sample.Node("n").Taint("node.cilium.io/agent-not-ready:NoSchedule", "readiness.k8s.io/soft:PreferNoSchedule"), sample.Node("open"))
	story.Listed(t, s.At(59).Report().Findings, findingLine)
	story.Listed(t, s.At(60).Report().Findings, findingLine, "startup_stuck warning 1")
}

func TestAnAcceptedFindingIsStillListed(t *testing.T) {
	tolerant := func(name string) sample.PodBuilder {
		return sample.Pod("kube-system/"+name+"-1").OwnedBy("Deployment", name).Tolerate("").On("n")
	}
	stale := state.Acceptance{Kind: "tolerates_all", Namespace: "default", Workload: "operator"}
	options := state.Options{Accept: []state.Acceptance{{Kind: "tolerates_all", Namespace: "kube-system", Workload: "operator"}, stale}}
	r := story.BeginWith(options,
		sample.Node("n"), tolerant("operator"), tolerant("web")).Report()
	story.Listed(t, r.Findings, findingLine, "tolerates_all info web 1", "tolerates_all info operator 1 accepted")
	if len(r.UnusedAcceptances) != 1 || r.UnusedAcceptances[0] != stale {
		t.Errorf("unused: %v", r.UnusedAcceptances)
	}
}

func TestARejectedPodIsNewsWhileItsTaintIsThere(t *testing.T) {
	s := story.Begin(story.Evicting("a"), sample.Pod("p").OwnedBy("Deployment", "web").RejectedBy("n"))
	story.Listed(t, s.Report().Findings, findingLine, "rejected warning web 1")
	if r := s.At(1, story.Evicting()).Report(); len(r.Findings) > 0 || len(r.Rejected) != 1 {
		t.Errorf("findings %v, rejected %v", r.Findings, r.Rejected)
	}
}

func TestEachValueOfAKeyCountsThePodsThatItBlocks(t *testing.T) {
	pinned := sample.Pod("pinned").Pin("n-7")
	r := story.Begin(sample.Pod("anywhere"), pinned, sample.Replicas(150, "n", func(name string) sample.NodeBuilder {
		return sample.Node(name).Taint("id=" + name + ":NoSchedule")
	})).Report()
	for _, found := range r.Taints {
		if want := map[bool]int{true: 2, false: 1}[found.Value == "n-7"]; found.Blocked != want {
			t.Errorf("%s blocks %d pods, want %d", found.Taint, found.Blocked, want)
		}
	}
	if len(r.Taints) != 150 || len(r.Blockages) != 1 || r.Blockages[0].Taint.Value != "" {
		t.Errorf("%d taints and %d blockages", len(r.Taints), len(r.Blockages))
	}
}
