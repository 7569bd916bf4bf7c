package text_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func TestTheFirstFixIsTheCarefulOne(t *testing.T) {
	const uninitialized = "node.cloudprovider.kubernetes.io/uninitialized:NoSchedule"
	web := func(name string) sample.PodBuilder {
		return sample.Pod(name).Label("app", "web").Request("cpu", "2").Spread(sample.Over(corev1.LabelHostname, "app=web"))
	}
	trap := func(controlPlane sample.NodeBuilder) *story.Story {
		return story.Begin(
			controlPlane.Taint("node-role.kubernetes.io/control-plane:NoSchedule"),
			sample.Node("a"),
			web("running").On("a"),
			web("p"),
		)
	}
	const cilium = "node.cilium.io/agent-not-ready:NoSchedule"
	ago := func(d time.Duration) time.Time { return story.Opening.Add(-d) }
	old := func() sample.NodeBuilder { return sample.Node("n").Created(ago(24 * time.Hour)) }
	guest := func(key string) sample.PodBuilder {
		return sample.Pod("p").TolerateFor(key, 600).Created(ago(time.Minute)).On("n")
	}
	preempting := func(d time.Duration) *story.Story {
		return story.Begin(
			old(),
			sample.Pod("low").Request("cpu", "8").On("n").Deleted(ago(d)),
			sample.Pod("p").Request("cpu", "8").Priority(1).Nominated("n"),
		)
	}
	for name, c := range map[string]story.Case{
		"the spread trap":           trap(sample.Node("cp")).Wants("blocked: spread toleration"),
		"with a tiny control plane": trap(sample.Node("cp").Has("cpu", "1")).Wants("unmet_spread: spread"),
		"a reserved pool": story.Begin(sample.Node("n").Taint("nvidia.com/gpu:NoSchedule"), sample.Pod("p")).
			Wants("blocked: toleration"),
		"a team's pool": story.Begin(sample.Node("n").Taint("team:NoSchedule"), sample.Pod("p")).
			Wants("blocked: toleration command"),
		"a startup taint": story.Begin(sample.Node("n").Taint(uninitialized), sample.Pod("p")).
			Wants("blocked: investigate command toleration"),
		"the pod that it waits for": story.Begin(
			sample.Node("n").Taint(uninitialized),
			sample.Pod("p").OwnedBy("Deployment", "aws-cloud-controller-manager"),
		).Wants("blocked: toleration investigate"),
		"another DaemonSet": story.Begin(sample.Node("n").Taint(cilium), sample.Pod("p").OwnedBy("DaemonSet", "logs")).
			Wants("blocked: investigate command toleration"),
		"unless the agent is unknown": story.Begin(
			sample.Node("n").Taint("readiness.k8s.io/net:NoSchedule"),
			sample.Pod("p").OwnedBy("DaemonSet", "net"),
		).Wants("blocked: toleration investigate"),
		"a taint that has just come": story.Begin(
			old().TaintSince(ago(time.Minute), "oops:NoSchedule"),
			sample.Pod("p").Created(ago(time.Minute)),
		).Wants("blocked: investigate toleration command"),
		"a cordon": story.Begin(sample.Node("n").Cordon(), sample.Pod("p")).Wants("blocked: command toleration"),
		"a cordon in a team's pool": story.Begin(sample.Node("n").Cordon().Taint("team:NoSchedule"), sample.Pod("p")).
			Wants("blocked: investigate command toleration"),
		"a countdown after a mistake": story.Begin(old().TaintSince(ago(time.Minute), "oops:NoExecute"), guest("oops")).
			Wants("counting_down: command toleration"),
		"a countdown in a pool": story.Begin(old().TaintSince(ago(24*time.Hour), "team:NoExecute"), guest("team")).
			Wants("counting_down: toleration command"),
		"a victim that is stopping": preempting(time.Minute).Wants("preempting:"),
		"a victim that is stuck":    preempting(time.Hour).Wants("preempting: investigate"),
		"a plugin that is kept off": story.Begin(sample.Node("n").Taint("gpu:NoSchedule"), sample.DaemonSet(sample.Pod("device-plugin")),
			sample.Pod("p").Tolerate("gpu").Request("nvidia.com/gpu", "1")).Wants("no_room: daemonset_toleration"),
		"a pod that a kubelet denied": story.Begin(story.Evicting("team"), sample.Pod("p").RejectedBy("n")).
			Wants("rejected: toleration command"),
	} {
		e := story.Must(text.ExplainPod(c.View(), "default", "p", 0))
		got := string(e.Verdict) + ":"
		for _, fix := range e.Fixes {
			got += " " + string(fix.Kind)
		}
		if got != c.Want {
			t.Errorf("%s: got %q, want %q", name, got, c.Want)
		}
	}
}

