package text_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func rehearse(v state.View, action api.Action, nodes ...string) *api.WhatIf {
	return story.Must(text.AnswerWhatIf(context.Background(), v, text.Proposal{Action: action, Nodes: nodes}, 0))
}

func replicaOf(app, name, node string) sample.PodBuilder {
	return sample.Pod(name).OwnedBy("Deployment", app).Label("app", app).Admitted().Request("cpu", "1").On(node).Ready()
}

func fates(w *api.WhatIf) string {
	return strings.Join(slices.Sorted(slices.Values(slice.Map(w.Pods, func(p api.WhatIfPod) string {
		return fmt.Sprintf("%s %s%s", p.Name, p.Replacement, p.Reason)
	}))), ", ")
}

// The ways in which a drain ends are held against kubectl in test/rehearsals. These are the cases that no test cluster has.
func TestDrain(t *testing.T) {
	a := sample.Node("a").Has("cpu", "2")
	b := sample.Node("b").Has("cpu", "1")
	web := sample.Of(replicaOf("web", "web-1", "a"), replicaOf("web", "web-2", "a"), replicaOf("web", "web-3", "b"))
	oneAway := sample.Budget("web", "app=web").MaxUnavailable("1")
	for name, c := range map[string]struct {
		cluster        sample.Cluster
		summary, fates string
		findings       int
	}{
		"no budget and no room": {sample.Of(a, b, web), "The drain would complete.", "web-1 nowhere, web-2 nowhere", 2},
		"a budget and no room": {
			sample.Of(a, b, web, oneAway),
			"The drain would hang on a, held by the budget default/web.",
			"web-1 nowhere, web-2 held",
			2,
		},
		"the last room may go to a pod with no budget": {
			sample.Of(sample.Node("a").Has("cpu", "3"), sample.Node("b").Has("cpu", "2"), web, replicaOf("zoo", "zoo-1", "a"), oneAway),
			"The drain may hang on a, held by the budget default/web. That depends on which pod is first to go or to get room.",
			"web-1 nowhere, web-2 held, zoo-1 fits", 2},
		"a large pod may use it up, where a small one would have left some": {
			sample.Of(sample.Node("a"), sample.Node("b").Has("cpu", "3"), web, oneAway,
				replicaOf("ant", "ant-1", "a"), replicaOf("zoo", "zoo-1", "a").Request("cpu", "2")),
			"The drain may hang on a, held by the budget default/web. That depends on which pod is first to go or to get room.",
			"ant-1 nowhere, web-1 nowhere, web-2 held, zoo-1 fits", 3},
		"a pool may add that": {sample.Of(a, b, web, oneAway, sample.NodePool("general")),
			"The drain would complete, provided that an autoscaler adds nodes from general.", "web-1 needs_node, web-2 needs_node", 0},
		"a pool that refuses the pods": {sample.Of(a, b, web, oneAway, sample.NodePool("gpu").Taint("gpu:NoSchedule")),
			"The drain would hang on a, held by the budget default/web.", "web-1 nowhere, web-2 held", 2},
		"the status is believed, as the API server does": {
			sample.Of(a, sample.Node("b"), web, sample.Budget("web", "app=web").MaxUnavailable("1").Counted(3, 2, 2)),
			"The drain would hang on a, held by the budget default/web.",
			"web-1 held, web-2 held",
			2,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := rehearse(story.Begin(c.cluster).View(), api.DrainNodes, "a")
			if w.Drain.Summary != c.summary || fates(w) != c.fates || w.Findings != c.findings {
				t.Errorf("%s\n%s\n%d findings", w.Drain.Summary, fates(w), w.Findings)
			}
		})
	}
}

