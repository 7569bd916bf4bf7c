package text_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/files"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func whatIf(v state.View, p text.Proposal) *api.WhatIf {
	return story.Must(text.AnswerWhatIf(context.Background(), v, p, 0))
}

func whatIfOn(v state.View, node string, taints ...string) *api.WhatIf {
	return whatIf(v, text.Proposal{Nodes: []string{node}, Taints: taints})
}

func outcomeLine(p api.WhatIfPod) string {
	return fmt.Sprintln(p.Name, p.Outcome, p.AfterSeconds, map[bool]string{true: "changed"}[p.Changed])
}

func TestWhatIfRespectsRunningTimers(t *testing.T) {
	v := story.Begin(
		sample.Node("n").TaintSince(story.Opening.Add(-4*time.Second), "a:NoExecute"),
		sample.Pod("a16-b2").TolerateFor("a", 16).TolerateFor("b", 2).On("n"),
		sample.Pod("a16").TolerateFor("a", 16).On("n"),
		sample.Pod("a16-b").TolerateFor("a", 16).Tolerate("b").On("n"),
		sample.Pod("a-b8").Tolerate("a").TolerateFor("b", 8).On("n"),
		sample.Pod("all").Tolerate("").TolerateFor("b", 4).On("n"),
		sample.Pod("gone").On("n").Deleted(story.Opening),
	).View()
	added := whatIfOn(v, "n", "b:NoExecute")
	story.Listed(t, added.Pods, outcomeLine,
		"a16 evicted_now 0 changed", "a-b8 evicted_later 8 changed", "a16-b evicted_later 12", "a16-b2 evicted_later 12", "all stays 0")
	story.Listed(t, whatIfOn(v, "n", "b:NoExecute", "a-").Pods, outcomeLine,
		"a16 evicted_now 0 changed", "a-b8 evicted_later 8 changed", "a16-b stays 0 changed", "a16-b2 evicted_later 12", "all stays 0")
	if harmless := whatIfOn(v, "n", "c:NoSchedule"); added.Findings != 2 || harmless.Findings != 0 {
		t.Errorf("findings: %d and %d", added.Findings, harmless.Findings)
	}
}

func TestWhatIfOverwritesAValue(t *testing.T) {
	v := story.Begin(sample.Node("n").Taint("a=1:NoExecute"), sample.Pod("one").Tolerate("a=1").On("n")).View()
	w := whatIfOn(v, "n", "a=2:NoExecute")
	story.Listed(t, w.Pods, outcomeLine, "one evicted_now 0 changed")
	story.Listed(t, w.Notes, strings.TrimSpace, "a:NoExecute is there already, so kubectl taint needs --overwrite.")
}

func TestWhatIfPacksTheReplacements(t *testing.T) {
	replica := func(name string) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("Deployment", "web").Request("cpu", "3").On("n")
	}
	w := whatIfOn(story.Begin(
		sample.Node("n").Has("cpu", "16"), sample.Node("spare"),
		sample.Replicas(3, "web", replica),
		sample.Pod("local").OwnedBy("StatefulSet", "local").Pin("n").TolerateFor("a", 30).On("n"),
		sample.Pod("agent").OwnedBy("DaemonSet", "agent").On("n"), sample.DaemonSet(sample.Pod("agent")),
		sample.Pod("bare").On("n"),
	).View(), "n", "a:NoExecute")
	story.Listed(t, w.Pods, func(p api.WhatIfPod) string { return fmt.Sprintln(p.Name, p.Replacement) },
		"bare unmanaged", "web-3 nowhere", "local evicted_again", "agent per_node", "web-1 fits", "web-2 fits")
}

func TestWhatIfFindsWorkloadsThatLoseEveryReplica(t *testing.T) {
	replica := func(workload, node string) sample.PodBuilder {
		return sample.Pod(workload+"-"+node).OwnedBy("Deployment", workload).Admitted().On(node)
	}
	v := story.Begin(
		sample.Node("a").Label("pool", "x"),
		sample.Node("b").Label("pool", "x"),
		sample.Node("safe"),
		sample.Node("dead").Unreachable(story.Opening),
		replica("both", "a"), replica("both", "b"),
		replica("spread", "a"), replica("spread", "safe"),
		replica("unlucky", "a"), replica("unlucky", "dead"),
		replica("single", "b"), replica("unrelated", "dead"),
	).View()
	w := story.Must(text.AnswerWhatIf(context.Background(), v, text.Proposal{Selector: "pool in (x)", Taints: []string{"m:NoExecute"}}, 0))
	story.Listed(t, w.Workloads, func(w api.EvictedWorkload) string { return fmt.Sprintln(w.Workload, w.Replicas, w.AfterSeconds) },
		"both 2 0", "single 1 0", "unlucky 2 300")
}

