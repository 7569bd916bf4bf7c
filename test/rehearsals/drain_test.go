package rehearsals

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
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
		s.replicaSet(s.pod("web").Spread(sample.Over(zone, "app=web")), "a1", "a1", "b1", "b1", "c1", "c1").
			budget("web", "app=web").
			MaxUnavailable("1")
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
	"orphan": {"refused", func(s *scene) { s.place(s.pod("orphan").OwnedBy("DaemonSet", "gone"), "orphan", "a1") }},
	"forced-orphan": {"completes", func(s *scene) {
		s.place(s.pod("orphan").OwnedBy("DaemonSet", "gone"), "orphan", "a1")
		s.force = true
	}},
	"finalizer": {"depends_on_operator", func(s *scene) { s.replicaSet(s.pod("web").Finalizer(finalizer), "a1", "b1") }},
	"stuck-finalizer": {"hangs finalizer_stuck", func(s *scene) {
		s.replicaSet(s.pod("web").Finalizer(finalizer), "a1", "b1")
		s.keepsFinalizers = true
		s.deleteFirst = "web-0"
	}},
	"jobs": {"completes", func(s *scene) {
		s.job("once", "a1", 0)
		s.job("twice", "a1", 1)
		s.job("immune", "a1", 0).OnDisruption(batchv1.PodFailurePolicyActionIgnore)
	}},
	"returns": {"completes", func(s *scene) {
		web := s.pod("web").Tolerate(corev1.TaintNodeUnschedulable).Select(zone, s.named("a"))
		s.replicaSet(web, "a1", "a1").budget("web", "app=web").MaxUnavailable("1")
	}},
}

func TestDrainAgainstKubectl(t *testing.T) {
	tr := newTroupe(t)
	defer tr.wait()
	for name, c := range namedDrains {
		tr.run(name, func(t *testing.T) {
			w, _ := rehearseDrain(t, func(run string) *scene {
				s := newScene(name+run).nodes(4, "a1", "b1", "c1").target("a1")
				c.build(s)
				return s
			})
			if got := verdict(w.Drain); got != c.want {
				t.Errorf("the scene should show %q, and shows %q", c.want, got)
			}
		})
	}
	// The last room goes to the app that is evicted first, and only web's budget waits for it.
	for first, want := range map[string]simulate.DrainOutcome{"web": simulate.DrainCompletes, "zoo": simulate.DrainHangs} {
		tr.run("a race won by "+first, func(t *testing.T) {
			w, actual := rehearseDrain(t, func(run string) *scene {
				s := newScene("race-"+first+run).nodes(3, "a1", "b1").target("a1")
				s.replicaSet(s.pod("web"), "a1", "a1", "b1", "b1").
					replicaSet(s.pod("zoo"), "a1").
					budget("web", "app=web").
					MaxUnavailable("1")
				s.evictFirst = first
				return s
			})
			if verdict(w.Drain) != "may hang" || actual != want {
				t.Errorf("what-if said %q, and the drain %s", verdict(w.Drain), actual)
			}
		})
	}
	for seed := *firstSeed; seed < *firstSeed+*drains; seed++ {
		tr.run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w, actual := rehearseDrain(t, func(run string) *scene { return randomDrain(seed, run) })
			tr.count(fmt.Sprintf("foretold %s, really %s", verdict(w.Drain), actual))
		})
	}
}

// reaction is how late a controller may act before a drain looks as if it hung.
const reaction = 10 * time.Second

// rehearseDrain compares what-if with kubectl. build gets a suffix for the scene's name.
func rehearseDrain(t *testing.T, build func(run string) *scene) (w *api.WhatIf, actual simulate.DrainOutcome) {
	on := sharedStage(t)
	on.RerunAfterStall(t, reaction, func(run int) (err error) {
		s := build(fmt.Sprint("-", run))
		w, actual, err = s.drain(t, s.open(t, on))
		return err
	})
	return w, actual
}

func verdict(d *api.Drain) string {
	switch {
	case d.ByChance:
		return "may hang"
	case d.Outcome == simulate.DrainHangs && len(d.HeldBy) > 0:
		return "hangs " + string(d.HeldBy[0].Reason)
	}
	return string(d.Outcome)
}

func (s *scene) drainFlags() []string {
	flags := []string{"--ignore-daemonsets", "--delete-emptydir-data"}
	if s.force {
		flags = append(flags, "--force")
	}
	return flags
}

// drain returns the answer, the real outcome, and how they differ.
func (s *scene) drain(t *testing.T, before []corev1.Pod) (*api.WhatIf, simulate.DrainOutcome, error) {
	args := slices.Concat(s.targets, s.drainFlags())
	var w *api.WhatIf
	if s.deleteFirst == "" {
		w = s.whatIf(t, append(args, "--drain")...)
		s.checkWithoutStatus(t, before, w)
	} else {
		w = s.whatIfInAnHour(t, append(args, "--drain")...)
	}
	if s.evictFirst != "" {
		s.Kubectl(t, slices.Concat([]string{"drain", "--pod-selector=app=" + s.evictFirst}, args)...)
		s.await(t, func([]corev1.Pod, time.Duration) bool { return true })
	}
	actual, after, err := s.kubectlDrain(t, args, func(actual simulate.DrainOutcome, pods []corev1.Pod) error {
		if w.Drain.ByChance {
			return s.compareRace(w, actual, before, pods)
		}
		if waited := s.removedFinalizers > 0; actual == simulate.DrainCompletes && waited != (w.Drain.Outcome == simulate.DrainDepends) {
			return fmt.Errorf("the drain waited for %d finalizers, where what-if said that it %s", s.removedFinalizers, w.Drain.Outcome)
		}
		if actual != withOperator(w.Drain.Outcome) {
			return fmt.Errorf("OUTCOME: the drain %s, where what-if said that it %s", actual, w.Drain.Outcome)
		}
		if diff := cmp.Diff(s.foretold(w, before), s.ending(before, pods)); diff != "" {
			return fmt.Errorf("ENDING (-foretold +real):\n%s", diff)
		}
		return nil
	})
	if err != nil {
		err = fmt.Errorf("%w\n%s", err, account(w, before, after))
	}
	return w, actual, err
}