func TestNothingOffersToTolerateADeadNode(t *testing.T) {
	for _, key := range []string{corev1.TaintNodeUnreachable, corev1.TaintNodeNotReady, corev1.TaintNodeOutOfService} {
		dead := sample.Node("n").Taint(key+":NoSchedule", key+":NoExecute", "team:NoSchedule")
		for name, pod := range map[string]sample.PodBuilder{
			"pending":       sample.Pod("p"),
			"a near miss":   sample.Pod("p").Tolerate(key + "=x"),
			"a daemon":      sample.Pod("p").OwnedBy("DaemonSet", "logs"),
			"counting down": sample.Pod("p").TolerateFor(key, 60).On("n"),
			"rejected":      sample.Pod("p").RejectedBy("n"),
		} {
			e := explained(dead, pod)
			if slices.ContainsFunc(e.Fixes, func(f api.Fix) bool { return len(f.Tolerations) > 0 }) || len(e.NearMisses) > 0 {
				t.Errorf("%s, %s: %v %v", key, name, e.Fixes, e.NearMisses)
			}
			if len(e.Fixes) == 0 {
				t.Errorf("%s, %s: nothing to do", key, name)
			}
		}
	}
}

func TestANameCannotBecomeAFlagOrASecondCommand(t *testing.T) {
	for node, want := range map[string]string{
		"--all":         `kubectl uncordon '\--all'`,
		"a\nreboot":     `kubectl uncordon 'a\nreboot'`,
		"a'; reboot; '": `kubectl uncordon 'a'\''; reboot; '\'''`,
	} {
		if got := explained(sample.Node(node).Cordon(), sample.Pod("p")).Fixes[0].Text; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAPastedTolerationListKeepsWhatThePodHad(t *testing.T) {
	node := sample.Node("n").Taint("team=true:NoSchedule", "spot:NoSchedule")
	pod := sample.Pod("p").Tolerate("spot", ":PreferNoSchedule").TolerateFor("a=1", 0).Admitted()
	had := pod.Spec.Tolerations
	var pasted corev1.PodSpec
	if err := yaml.UnmarshalStrict([]byte(explained(node, pod).Fixes[0].Text), &pasted); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(had, pasted.Tolerations[1:]); diff != "" {
		t.Error(diff)
	}
	pod.Spec.Tolerations = pasted.Tolerations
	if explained(node, pod).Verdict != "fits" {
		t.Errorf("it is still kept out with %v", pasted.Tolerations)
	}
}

func TestTheSchedulersMessageIsShownUnlessRedacted(t *testing.T) {
	const message = "0/1 nodes are available: 1 node(s) had untolerated taint {team: secret}."
	for redact, want := range map[bool]string{false: message, true: ""} {
		s := story.BeginWith(
			state.Options{RedactValues: redact},
			sample.Node("n").Taint("team=secret:NoSchedule"),
			sample.Pod("p").Unschedulable(message),
		)
		if got := story.Must(text.ExplainPod(s.View(), "default", "p", 0)).SchedulerMessage; got != want {
			t.Errorf("redacted %v: got %q", redact, got)
		}
	}
}

func TestNotesNameWhatAnOperatorWouldLookAtNext(t *testing.T) {
	const gpu, cilium = "nvidia.com/gpu", "node.cilium.io/agent-not-ready"
	gpuNode := sample.Node("n").Taint(gpu + ":NoSchedule")
	booting := sample.Node("n").Taint(cilium + ":NoSchedule")
	daemonSet := func(name string, tolerations ...string) sample.Cluster {
		return sample.DaemonSet(sample.Pod(name).Tolerate(tolerations...))
	}
	agent := func() sample.PodBuilder {
		return sample.Pod("cilium-x").OwnedBy("DaemonSet", "cilium").Tolerate("").On("n")
	}
	web := func() sample.PodBuilder { return sample.Pod("p").OwnedBy("Deployment", "web") }
	for name, c := range map[string]struct {
		cluster   sample.Cluster
		says, not string
	}{
		"a missing resource": {
			sample.Of(gpuNode, daemonSet("device-plugin"), web().Tolerate(gpu).Request(gpu, "1")),
			"default/device-plugin is kept off node n",
			"No taint is to blame",
		},
		"a missing label": {
			sample.Of(gpuNode, daemonSet("agent"), web().Tolerate(gpu).Select("gpu.present", "true")),
			"default/agent is kept off node n",
			"No taint is to blame",
		},
		"nothing is kept off": {
			sample.Of(gpuNode, daemonSet("device-plugin", gpu), web().Tolerate(gpu).Request(gpu, "1")),
			"No taint is to blame",
			"kept off",
		},
		"no pool to read": {sample.Of(sample.Node("n"), web().Select("pool", "gone")), "pool may be at zero", "No taint is to blame"},
		"not all are too small": {
			sample.Of(
				gpuNode,
				sample.Node("small").Has("cpu", "1"),
				sample.Node("a"),
				sample.Pod("old").HostPort(80).Request("cpu", "8").On("a"),
				web().HostPort(80).Request("cpu", "2"),
			),
			"both suits it and has room",
			"too small",
		},
		"either of two taints": {
			sample.Of(sample.Node("a").Taint("x:NoSchedule"), sample.Node("b").Taint("y:NoSchedule"), web()),
			"any one would do",
			"full",
		},
		"a pool instead": {
			sample.Of(sample.Node("n").Taint("prod:NoSchedule"), sample.NodePool("general"), web()),
			"behind prod:NoSchedule. That is not blamed",
			"reserved",
		},
		"reserved nodes": {
			sample.Of(gpuNode, sample.Node("small").Has("cpu", "1"), web().Request("cpu", "2")),
			"behind " + gpu,
			"No taint is to blame",
		},

		"its agent is not ready": {
			sample.Of(booting, daemonSet("cilium", ""), agent().NotReady(), web()),
			"Not ready on n: default/cilium-x",
			"no pod",
		},
		"its agent is missing":  {sample.Of(booting, daemonSet("cilium", ""), web()), "With no pod on n: default/cilium.", "Kept off"},
		"its agent is kept off": {sample.Of(booting, daemonSet("cilium"), web()), "Kept off n by a taint: default/cilium", "Not ready"},
		"others are kept off too": {
			sample.Of(booting, daemonSet("cilium", ""), daemonSet("logs"), agent().NotReady(), web()),
			"Not ready on n: default/cilium-x",
			"logs",
		},
		"it has no agent at all": {sample.Of(booting, daemonSet("logs"), web()), "No DaemonSet with cilium in its name", "Not ready"},
		"its agent is well": {
			sample.Of(booting, daemonSet("cilium", ""), agent().Ready(), web()),
			"none is missing or unready",
			"Not ready",
		},

		"a replacement returns": {sample.Of(story.Evicting("a"), web().TolerateFor("a", 60).On("n")), "evicted again", "nodeName"},
		"past that key's NoSchedule": {
			sample.Of(story.Evicting("a"), web().TolerateFor("a", 60).Tolerate("a:NoSchedule").On("n")),
			"A cordon would stop",
			"a:NoSchedule",
		},
		"or is kept out": {
			sample.Of(story.Evicting("a").Taint("a:NoSchedule"), web().TolerateFor("a", 60).On("n")),
			"eviction",
			"evicted again",
		},
		"its template names it":    {sample.Of(story.Evicting("a"), web().NamesNode("n")), "sets nodeName", "tolerationSeconds"},
		"it has another scheduler": {sample.Of(gpuNode, web().Scheduler("volcano")), "the scheduler volcano", "Fargate"},
	} {
		e := explained(c.cluster)
		if text := e.Summary + strings.Join(e.Notes, " "); !strings.Contains(text, c.says) || strings.Contains(text, c.not) {
			t.Errorf("%s: %s", name, text)
		}
	}
}

func TestExplainNodeNamesTheDaemonSetsKeptOffIt(t *testing.T) {
	e := story.Must(text.ExplainNode(story.Begin(
		sample.Node("n").Taint("team:NoSchedule"),
		sample.DaemonSet(sample.Pod("logs")),
		sample.DaemonSet(sample.Pod("tolerant").Tolerate("team")),
		sample.DaemonSet(sample.Pod("elsewhere").Select("pool", "other")),
		sample.DaemonSet(sample.Pod("early")),
		sample.Pod("early-x").OwnedBy("DaemonSet", "early").On("n"),
	).View(), "n", 0))
	describe := func(ds api.NodeDaemonSet) string { return fmt.Sprintln(ds.Name, ds.Taints) }
	story.Listed(t, e.ExcludedDaemonSets, describe, "logs [team:NoSchedule]")
}