func TestWhatIfFreesAndBlocksPendingPods(t *testing.T) {
	v := story.Begin(
		sample.Node("n").Taint("a:NoSchedule"),
		sample.Replicas(3, "job", func(name string) sample.PodBuilder { return sample.Pod(name).Request("cpu", "3") }),
		sample.Pod("next").Tolerate("a"), sample.Pod("lost").Select("pool", "none"),
	).View()
	line := func(p api.WhatIfPending) string { return fmt.Sprintln(p.Name, p.Before, p.HasRoom) }
	story.Listed(t, whatIfOn(v, "n", "a:NoSchedule-").Freed, line, "job-1 blocked true", "job-2 blocked true", "job-3 blocked false")
	w := whatIfOn(v, "n", "b:NoSchedule")
	story.Listed(t, w.Blocked, line, "next fits false")
	if len(w.Freed) > 0 || w.Findings != 1 {
		t.Errorf("%+v", w)
	}
}

func TestWhatIfCountsOnlyWhatItCauses(t *testing.T) {
	v := story.Begin(
		sample.Node("n").Unreachable(story.Opening).Taint("team=ml:NoSchedule"),
		sample.Pod("doomed").Admitted().On("n"), sample.Pod("done").Admitted().On("n").Phase("Succeeded"),
	).View()
	harmless := whatIfOn(v, "n", "a=b:NoSchedule", "team=ml:NoSchedule-")
	if harmless.Outcomes[api.EvictedLater] != 1 || harmless.Caused.Outcomes[api.EvictedLater] != 0 ||
		harmless.Findings+len(harmless.Finished) != 0 {
		t.Errorf("%+v", harmless)
	}
	if asked := fmt.Sprint(harmless.Add, harmless.Remove); asked != "[a=b:NoSchedule] [team=ml:NoSchedule]" {
		t.Errorf("the question is repeated as %s", asked)
	}
}

func TestWhatIfNamesTheFinishedPodsThatItDeletes(t *testing.T) {
	v := story.Begin(
		sample.Node("n"),
		sample.Pod("done").On("n").Phase("Succeeded"),
		sample.Pod("kept").Tolerate("a").On("n").Phase("Failed"),
	).View()
	name := func(p api.PodRef) string { return p.Name }
	story.Listed(t, whatIfOn(v, "n", "a:NoExecute").Finished, name, "done")
	story.Listed(t, rehearse(v, api.DrainNodes, "n").Finished, name, "done", "kept")
}

func TestWhatIfFailsOnWhatCouldNotBeRescheduled(t *testing.T) {
	agent := sample.Pod("agent")
	idle := sample.Of(
		sample.Node("a"),
		sample.Node("b"),
		sample.DaemonSet(agent),
		sample.Pod("agent-a").OwnedBy("DaemonSet", "agent").On("a"),
	)
	w := whatIfOn(story.Begin(idle).View(), "a", "x:NoExecute")
	story.Listed(t, w.Pods, outcomeLine, "agent-a evicted_now 0 changed")
	if w.Findings != 0 || fmt.Sprint(w.DaemonSets) != "[{default agent 0 1}]" {
		t.Errorf("a DaemonSet's pod alone: %+v", w)
	}

	closeAll := text.Proposal{Nodes: []string{"a", "b"}, Taints: []string{"x:NoSchedule"}}
	busy := sample.Of(idle, sample.Pod("web-1").OwnedBy("Deployment", "web").On("a"))
	w = story.Must(text.AnswerWhatIf(context.Background(), story.Begin(busy).View(), closeAll, 0))
	if fmt.Sprint(w.FindingKinds) != "map[cannot_reschedule:1]" {
		t.Errorf("every node closed: %+v", w)
	}
	w = story.Must(text.AnswerWhatIf(context.Background(), story.Begin(busy, sample.NodePool("general")).View(), closeAll, 0))
	if w.Findings != 0 || !strings.Contains(fmt.Sprint(w.Notes), "depends on new nodes from general") {
		t.Errorf("with a pool: %+v", w)
	}
}

