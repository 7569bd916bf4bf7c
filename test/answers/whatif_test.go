package answers

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestWhatIfForetellsTheControllersDeletions(t *testing.T) {
	t.Parallel()
	plane := sharedPlane(t)
	harness.Binary(t) // built before any timer runs
	deletions := plane.WatchDeletions(t)
	pod := func(name, node string) sample.PodBuilder { return sample.Pod("evict/" + name).On(node) }
	plane.Apply(t,
		sample.Node("fresh").Label("test", "evict"), sample.Node("ticking").Label("test", "evict"), sample.Node("bystander"),
		pod("none", "fresh"),
		pod("wrong-value", "fresh").Tolerate("b=2"),
		pod("wrong-effect", "fresh").Tolerate("b:NoSchedule"),
		pod("zero", "fresh").TolerateFor("b", 0),
		pod("finite", "fresh").TolerateFor("b=1", 5),
		pod("first-counts", "fresh").TolerateFor("b", 15).TolerateFor("b", 1),
		pod("shadowed", "fresh").Tolerate("").TolerateFor("b", 1),
		pod("overflow", "fresh").TolerateFor("b", 10_000_000_000),
		pod("elsewhere", "bystander"),

		pod("canary", "ticking"),
		pod("timer-kept", "ticking").TolerateFor("a", 30).TolerateFor("b", 1),
		pod("timer-cut", "ticking").TolerateFor("a", 300),
		pod("timer-ended", "ticking").TolerateFor("a", 28).Tolerate("b"),
	)
	await := func(name string) (at time.Time) {
		harness.Eventually(t, func() error {
			var deleted bool
			at, deleted = deletions.At("evict/" + name)
			if !deleted {
				return fmt.Errorf("%s has not been deleted", name)
			}
			return nil
		})
		return at
	}
	plane.Taint(t, "ticking", "a:NoExecute")
	await("canary")

	change := []string{"-l", "test=evict", "b=1:NoExecute", "a-"}
	w := ask[api.WhatIf](t, append([]string{"what-if", "--kubeconfig", plane.Kubeconfig}, change...)...)
	if node := sample.Node("fresh").Node; !plane.Get(t, node) || len(node.Spec.Taints) > 0 {
		t.Fatalf("what-if changed the node: %v", node.Spec.Taints)
	}
	// kubectl refuses to remove a taint from a node that lacks it.
	started := time.Now()
	plane.Kubectl(t, "taint", "node", "fresh", "b=1:NoExecute")
	plane.Kubectl(t, "taint", "node", "ticking", "b=1:NoExecute", "a-")
	applied := time.Now()

	// An estimate is good to a second or two; a busy controller can be far later.
	const early, late = 2 * time.Second, 9 * time.Second
	var staying []string
	for _, p := range w.Pods {
		if p.Outcome == api.NotEvicted {
			staying = append(staying, p.Name)
			continue
		}
		from := started
		to := applied
		if !p.Changed {
			from = w.At
			to = w.At
		}
		after := time.Duration(p.AfterSeconds) * time.Second
		if at := await(p.Name); at.Before(from.Add(after-early)) || at.After(to.Add(after+late)) {
			t.Errorf("%s was to go after %v, and went after %v", p.Name, after, at.Sub(from))
		}
	}
	// By now the longest timer has run out, and so would any that a staying pod had.
	for _, name := range append(staying, "elsewhere") {
		if _, deleted := deletions.At("evict/" + name); deleted {
			t.Errorf("%s was to stay, and was deleted", name)
		}
	}
	if want := map[api.Outcome]int{api.EvictedNow: 5, api.EvictedLater: 3, api.NotEvicted: 3}; !maps.Equal(w.Outcomes, want) {
		t.Errorf("outcomes %v, want %v", w.Outcomes, want)
	}
}

func TestWhatIfForetellsWhomTheSchedulerPlaces(t *testing.T) {
	t.Parallel()
	plane := sharedPlane(t)
	job := func(name string) sample.PodBuilder {
		return sample.Pod(name).Select("test", "free").Request("cpu", "3")
	}
	plane.Apply(t, sample.Node("staged").Label("test", "free").Taint("staged:NoSchedule"), sample.Replicas(3, "free/job", job))

	w := ask[api.WhatIf](t, "what-if", "--kubeconfig", plane.Kubeconfig, "-n", "free", "staged", "staged-")
	foretold := map[bool]int{}
	for _, p := range w.Freed {
		foretold[p.HasRoom]++
	}
	if diff := cmp.Diff(map[bool]int{true: 2, false: 1}, foretold); diff != "" {
		t.Fatal(diff)
	}
	plane.Kubectl(t, "taint", "node", "staged", "staged-")
	harness.Eventually(t, func() error {
		var pods corev1.PodList
		plane.List(t, &pods, "free")
		placed := map[bool]int{}
		for _, p := range pods.Items {
			placed[p.Spec.NodeName != ""]++
		}
		if !maps.Equal(placed, foretold) {
			return fmt.Errorf("placed %v, foretold %v", placed, foretold)
		}
		return nil
	})
}
