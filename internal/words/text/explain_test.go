package text_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func explained(parts ...sample.Part) *api.PodExplanation {
	return story.Must(text.ExplainPod(story.Begin(parts...).View(), "default", "p", 0))
}

func TestExplainGroupsNodesByWhatRulesThemOut(t *testing.T) {
	worker := func(name string) sample.NodeBuilder { return sample.Node(name).Label("pool", "a") }
	e := explained(
		sample.Node("elsewhere"), worker("tiny").Has("cpu", "1"),
		worker("busy"), sample.Pod("hog").Request("cpu", "7").On("busy"),
		worker("control-plane").Taint("node-role.kubernetes.io/control-plane:NoSchedule"),
		sample.Replicas(7, "new", func(name string) sample.NodeBuilder {
			return worker(name).Taint("node.cilium.io/agent-not-ready:NoExecute")
		}),
		sample.Pod("p").Select("pool", "a").Request("cpu", "2"),
	)
	if e.Verdict != blame.PartlyBlocked || e.Requests["cpu"] != "2" {
		t.Errorf("verdict %s, requests %v", e.Verdict, e.Requests)
	}
	story.Listed(t, e.NodeGroups, func(g api.NodeGroup) string {
		return fmt.Sprintln(g.Obstacle, g.Taints, g.Lacks, g.Blamed, g.Nodes, len(g.ExampleNodes))
	},
		"tainted [node.cilium.io/agent-not-ready:NoExecute] [] true 7 5",
		"full [] [cpu] false 1 1",
		"tainted [node-role.kubernetes.io/control-plane:NoSchedule] [] false 1 1",
		"too_small [] [cpu] false 1 1",
		"not_selected [] [] false 1 1",
	)
	describe := func(t api.PodTaint) string { return fmt.Sprintln(t.Key, t.Nodes, t.RemovedBy) }
	story.Listed(t, e.Taints, describe, "node.cilium.io/agent-not-ready 7 Cilium")
	story.Listed(t, e.Requirements, func(r api.Requirement) string { return fmt.Sprintln(r.Text, r.Nodes) }, "pool=a 10")
}

func TestExplainNamesTheConstraintThatRulesANodeOut(t *testing.T) {
	const zone, host = corev1.LabelTopologyZone, corev1.LabelHostname
	web := func(name string) sample.PodBuilder { return sample.Pod(name).Label("app", "web") }
	webs := sample.Pods(host, "app=web")
	// The control plane fails some checks in a way of its own, which the summary must leave aside.
	nodes := sample.Of(sample.Node("a").InZone("1"), sample.Node("cp").Taint("node-role.kubernetes.io/control-plane:NoSchedule"))
	for want, cluster := range map[string]sample.Cluster{
		"host port 443/TCP is taken": sample.Of(
			web("old").HostPort(443).On("a"),
			web("p").HostPort(80).HostPort(443),
		),
		"the volume of its claim logs is in zone 2": sample.Of(
			sample.Disk("data", "1"),
			sample.Disk("logs", "2"),
			web("p").Mount("data", "logs"),
		),
		"its claim data does not exist":                      sample.Of(sample.Disk("other", "1"), web("p").Mount("data")),
		"its topology spread needs the label rack":           sample.Of(web("p").Spread(sample.Over("rack", "app=web"))),
		"its pod affinity needs the label rack":              sample.Of(web("p").Near(sample.Pods("rack", "app=web"))),
		"its anti-affinity avoids a pod in the same " + host: sample.Of(web("old").On("a"), web("p").Avoid(webs)),
		"its pod affinity finds no pod in the same " + zone:  sample.Of(web("p").Near(sample.Pods(zone, "app=db"))),
		"the anti-affinity of the deployment db keeps it away": sample.Of(
			sample.Pod("db-1").OwnedBy("Deployment", "db").Avoid(webs).On("a"),
			web("p"),
		),
		"the anti-affinity of a pod in another namespace keeps it away": sample.Of(
			sample.Pod("other/db").Avoid(webs.In("default")).On("a"),
			web("p"),
		),
		"its claim data can only get a volume elsewhere": sample.Of(
			sample.Node("b").InZone("2"),
			sample.StorageClass("s").InZone("2"),
			sample.Claim("data").Class("s"),
			web("p").Select(zone, "1").Mount("data"),
		),
		"its topology spread over " + zone + " would be too uneven (maxSkew 1, minDomains 2)": sample.Of(
			web("old").On("a"),
			web("p").Spread(sample.Over(zone, "app=web").Domains(2)),
		),
	} {
		if e := explained(nodes, cluster); !strings.Contains(e.Summary, ": "+want+".") {
			t.Errorf("want %q in: %s", want, e.Summary)
		}
	}
}