func TestADrainDoesNotPassWhereBudgetsCannotBeRead(t *testing.T) {
	v := story.Begin(sample.Node("a"), sample.Node("b"), replicaOf("web", "web-1", "a")).View()
	v.Resources = map[string]state.Availability{"poddisruptionbudgets": state.Unreadable}
	for _, source := range []state.SourceKind{state.SourceFile, state.SourceCluster} {
		v.Source = source
		if w := rehearse(v, api.DrainNodes, "a"); w.Drain.Outcome != simulate.DrainUnknown || w.Findings != 1 {
			t.Errorf("from a %s: %+v", source, w.Drain)
		}
	}
}

func TestADrainSaysWhenItCountsOnAPodReturning(t *testing.T) {
	w := rehearse(story.Begin(sample.Node("a"), sample.Node("b").Has("cpu", "1"),
		replicaOf("any", "any-1", "a").Tolerate(corev1.TaintNodeUnschedulable), replicaOf("web", "web-1", "a")).View(), api.DrainNodes, "a")
	if fates(w) != "any-1 returns, web-1 fits" || !strings.Contains(fmt.Sprint(w.Notes), "the others have less room") {
		t.Errorf("%s\n%q", fates(w), w.Notes)
	}
}

func TestANamespaceFilterHidesNoHang(t *testing.T) {
	w := rehearse(story.BeginWith(state.Options{Namespaces: []string{"shop"}},
		sample.Node("a"),
		replicaOf("secret", "secret-1", "a"),
		sample.Budget("secret", "app=secret").MinAvailable("1"),
	).View(), api.DrainNodes, "a")
	if w.Drain.Outcome != simulate.DrainHangs || w.Findings != 1 || strings.Contains(fmt.Sprint(*w, *w.Drain), "secret") {
		t.Errorf("%+v %+v", w, w.Drain)
	}
}

func TestLoss(t *testing.T) {
	w := rehearse(story.Begin(
		sample.Node("a").InZone("1"), sample.Node("b").InZone("1"), sample.Disk("data", "1"), sample.CSINode("b", 25),
		replicaOf("web", "web-1", "a"), replicaOf("api", "api-1", "a"), replicaOf("api", "api-2", "b"),
		replicaOf("cache", "cache-1", "a").Mount("data"),
		sample.Pod("db-0").OwnedBy("StatefulSet", "db").Admitted().On("a"),
		sample.Pod("operator-1").OwnedBy("Deployment", "operator").Tolerate(corev1.TaintNodeUnreachable+":NoExecute").On("a"),
	).View(), api.LoseNodes, "a")
	if got, want := fates(w), "api-1 fits, cache-1 volume_held, db-0 not_replaced, operator-1 tolerates_forever, web-1 fits"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	story.Listed(t, w.Loss.Down, func(d api.DownWorkload) string { return fmt.Sprintln(d.Workload, d.ComesBack, d.AfterSeconds) },
		"cache false 0", "db false 0", "operator false 0", "web true 350")
}

