package text_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func kindsOf(findings []api.Finding) string {
	return fmt.Sprint(slice.Map(findings, func(f api.Finding) string { return fmt.Sprint(f.Kind, "/", f.Severity) }))
}

func TestExplanationsAgreeWithTheReport(t *testing.T) {
	died := story.Opening.Add(-3 * time.Minute)
	long := story.Opening.Add(-24 * time.Hour)
	node := func(name, zone string) sample.NodeBuilder { return sample.Node(name).InZone(zone).Created(long) }
	v := story.Begin(
		node("a1", "a").Unreachable(died), node("a2", "a").Unreachable(died), node("b1", "b"),
		sample.Pod("db-0").OwnedBy("StatefulSet", "db").Admitted().Created(long).On("a1").Ready(),
		sample.Pod("web-1").OwnedBy("Deployment", "web").Admitted().Created(long).On("b1").Ready(),
	).View()

	const zone, down = "zone_down/critical", "workload_down/critical"
	db := story.Must(text.ExplainPod(v, "default", "db-0", 0))
	for name, c := range map[string]struct {
		got  []api.Finding
		want string
	}{
		"the report":        {story.Must(text.Summary(v, 0)).FindingList[:2], zone + " " + down},
		"the pod":           {db.FindingList, zone + " " + down},
		"its workload":      {story.Must(text.ExplainWorkload(v, record.Workload{Namespace: "default", Name: "db"}, 0)).FindingList, down},
		"its node":          {story.Must(text.ExplainNode(v, "a1", 0)).FindingList, zone + " " + down},
		"another dead node": {story.Must(text.ExplainNode(v, "a2", 0)).FindingList, zone},
		"a sound node":      {story.Must(text.ExplainNode(v, "b1", 0)).FindingList, ""},
		"a sound pod":       {story.Must(text.ExplainPod(v, "default", "web-1", 0)).FindingList, ""},
	} {
		if got := kindsOf(c.got); got != "["+c.want+"]" {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	story.Listed(t, db.FindingList, func(f api.Finding) string { return f.Message },
		"Zone a is down: 2 of its 2 nodes are unreachable or not ready.",
		"The statefulset default/db is down. Node a1 died with its pod, and its owner makes no new pod until the old one is gone.")
	story.Listed(t, db.Fixes, func(f api.Fix) string { return f.Text },
		"kubectl describe node a1", "kubectl taint node a1 node.kubernetes.io/out-of-service=nodeshutdown:NoExecute")
}

func TestAReplacementWaitsForTheVolumeOfADeadNode(t *testing.T) {
	db := func(name string) sample.PodBuilder { return sample.Pod(name).OwnedBy("Deployment", "db").Mount("data") }
	e := explained(
		sample.Node("dead").InZone("a").Unreachable(story.Second(-600)), sample.Node("n").InZone("a"), sample.Disk("data", "a"),
		db("old").On("dead").Evicted(story.Second(-300)), db("p").On("n").Phase(corev1.PodPending),
	)
	if !strings.Contains(e.Summary, "attached to the dead node dead") ||
		!strings.Contains(e.Fixes[1].Text, "taint node dead "+corev1.TaintNodeOutOfService) {
		t.Errorf("%s %v", e.Summary, e.Fixes)
	}
}

func TestAWorkloadOfAnyKindIsFoundByItsName(t *testing.T) {
	v := story.Begin(
		sample.Pod("a").OwnedBy("Cluster", "db"),
		sample.Pod("b").OwnedBy("Deployment", "db"),
		sample.Pod("c").OwnedBy("Kafka", "bus"),
	).View()
	cases := map[string]string{
		"bus":        "kafka",
		"cluster.db": "cluster",
		"db":         "one of cluster.db, deployment.db",
		"bas":        `did you mean "default/bus"`,
	}
	for name, want := range cases {
		e, err := text.ExplainWorkload(v, record.Workload{Namespace: "default", Name: name}, 0)
		if err == nil && e.WorkloadType != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, %v", name, e, err)
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	s := story.Begin(
		sample.Node("closed").InZone("a").Taint("repair:NoSchedule"), sample.Node("open").InZone("b"),
		sample.Disk("data", "a"), sample.Pod("db").Mount("data"),
		sample.NodePool("bad").Set("lots", "spec", "limits", "cpu"), sample.Pod("job").Select("pool", "gpu"),
	)
	v := s.View()
	v.Source = state.SourceCluster
	v.Resources = map[string]state.Availability{string(record.Volumes): state.Unreadable}
	for _, kind := range record.PoolKinds[1:] {
		v.Resources[string(kind)] = state.NotServed
	}
	notes := strings.Join(story.Must(text.Summary(v, 0)).Notes, " ")
	for pod, want := range map[string]string{
		"db":  "because persistentvolumes cannot be read",
		"job": "because the NodePool bad has a bad value in spec.limits.cpu",
	} {
		e := story.Must(text.ExplainPod(v, "default", pod, 0))
		if e.Verdict != blame.Undetermined || !strings.Contains(e.Summary, want) || !strings.Contains(notes, want) {
			t.Errorf("%s is %s: %s\nThe report: %s", pod, e.Verdict, e.Summary, notes)
		}
	}
}

func TestAFindingThatCannotBeCheckedIsNoAllClear(t *testing.T) {
	ago := func(seconds float64) time.Time { return story.Second(-seconds) }
	waiting := func(seconds float64) sample.Cluster {
		pod := sample.Pod("web-1").OwnedBy("Deployment", "web").Select("pool", "gone").Created(ago(seconds)).Unschedulable("")
		return sample.Of(sample.Node("a"), pod)
	}
	cordoned := func(seconds float64) sample.Cluster {
		return sample.Of(sample.Node("a").TaintSince(ago(seconds), corev1.TaintNodeUnschedulable+":NoSchedule"), sample.Pod("p").On("a"))
	}
	set := sample.Of(sample.Node("a"), sample.Node("dead").Created(ago(9000)).Unreachable(ago(100)))
	for i, node := range []string{"a", "dead", "dead"} {
		set = sample.Of(set, sample.Pod(fmt.Sprint("zk-", i)).OwnedBy("StatefulSet", "zk").Created(ago(9000)).Admitted().On(node).Ready())
	}
	for name, c := range map[string]struct {
		cluster       sample.Cluster
		missing, note string
	}{
		"an outage": {
			waiting(700),
			"deployments",
			"Whether the deployment default/web has run before, and so is down, cannot be told, because the files have no deployments.",
		},
		"an autoscaler has time": {waiting(500), "deployments", ""},
		"its owner is known":     {waiting(700), "statefulsets", ""},
		"a drain": {
			cordoned(1000),
			"poddisruptionbudgets",
			"Whether a disruption budget holds the drain of node a cannot be told",
		},
		"a drain just begun": {cordoned(100), "poddisruptionbudgets", ""},
		"a quorum": {
			set,
			"poddisruptionbudgets",
			"Whether the statefulset default/zk needs the majority that it has lost cannot be told",
		},
		"it has no budget": {set, "deployments", ""},
	} {
		v := story.Begin(c.cluster).View()
		v.Resources = map[string]state.Availability{c.missing: state.Unreadable}
		got := story.Must(text.Summary(v, 0))
		isUndetermined := got.FindingKinds["undetermined"] == 1
		if isUndetermined != (c.note != "") || !strings.Contains(strings.Join(got.Notes, " "), c.note) {
			t.Errorf("%s: %v %q", name, got.FindingKinds, got.Notes)
		}
	}
}

func TestABoundPodsDevicesThatCannotBeReadAreNamed(t *testing.T) {
	pods := sample.Of(sample.Pod("trainer").Claiming().On("a"), sample.Pod("plain").On("a"))
	v := story.Begin(sample.Node("a"), pods).View()
	v.Resources = map[string]state.Availability{string(record.ResourceClaims): state.Unreadable}
	for pod, want := range map[string]bool{"trainer": true, "plain": false} {
		notes := fmt.Sprint(story.Must(text.ExplainPod(v, "default", pod, 0)).Notes)
		if strings.Contains(notes, "cannot be checked without resourceclaims") != want {
			t.Errorf("%s: %s", pod, notes)
		}
	}
}
