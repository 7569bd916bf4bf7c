package answers

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// awaitScheduled waits until the scheduler has placed the pod, or has refused to.
func awaitScheduled(t *testing.T, plane *harness.ControlPlane, name string, want corev1.ConditionStatus) {
	t.Helper()
	harness.Eventually(t, func() error {
		conditions := plane.Pod(t, name).Status.Conditions
		if !slices.ContainsFunc(conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled && c.Status == want }) {
			return fmt.Errorf("%s: PodScheduled is not %s: %v", name, want, conditions)
		}
		return nil
	})
}

func TestExplainsFixesWork(t *testing.T) {
	t.Parallel()
	plane := sharedPlane(t)
	type nodes = []sample.NodeBuilder
	for name, c := range map[string]struct {
		nodes     nodes
		tolerates []string
		flags     []string
	}{
		"wrong-case": {nodes: nodes{sample.Node("gpu").Taint("special=gpu:NoSchedule")}, tolerates: []string{"special=GPU"}},
		"two-of-three": {
			nodes:     nodes{sample.Node("house").Taint("card:NoSchedule", "resident=true:NoExecute", "pet=007:NoSchedule")},
			tolerates: []string{"card"},
		},
		"cordon":   {nodes: nodes{sample.Node("cordoned").Cordon()}},
		"redacted": {nodes: nodes{sample.Node("private").Taint("customer=acme:NoSchedule")}, flags: []string{"--redact-values"}},
		"several-pools": {nodes: nodes{
			sample.Node("a-small").Has("cpu", "1").Taint("small:NoSchedule"),
			sample.Node("b-master").Taint("node-role.kubernetes.io/control-plane:NoSchedule"),
			sample.Node("c-booting").Taint("efs.csi.aws.com/agent-not-ready:NoExecute"),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pod := func(short string) sample.PodBuilder {
				return sample.Pod(name+"/"+short).Select("test", name).Request("cpu", "2").Tolerate(c.tolerates...)
			}
			for _, node := range c.nodes {
				plane.Apply(t, node.Label("test", name))
			}
			plane.Apply(t, pod("original"))
			awaitScheduled(t, plane, name+"/original", corev1.ConditionFalse)

			explain := append([]string{"explain", "pod", name + "/original", "--kubeconfig", plane.Kubeconfig}, c.flags...)
			e := ask[api.PodExplanation](t, explain...)
			fixes := map[api.FixKind]string{}
			for _, fix := range e.Fixes {
				fixes[fix.Kind] = fix.Text
			}
			var suggested corev1.PodSpec
			if err := yaml.UnmarshalStrict([]byte(fixes[api.Tolerate]), &suggested); err != nil || e.Verdict != blame.Blocked {
				t.Fatalf("verdict %s, fixes %v: %v", e.Verdict, e.Fixes, err)
			}
			twin := pod("twin")
			twin.Spec.Tolerations = append(twin.Spec.Tolerations, suggested.Tolerations...)
			plane.Apply(t, twin)
			awaitScheduled(t, plane, name+"/twin", corev1.ConditionTrue)
			if node := plane.Pod(t, name+"/twin").Spec.NodeName; !slices.Contains(e.NodeGroups[0].ExampleNodes, node) {
				t.Errorf("the twin is on %s, not on %v", node, e.NodeGroups[0].ExampleNodes)
			}

			plane.Kubectl(t, strings.Fields(fixes[api.RunCommand])[1:]...)
			awaitScheduled(t, plane, name+"/original", corev1.ConditionTrue)
		})
	}
}

func TestTheContextsNamespace(t *testing.T) {
	t.Parallel()
	plane := sharedPlane(t)
	plane.Apply(t, sample.Pod("mine/web").Select("test", "none"), sample.Pod("theirs/web").Select("test", "none"))
	config, err := os.ReadFile(plane.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	kubeconfig := harness.WriteFile(t, "kubeconfig", strings.Replace(string(config), "user: test}", "user: test, namespace: mine}", 1))
	for args, want := range map[string]string{"web": "mine", "web -n theirs": "theirs", "theirs/web": "theirs"} {
		e := ask[api.PodExplanation](t, strings.Fields("explain pod --kubeconfig "+kubeconfig+" "+args)...)
		if e.Namespace != want || e.Source != state.SourceCluster || !e.Synced {
			t.Errorf("%s: %s from %s, synced %t", args, e.Namespace, e.Source, e.Synced)
		}
	}
	report := func(args ...string) api.Summary {
		return ask[api.Summary](t, append([]string{"report", "--kubeconfig", kubeconfig}, args...)...)
	}
	if own, all := report(), report("-A"); own.Pods != 1 || !own.Filtered || all.Pods < 2 || all.Filtered {
		t.Errorf("%d pods in %v, and %d with -A", own.Pods, own.Namespaces, all.Pods)
	}
	// A taint evicts the pods of every namespace, so the context must not narrow a what-if.
	plane.Apply(t, sample.Node("theirs"), sample.Pod("theirs/db").On("theirs"))
	if w := ask[api.WhatIf](t, "what-if", "--kubeconfig", kubeconfig, "theirs", "a:NoExecute"); w.Findings != 1 {
		t.Errorf("%+v", w)
	}
}