func TestWhatIfRefusesWhatKubectlDoes(t *testing.T) {
	for taints, want := range map[string]string{
		"":                            "name a taint",
		"a=b":                         "it needs an effect",
		"a=b-":                        `write "a-"`,
		"a:NoExecut":                  `did you mean "NoExecute"?`,
		"a:":                          "the effect must be",
		"a:b:NoExecute":               "invalid taint",
		"=b:NoExecute":                "the key must be",
		"a=b=c:NoExecute":             "the value must be",
		"a=1:NoExecute a=2:NoExecute": "added twice",
		"a:NoExecute a-":              "both added and removed",
		strings.Repeat("a- ", 21):     "at most 20",
	} {
		err := text.Proposal{Nodes: []string{"n"}, Taints: strings.Fields(taints)}.Validate()
		if _, ok := errors.AsType[*text.InputError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", taints, err, want)
		}
	}
	for _, p := range []text.Proposal{{}, {Nodes: []string{"n"}, Selector: "a"}, {Selector: "a in"}} {
		p.Taints = []string{"a-"}
		if p.Validate() == nil {
			t.Errorf("%+v passed", p)
		}
	}
}

// BenchmarkAnswers shows that the work follows shapes and pods, and not pods times nodes.
func BenchmarkAnswers(b *testing.B) {
	for _, nodes := range []int{500, 5000} {
		var c sample.Cluster
		for n := range nodes {
			c.Nodes = append(c.Nodes, sample.Node(fmt.Sprint("n", n)).Label("pool", fmt.Sprint(n%40)).Label("zone", fmt.Sprint(n%3)).Node)
			for i := range 30 {
				workload := n%40 + 40*((n/40+i*7)%250)
				pod := sample.Pod(fmt.Sprint("p", n, "-", i)).
					OwnedBy("Deployment", fmt.Sprint("w", workload)).
					Label("app", fmt.Sprint("w", workload)).
					Admitted()
				switch own := fmt.Sprint("app=w", workload); workload % 3 {
				case 1:
					pod.Spread(sample.Over("zone", own))
				case 2:
					pod.Avoid(sample.Pods("kubernetes.io/hostname", own))
				}
				placed := pod.Select("pool", fmt.Sprint(n%40)).Request("cpu", fmt.Sprint(50+workload/40, "m")).On(fmt.Sprint("n", n))
				c.Pods = append(c.Pods, placed.Pod)
			}
		}
		for workload := range 10_000 {
			budget := sample.Budget(fmt.Sprint("w", workload), fmt.Sprint("app=w", workload)).MaxUnavailable("1")
			c.Others = append(c.Others, budget.PodDisruptionBudget)
		}
		v := story.Begin(c, sample.Pod("p").Request("cpu", "7")).View()
		whatIf := func(p text.Proposal) func() {
			if p.Action == "" {
				p.Taints = []string{"a:NoExecute"}
			}
			return func() { story.Must(text.AnswerWhatIf(context.Background(), v, p, 100)) }
		}
		for _, question := range []struct {
			name string
			ask  func()
		}{
			{"report", func() { story.Must(text.Summary(v, 100)) }},
			{"explain", func() { story.Must(text.ExplainPod(v, "default", "p", 100)) }},
			{"what-if-node", whatIf(text.Proposal{Nodes: []string{"n1"}})},
			{"what-if-zone", whatIf(text.Proposal{Selector: "zone=1"})},
			{"what-if-all", whatIf(text.Proposal{Selector: "zone"})},
			{"drain-node", whatIf(text.Proposal{Action: api.DrainNodes, Nodes: []string{"n1"}})},
			{"drain-zone", whatIf(text.Proposal{Action: api.DrainNodes, Selector: "zone=1"})},
			{"drain-all", whatIf(text.Proposal{Action: api.DrainNodes, Selector: "zone"})},
			{"lose-zone", whatIf(text.Proposal{Action: api.LoseNodes, Selector: "zone=1"})},
		} {
			b.Run(fmt.Sprintf("%s/nodes=%d", question.name, nodes), func(b *testing.B) {
				for b.Loop() {
					question.ask()
				}
			})
		}
	}
}