// The report sees the same nodes a quarter of an hour after they died, with the pods as the controllers leave them.
func TestALossForetellsTheOutagesOfAReport(t *testing.T) {
	cluster := func(died time.Time) sample.Cluster {
		node := func(name, zone string) sample.NodeBuilder {
			n := sample.Node(name).InZone(zone)
			if zone == "1" && !died.IsZero() {
				n.Unreachable(died)
			}
			return n
		}
		evicted := func(p sample.PodBuilder) sample.PodBuilder {
			if died.IsZero() {
				return p
			}
			return p.Evicted(died.Add(5 * time.Minute))
		}
		member := func(app, name, node string) sample.PodBuilder {
			return replicaOf(app, name, node).OwnedBy("StatefulSet", app)
		}
		c := sample.Of(node("a", "1"), node("b", "1"), node("c", "2"),
			evicted(member("db", "db-0", "a")), sample.StatefulSet(1, sample.Pod("db")),
			evicted(replicaOf("kafka", "kafka-0", "a").OwnedBy("StrimziPodSet", "kafka")),
			evicted(member("zk", "zk-0", "a")), evicted(member("zk", "zk-1", "b")), member("zk", "zk-2", "c"),
			sample.Budget("zk", "app=zk").MinAvailable("2"),
			sample.Pod("clinging-1").OwnedBy("Deployment", "clinging").Tolerate(corev1.TaintNodeUnreachable).On("a").Ready(),
			sample.Pod("patient-1").OwnedBy("Deployment", "patient").TolerateFor(corev1.TaintNodeUnreachable, 7200).On("a").Ready(),
			evicted(replicaOf("web", "web-1", "a")),
			evicted(replicaOf("zonal", "zonal-1", "a").Select(corev1.LabelTopologyZone, "1")),
			evicted(replicaOf("batch", "batch-1", "a").OwnedBy("Job", "batch").Select(corev1.LabelTopologyZone, "1")),
		)
		if died.IsZero() {
			return c
		}
		waiting := sample.Pod("zonal-2").OwnedBy("Deployment", "zonal").Admitted().Select(corev1.LabelTopologyZone, "1")
		return sample.Of(c, replicaOf("web", "web-2", "c"), waiting.Created(died.Add(5*time.Minute)).Unschedulable(""))
	}
	outages := func(findings []api.Finding) (all []string) {
		for _, f := range findings {
			if f.Kind == report.WorkloadDown || f.Kind == report.QuorumLost || f.Kind == report.ZoneDown {
				all = append(all, strings.TrimSpace(fmt.Sprint(f.Kind, " ", f.Subject.Workload)))
			}
		}
		slices.Sort(all)
		return all
	}
	want := []string{
		"quorum_lost zk",
		"workload_down clinging", "workload_down db", "workload_down kafka",
		"workload_down patient", "workload_down zonal",
		"zone_down",
	}
	foretold := rehearse(story.Begin(cluster(time.Time{})).View(), api.LoseNodes, "a", "b").FindingList
	reported := story.Must(text.Summary(story.Begin(cluster(story.Second(-900))).View(), 0)).FindingList
	if !slices.Equal(outages(foretold), want) || !slices.Equal(outages(reported), want) {
		t.Errorf("foretold %q\nreported %q", outages(foretold), outages(reported))
	}
}

func TestARefusalNamesTheNodeThatAPendingPodLandsOn(t *testing.T) {
	w := rehearse(story.Begin(sample.Node("a"), sample.Pod("bare").Tolerate("")).View(), api.DrainNodes, "a")
	if !strings.Contains(w.Drain.Summary, "refuse to drain a without") ||
		w.FindingList[0].Subject.Pod != "bare" || w.FindingList[0].Subject.Node != "a" {
		t.Errorf("%s %+v", w.Drain.Summary, w.FindingList)
	}
}

func TestALossWithoutBudgetsCannotVouchForAQuorum(t *testing.T) {
	set := sample.Of(sample.Node("a").InZone("1"), sample.Node("b").InZone("2"))
	for i, node := range []string{"a", "a", "b"} {
		set = sample.Of(set, replicaOf("zk", fmt.Sprint("zk-", i), node).OwnedBy("StatefulSet", "zk"))
	}
	v := story.Begin(set).View()
	if w := rehearse(v, api.LoseNodes, "a"); w.FindingKinds[report.Undetermined] != 0 {
		t.Errorf("where it is known to have no budget: %v", w.FindingKinds)
	}
	v.Resources = map[string]state.Availability{"poddisruptionbudgets": state.Unreadable}
	w := rehearse(v, api.LoseNodes, "a")
	if w.FindingKinds[report.Undetermined] != 1 || !strings.Contains(fmt.Sprint(w.Notes), "poddisruptionbudgets") {
		t.Errorf("%v %q", w.FindingKinds, w.Notes)
	}
	const unknown = "It is not known whether the cluster could bear to lose 1 of 2 zones"
	if p := preflight(v); p.Zones[0].Survives || !strings.Contains(p.Summary, unknown) || strings.Contains(p.Summary, "could not bear") {
		t.Errorf("the preflight: %s", p.Summary)
	}
}
