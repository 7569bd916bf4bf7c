package rehearsals

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/output/render"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// namedDrains has a scene for each way in which a drain ends, on the nodes a1, b1 and c1, of which a1 is drained.
var namedDrains = map[string]struct {
	want  string
	build func(s *scene)
}{
	"slowed": {"completes", func(s *scene) {
		s.replicaSet(s.pod("web"), "a1", "a1", "b1").budget("web", "app=web").MaxUnavailable("1")
	}},
	"full": {"hangs replacement_pending", func(s *scene) {
		s.replicaSet(s.pod("web").Request("cpu", "2"), "a1", "a1", "b1", "b1", "c1", "c1").budget("web", "app=web").MaxUnavailable("1")
	}},
	"spread-trap": {"hangs replacement_pending", func(s *scene) {
		s.replicaSet(s.pod("web").Spread(sample.Over(zone, "app=web")), "a1", "a1", "b1", "b1", "c1", "c1").budget("web", "app=web").MaxUnavailable("1")
	}},
	"only-replica": {"hangs allows_none", func(s *scene) {
		s.statefulSet(s.pod("db"), "a1").budget("db", "app=db").MinAvailable("1")
	}},
	"zonal-disk": {"completes", func(s *scene) {
		s.nodes(4, "a2").statefulSet(s.pod("db"), "a1", "a1").budget("db", "app=db").MaxUnavailable("1")
	}},
	"unready": {"hangs pods_not_ready", func(s *scene) {
		s.replicaSet(neverReady(s.pod("web")), "a1", "b1").budget("web", "app=web").MinAvailable("1")
	}},
	"always-allow": {"completes", func(s *scene) {
		s.replicaSet(neverReady(s.pod("web")), "a1", "b1").budget("web", "app=web").MinAvailable("1").AlwaysAllow()
	}},
	"two-budgets": {"hangs overlapping", func(s *scene) {
		s.replicaSet(s.pod("web"), "a1", "b1").budget("web", "app=web").MaxUnavailable("1")
		s.budget("all", "").MinAvailable("0")
	}},
	"unscalable": {"hangs sync_failed", func(s *scene) {
		s.daemonSet().replicaSet(s.pod("web"), "a1", "b1").budget("all", "").MaxUnavailable("1")
	}},
	"bare-pod": {"refused", func(s *scene) {
		s.replicaSet(s.pod("web"), "a1", "b1").target("b1").place(s.pod("bare"), "bare", "a1")
	}},
	"returns": {"completes", func(s *scene) {
		s.replicaSet(s.pod("web").Tolerate(corev1.TaintNodeUnschedulable).Select(zone, s.named("a")), "a1", "a1").budget("web", "app=web").MaxUnavailable("1")
	}},
}

func TestDrainAgainstKubectl(t *testing.T) {
	tr := newTroupe(t)
	defer tr.wait()
	for name, c := range namedDrains {
		tr.run(name, func(t *testing.T) {
			s := newScene(name).nodes(4, "a1", "b1", "c1").target("a1")
			c.build(s)
			w, _ := s.drain(t, s.open(t, sharedStage(t)))
			if got := verdict(w.Drain); got != c.want {
				t.Errorf("the scene should show %q, and shows %q", c.want, got)
			}
		})
	}
	for seed := *firstSeed; seed < *firstSeed+*drains; seed++ {
		tr.run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := randomDrain(seed)
			w, actual := s.drain(t, s.open(t, sharedStage(t)))
			tr.count(fmt.Sprintf("foretold %s, really %s", verdict(w.Drain), actual))
		})
	}
}

func verdict(d *api.Drain) string {
	switch {
	case d.ByChance:
		return "may hang"
	case d.Outcome == api.DrainHangs && len(d.HeldBy) > 0:
		return "hangs " + string(d.HeldBy[0].Reason)
	}
	return string(d.Outcome)
}

// drain compares what-if with kubectl, and returns the answer and the real outcome.
func (s *scene) drain(t *testing.T, before []corev1.Pod) (*api.WhatIf, api.DrainOutcome) {
	args := slices.Concat(s.targets, []string{"--ignore-daemonsets", "--delete-emptydir-data"})
	if s.force {
		args = append(args, "--force")
	}
	w := s.whatIf(t, append(args, "--drain")...)
	s.checkWithoutStatus(t, before, w)
	want := s.foretold(w, before)

	kubectl := harness.StartProcess(t, harness.Tool(t, "kubectl"), append([]string{"drain", "--kubeconfig=" + s.Kubeconfig}, args...)...)
	var actual api.DrainOutcome
	after := s.await(t, func(pods []corev1.Pod, quiet time.Duration) bool {
		actual = outcomeOf(t, kubectl)
		switch agrees := actual == w.Drain.Outcome && cmp.Equal(want, s.ending(before, pods)); {
		case !kubectl.Running():
			return agrees || quiet > 30*time.Second
		case !strings.Contains(kubectl.Log(), "evicting pod"):
			return false
		default:
			// kubectl asks again every 5 s. A busy machine gets much longer to prove the answer right.
			return agrees && quiet > 11*time.Second || quiet > 45*time.Second
		}
	})
	if w.Drain.ByChance {
		return w, actual
	}
	if actual != w.Drain.Outcome {
		t.Errorf("OUTCOME: the drain %s, where what-if said that it %s", actual, w.Drain.Outcome)
	} else if diff := cmp.Diff(want, s.ending(before, after)); diff != "" {
		t.Errorf("ENDING (-foretold +real):\n%s", diff)
	}
	logIfFailed(t, w, before, after)
	return w, actual
}

// outcomeOf takes a drain that still runs to hang.
func outcomeOf(t *testing.T, kubectl *harness.Process) api.DrainOutcome {
	switch {
	case kubectl.Running(), strings.Contains(kubectl.Log(), "more than one PodDisruptionBudget"):
		return api.DrainHangs
	case kubectl.Wait(t) == 0:
		return api.DrainCompletes
	case !strings.Contains(kubectl.Log(), "use --force to override"):
		t.Fatal("kubectl failed for a reason that is not foreseen")
	}
	return api.DrainRefused
}

// checkWithoutStatus wants the same answer from budgets that no controller has counted, as in a file written by hand.
func (s *scene) checkWithoutStatus(t *testing.T, pods []corev1.Pod, w *api.WhatIf) {
	if s.lost {
		return
	}
	c := sample.Of(sample.Cluster{Nodes: s.start.Nodes, Others: s.start.Others}, s.budgets)
	for i := range pods {
		pods[i].APIVersion, pods[i].Kind = "v1", "Pod" // which a list's items lack
		c.Pods = append(c.Pods, &pods[i])
	}
	counted := story.Must(text.WhatIf(story.Begin(c).View(), text.Proposal{Action: api.DrainNodes, Nodes: s.targets, Force: s.force}, 0))
	if verdict(counted.Drain) != verdict(w.Drain) || !cmp.Equal(counted.Caused, w.Caused) {
		t.Errorf("without the budgets' status the answer is %s with %v, not %s with %v", verdict(counted.Drain), counted.Caused, verdict(w.Drain), w.Caused)
	}
}

func logIfFailed(t *testing.T, w *api.WhatIf, before, after []corev1.Pod) {
	if t.Failed() {
		var text strings.Builder
		_ = render.WhatIf(&text, render.Style{}, w) // a Builder does not fail
		t.Logf("%s\nbefore:\n%s\nafter:\n%s", &text, describe(before), describe(after))
	}
}