func TestATrialGivesBackTheVolumesThatItTook(t *testing.T) {
	scratch := func(app string) sample.PodBuilder {
		p := replicaOf(app, app+"-1", "a")
		template := &corev1.PersistentVolumeClaimTemplate{Spec: sample.Claim("scratch").Class("local").Spec}
		ephemeral := &corev1.EphemeralVolumeSource{VolumeClaimTemplate: template}
		p.Spec.Volumes = []corev1.Volume{{Name: "scratch", VolumeSource: corev1.VolumeSource{Ephemeral: ephemeral}}}
		return p
	}
	cluster := sample.Of(sample.Node("a"), sample.Node("b"), sample.StorageClass("local").Static(), scratch("one"), scratch("other"),
		sample.Volume("on-a").Class("local").LocalTo("a"))
	if w := whatIfOn(story.Begin(cluster).View(), "a", "m:NoSchedule"); len(w.Unschedulable) != 2 {
		t.Errorf("with no volume on b: %+v", w.Unschedulable)
	}
	if w := whatIfOn(story.Begin(cluster, sample.Volume("on-b").Class("local").LocalTo("b")).View(), "a", "m:NoSchedule"); w.Findings != 0 {
		t.Errorf("each workload could have the volume on b: %+v", w.Unschedulable)
	}
}

func TestWhatCannotBeReadFailsAWhatIf(t *testing.T) {
	v := story.Begin(sample.Node("a").InZone("1"), sample.Node("b").InZone("1"), sample.Disk("data", "1"),
		replicaOf("db", "db-1", "a").Mount("data")).View()
	for _, v.Source = range []state.SourceKind{state.SourceCluster, state.SourceFile} {
		for _, kind := range []string{"persistentvolumes", "persistentvolumeclaims"} {
			v.Resources = map[string]state.Availability{kind: state.Unreadable}
			w := rehearse(v, api.DrainNodes, "a")
			if fates(w) != "db-1 unknown" || fmt.Sprint(w.FindingKinds) != "map[undetermined:1]" ||
				!strings.Contains(fmt.Sprint(w.Notes), kind) {
				t.Errorf("from a %s without %s: %s %v %q", v.Source, kind, fates(w), w.FindingKinds, w.Notes)
			}
		}
	}

	v.Resources = map[string]state.Availability{"csinodes": state.Unreadable, "csidrivers": state.Unreadable}
	if w := rehearse(v, api.DrainNodes, "a"); w.Findings != 0 {
		t.Errorf("from files that lack only what sets limits: %v", w.FindingKinds)
	}
}

func TestWhatIfSaysWhenACountdownIsUndated(t *testing.T) {
	notes := func(n sample.NodeBuilder) string {
		dump := sample.Of(n, sample.Pod("p").TolerateFor("a", 60).On("n")).Dump()
		saved := files.Files{Paths: []string{"-"}, Stdin: bytes.NewReader(dump)}
		v := story.Must(saved.Cluster(story.Opening, state.New(state.Options{}), func(string, int) {})).View
		return fmt.Sprint(whatIfOn(v, "n", "b:NoSchedule").Notes)
	}
	const undated = "do not say when a was added"
	if got := notes(sample.Node("n").Taint("a:NoExecute")); !strings.Contains(got, undated) {
		t.Errorf("with no date: %s", got)
	}
	if got := notes(sample.Node("n").TaintSince(story.Opening, "a:NoExecute")); strings.Contains(got, undated) {
		t.Errorf("with a date: %s", got)
	}
}

func TestNoSimulationNamesAPoolUnderRedaction(t *testing.T) {
	const pool = "---\napiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: secret-too}\nspec: {weight: 1, template: {spec: {}}}\n"
	answers := func(options state.Options) string {
		v := story.BeginWith(options, sample.Node("a"), sample.NodePool("secret"), replicaOf("web", "web-1", "a")).View()
		all := []any{rehearse(v, api.DrainNodes, "a"), check(t, v, pool+workload("Job", "j", "parallelism: 20", ""))}
		return string(story.Must(json.Marshal(all)))
	}
	if plain := answers(state.Options{}); !strings.Contains(plain, `"secret"`) || !strings.Contains(plain, "secret-too") {
		t.Errorf("the pools are missing even without redaction: %s", plain)
	}
	if redacted := answers(state.Options{RedactValues: true}); strings.Contains(redacted, "secret") {
		t.Error(redacted)
	}
}