// withOperator is how a drain ends if the test removes the finalizers.
func withOperator(outcome simulate.DrainOutcome) simulate.DrainOutcome {
	if outcome == simulate.DrainDepends {
		return simulate.DrainCompletes
	}
	return outcome
}

// kubectlDrain runs until kubectl has ended or is seen to hang, and returns what compare makes of that.
func (s *scene) kubectlDrain(t *testing.T, args []string, compare func(simulate.DrainOutcome, []corev1.Pod) error) (
	actual simulate.DrainOutcome, after []corev1.Pod, err error,
) {
	kubectl := harness.StartProcess(t, harness.Tool(t, "kubectl"), append([]string{"drain", "--kubeconfig=" + s.Kubeconfig}, args...)...)
	defer kubectl.Kill()
	after = s.await(t, func(pods []corev1.Pod, quiet time.Duration) bool {
		actual = outcomeOf(t, kubectl)
		err = compare(actual, pods)
		switch {
		case !kubectl.Running():
			return err == nil || quiet > 30*time.Second
		case !strings.Contains(kubectl.Log(), "evicting pod"):
			return false
		default:
			// kubectl asks again every 5 s. A busy machine gets much longer to prove the answer right.
			return err == nil && quiet > reaction+time.Second || quiet > 45*time.Second
		}
	})
	return actual, after, err
}

// compareRace holds a "may hang" to both of its endings. A drain that hangs does so on a budget that the answer
// names, with a replacement missing. One that completes has left nothing but the DaemonSet's pods.
func (s *scene) compareRace(w *api.WhatIf, actual simulate.DrainOutcome, before, after []corev1.Pod) error {
	ending := s.ending(before, after)
	delete(ending.Staying, "agent")
	switch actual {
	case simulate.DrainCompletes:
		if len(ending.Staying) > 0 || w.FindingKinds[report.DrainRefused] > 0 {
			return fmt.Errorf("the drain completed and left %v, where what-if found %v", ending.Staying, w.FindingKinds)
		}
	case simulate.DrainRefused:
		if w.FindingKinds[report.DrainRefused] == 0 {
			return errors.New("kubectl refused a node, which what-if did not foretell")
		}
	default:
		named := slices.Concat(w.Drain.SlowedBy, slice.Map(w.Drain.HeldBy, func(h api.HeldBy) api.BudgetRef { return h.BudgetRef }))
		holds := func(b api.BudgetRef) bool { return ending.Staying[b.Name] > 0 }
		if !slices.ContainsFunc(named, holds) || !slices.ContainsFunc(after, pending) {
			return fmt.Errorf("the drain hangs with %+v, where what-if named the budgets %v", ending, named)
		}
	}
	return nil
}

// outcomeOf takes a drain that still runs to hang.
func outcomeOf(t *testing.T, kubectl *harness.Process) simulate.DrainOutcome {
	switch {
	case kubectl.Running(), strings.Contains(kubectl.Log(), "more than one PodDisruptionBudget"):
		return simulate.DrainHangs
	case kubectl.Wait(t) == 0:
		return simulate.DrainCompletes
	case !regexp.MustCompile(`use --force to override|daemonsets.apps ".*" not found`).MatchString(kubectl.Log()):
		t.Fatal("kubectl failed for a reason that is not foreseen")
	}
	return simulate.DrainRefused
}

// checkWithoutStatus wants the same answer from budgets that no controller has counted, as in a file written by hand.
func (s *scene) checkWithoutStatus(t *testing.T, pods []corev1.Pod, w *api.WhatIf) {
	if s.lost {
		return
	}
	c := sample.Of(sample.Cluster{Nodes: s.start.Nodes, Others: s.start.Others}, s.controllers, s.budgets)
	for i := range pods {
		// A list's items lack these.
		pods[i].APIVersion = "v1"
		pods[i].Kind = "Pod"
		c.Pods = append(c.Pods, &pods[i])
	}
	proposal := text.Proposal{Action: api.DrainNodes, Nodes: s.targets, Force: s.force}
	counted := story.Must(text.AnswerWhatIf(context.Background(), story.Begin(c).View(), proposal, 0))
	if verdict(counted.Drain) != verdict(w.Drain) || !cmp.Equal(counted.Caused, w.Caused) {
		t.Errorf("without the budgets' status the answer is %s with %v, not %s with %v",
			verdict(counted.Drain), counted.Caused, verdict(w.Drain), w.Caused)
	}
}

// account is for the log of a failure.
func account(w *api.WhatIf, before, after []corev1.Pod) string {
	var answer strings.Builder
	_ = render.WhatIf(&answer, render.Style{}, w) // a Builder does not fail
	return fmt.Sprintf("%s\nbefore:\n%s\nafter:\n%s", &answer, describe(before), describe(after))
}