func TestExplainFindsNearMisses(t *testing.T) {
	for toleration, want := range map[string]string{
		"example.com/special=GPU":           "case",
		"example.com/Special=gpu":           "case",
		"example.com/special=tpu":           "value",
		"example.com/special=":              "value",
		"example.com/special=gpu:NoExecute": "effect",
		":NoExecute":                        "effect",
		"example.com/spxcial=gpu":           "key",
		"special=gpu":                       "key",
		"example.com/other":                 "",
	} {
		got := ""
		e := explained(sample.Node("n").Taint("example.com/special=gpu:NoSchedule"), sample.Pod("p").Tolerate(toleration))
		for _, miss := range e.NearMisses {
			got += string(miss.Kind)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", toleration, got, want)
		}
	}
	if e := explained(sample.Node("n").Taint(corev1.TaintNodeNotReady+":NoSchedule"), sample.Pod("p").Admitted()); len(e.NearMisses) > 0 {
		t.Errorf("the default tolerations are no mistake: %v", e.NearMisses)
	}
}

func TestExplainSuggestsOnlySoundFixes(t *testing.T) {
	for taint, want := range map[string][]string{
		"team=a:NoSchedule": {
			`tolerations: - key: "team" operator: Equal value: "a" effect: NoSchedule`,
			"kubectl taint node n team:NoSchedule-",
		},
		"nvidia.com/gpu:NoSchedule": {`tolerations: - key: "nvidia.com/gpu" operator: Exists effect: NoSchedule`},
		"node.kubernetes.io/unschedulable:NoSchedule": {
			"kubectl uncordon n", `tolerations: - key: "node.kubernetes.io/unschedulable" operator: Exists effect: NoSchedule`,
		},
		"ToBeDeletedByClusterAutoscaler=1772366400:NoSchedule": {
			"kubectl describe node n", `tolerations: - key: "ToBeDeletedByClusterAutoscaler" operator: Exists effect: NoSchedule`,
		},
		"$(reboot):NoSchedule": {
			`tolerations: - key: "$(reboot)" operator: Exists effect: NoSchedule`,
			"kubectl taint node n '$(reboot):NoSchedule-'",
		},
	} {
		story.Listed(t, explained(sample.Node("n").Taint(taint), sample.Pod("p")).Fixes, func(f api.Fix) string { return f.Text }, want...)
	}
}

func TestExplainTellsOfACountdown(t *testing.T) {
	e := explained(
		sample.Node("n").TaintSince(story.Opening.Add(-20*time.Second), "repair:NoExecute", "other:NoSchedule"),
		sample.Pod("p").TolerateFor("repair", 60).Tolerate("").On("n"),
	)
	want := api.Eviction{Deadline: story.Opening.Add(40 * time.Second), AfterSeconds: 40, Key: "repair", Basis: eviction.Estimated}
	if e.Verdict != explain.CountingDown || *e.Eviction != want || !strings.Contains(e.Notes[0], "estimate") {
		t.Errorf("%s %+v %q", e.Verdict, e.Eviction, e.Notes)
	}
	describe := func(t api.PodTaint) string { return taint.DescribeToleration(t.Toleration) }
	story.Listed(t, e.Taints, describe, "repair=*:NoExecute for 60s", "*:*")
	story.Listed(t, e.NearMisses, func(m api.NearMiss) string { return string(m.Kind) }, "shadowed")
}

func TestExplainNamesWhatIsNotChecked(t *testing.T) {
	p := sample.Pod("p")
	p.Spec.Volumes = []corev1.Volume{{Name: "disk", VolumeSource: corev1.VolumeSource{ISCSI: &corev1.ISCSIVolumeSource{}}}}
	e := explained(sample.Node("n"), p)
	if e.Verdict != blame.Undetermined || fmt.Sprint(e.Unchecked) != "[inline_disks]" || len(e.Fixes) > 0 {
		t.Errorf("%s %v %v", e.Verdict, e.Unchecked, e.Fixes)
	}
}

func TestExplainNodeGivesEachPodsFate(t *testing.T) {
	e := story.Must(text.ExplainNode(story.Begin(
		sample.Node("n").Unreachable(story.Opening.Add(-time.Minute)),
		sample.Pod("done").On("n").Phase(corev1.PodSucceeded),
		sample.Pod("agent").OwnedBy("DaemonSet", "agent").Tolerate("").On("n"),
		sample.Pod("gateway").Tolerate("").On("n"),
		sample.Pod("db").On("n").Evicted(story.Opening),
		sample.Pod("web").Admitted().On("n"),
	).View(), "n", 0))
	story.Listed(t, e.Pods, func(p api.NodePod) string { return fmt.Sprintln(p.Name, p.Verdict, p.StrandedReason) },
		"web counting_down", "db stranded stuck_terminating", "gateway stranded tolerates_forever", "agent stays", "done finished")
	story.Listed(t, e.Taints, func(t api.NodeTaintSummary) string {
		return fmt.Sprintln(t.Effect, t.ToleratingPods, t.NotToleratingPods)
	},
		"NoSchedule 2 2", "NoExecute 3 1")
}

func TestNodesAreFoundByNameTaintOrClass(t *testing.T) {
	v := story.Begin(sample.Node("a-1"), sample.Node("b-1").Taint("Team=x:NoSchedule"), sample.Node("b-2").Cordon()).View()
	for search, want := range map[string][]string{"": {"b-1", "b-2", "a-1"}, "team=X": {"b-1"}, "b- cordon": {"b-2"}, "open": {"a-1"}} {
		story.Listed(t, story.Must(text.Nodes(v, search, 0)).Nodes, func(n api.NodeEntry) string { return n.Name }, want...)
	}
}
