package rehearsals

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// namedRolls are on the nodes a1, b1 and c1, which are rolled in that order.
var namedRolls = map[string]struct {
	surge int
	want  string
	build func(s *scene)
}{
	"one-at-a-time": {0, "completes", func(s *scene) {
		s.replicaSet(s.pod("web").Avoid(sample.Pods(host, "app=web")), "a1", "b1", "c1").budget("web", "app=web").MaxUnavailable("1")
	}},
	"full":       {0, "hangs on b1", fullButForA1},
	"full-surge": {1, "completes", fullButForA1},
}

// fullButForA1 leaves b1's two pods no room elsewhere, so only one of them can go.
func fullButForA1(s *scene) {
	s.replicaSet(s.pod("big").Request("cpu", "4"), "a1", "c1")
	s.replicaSet(s.pod("web").Request("cpu", "2"), "b1", "b1").budget("web", "app=web").MaxUnavailable("1")
}

func TestRollAgainstKubectl(t *testing.T) {
	tr := newTroupe(t)
	defer tr.wait()
	for name, c := range namedRolls {
		tr.run(name, func(t *testing.T) {
			foretold, actual := rehearseRoll(t, c.surge, func(run string) *scene {
				s := newScene("roll-"+name+run).nodes(4, "a1", "b1", "c1").target("a1", "b1", "c1")
				c.build(s)
				return s
			})
			if foretold != c.want || actual != c.want {
				t.Errorf("the scene should show %q; what-if said %q, and kubectl %q", c.want, foretold, actual)
			}
		})
	}
	for seed := *firstSeed; seed < *firstSeed+*rolls; seed++ {
		surge := int(seed % 2)
		tr.run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			foretold, actual := rehearseRoll(t, surge, func(run string) *scene { return randomRoll(seed, run) })
			tr.count(fmt.Sprintf("surge %d: foretold %s, really %s", surge, foretold, actual))
		})
	}
}

func rehearseRoll(t *testing.T, surge int, build func(run string) *scene) (foretold, actual string) {
	on := sharedStage(t)
	on.RerunAfterStall(t, reaction, func(run int) (err error) {
		s := build(fmt.Sprint("-", run))
		s.open(t, on)
		foretold, actual, err = s.roll(t, surge)
		return err
	})
	return foretold, actual
}

// roll does what a provider does, with kubectl. It returns how the first answer said that it would end, and how it did.
// The scheduler's scores decide where a pod lands, and so what the later nodes hold. Each step is therefore asked about anew.
func (s *scene) roll(t *testing.T, surge int) (foretold, actual string, err error) {
	ending := func(outcome simulate.DrainOutcome, node string) string {
		if !outcome.Stalls() {
			return string(simulate.DrainCompletes)
		}
		return fmt.Sprint(outcome, " on ", strings.TrimPrefix(node, s.named("")))
	}
	for i, node := range s.targets {
		w := s.whatIf(t, slices.Concat(s.targets[i:], s.drainFlags(), []string{"--roll", fmt.Sprint("--surge=", surge)})...)
		if i == 0 {
			foretold = ending(w.Roll.Outcome, w.Roll.StallsAt)
		}
		if surge > 0 {
			s.addNodeLike(t, node)
		}
		before := s.pods(t)
		mayHang := w.Roll.ByChance && w.Roll.StallsAt == node
		outcome, after, err := s.kubectlDrain(t, append(s.drainFlags(), node), func(actual simulate.DrainOutcome, _ []corev1.Pod) error {
			wonTheRace := mayHang && actual == simulate.DrainCompletes
			if step := w.Roll.Steps[0]; actual != withOperator(step.Drain) && !wonTheRace {
				return fmt.Errorf("the drain of %s %s, where what-if said that it %s", node, actual, step.Drain)
			}
			return nil
		})
		if err != nil {
			return "", "", fmt.Errorf("%w\n%s", err, account(w, before, after))
		}
		if outcome.Stalls() {
			return foretold, ending(outcome, node), nil
		}
		s.takeDown(t, node, surge == 0)
	}
	return foretold, string(simulate.DrainCompletes), nil
}

func (s *scene) addNodeLike(t *testing.T, name string) {
	old := s.start.Nodes[slices.IndexFunc(s.start.Nodes, func(n *corev1.Node) bool { return n.Name == name })]
	n := sample.NodeBuilder{Node: old.DeepCopy()}
	n.Name += "-new"
	n.Label(host, n.Name)
	s.start = sample.Of(s.start, n)
	s.kubelets.Register(t, n.Node)
	harness.Eventually(t, func() error {
		s.Get(t, n.Node)
		if len(n.Spec.Taints) > 0 {
			return errors.New("the new node is not ready")
		}
		return nil
	})
	s.countAgents(+1)
	s.settle(t)
}

func (s *scene) countAgents(change int) {
	if _, hasDaemonSet := s.replicas["agent"]; hasDaemonSet {
		s.replicas["agent"] += change
	}
}

// takeDown deletes a drained node, or has it come back.
func (s *scene) takeDown(t *testing.T, node string, comesBack bool) {
	if comesBack {
		s.Kubectl(t, "uncordon", node)
	} else {
		s.kubelets.Stop(node)
		s.Delete(t, sample.Node(node).Node)
		s.countAgents(-1)
		// Nothing collects the pods of a deleted node here.
		for _, p := range s.pods(t) {
			if p.Spec.NodeName == node {
				s.Delete(t, &p)
			}
		}
	}
	s.settle(t)
}

// settle also waits for the pods that the scheduler has refused, which it tries again within 10 s of a node's change.
func (s *scene) settle(t *testing.T) {
	s.await(t, func(pods []corev1.Pod, quiet time.Duration) bool {
		return !slices.ContainsFunc(pods, pending) || quiet > 12*time.Second
	})
}

// A drain changes the cluster, so each node is drained in a copy of its own.
func TestPreflightAgainstKubectl(t *testing.T) {
	tr := newTroupe(t)
	defer tr.wait()
	for seed := *firstSeed; seed < *firstSeed+*preflights; seed++ {
		for i := range randomRoll(seed, "").targets {
			tr.run(fmt.Sprint("seed ", seed, " node ", i), func(t *testing.T) {
				on := sharedStage(t)
				on.RerunAfterStall(t, reaction, func(run int) error {
					s := randomRoll(seed, fmt.Sprint("-preflight-", i, "-", run))
					s.targets = s.targets[i : i+1]
					before := s.open(t, on)
					foretold := s.preflightOf(t, s.targets[0])
					asForetold := func(actual simulate.DrainOutcome, pods []corev1.Pod) error {
						return s.comparePreflight(foretold, actual, pods)
					}
					actual, after, err := s.kubectlDrain(t, append(s.drainFlags(), s.targets...), asForetold)
					if err != nil {
						return fmt.Errorf("%w\nbefore:\n%s\nafter:\n%s", err, describe(before), describe(after))
					}
					tr.count(fmt.Sprintf("foretold %s, really %s", foretold.Drain, actual))
					return nil
				})
			})
		}
	}
}

func (s *scene) preflightOf(t *testing.T, node string) api.PreflightNode {
	out := harness.MustRun(t, harness.Binary(t), "preflight", "--kubeconfig", s.Kubeconfig, "-o", "json", "-l", "scene="+s.name)
	var answer api.Preflight
	if err := json.Unmarshal([]byte(out), &answer); err != nil || len(answer.Nodes) != len(s.start.Nodes) {
		t.Fatalf("%v: %s", err, out)
	}
	return answer.Nodes[slices.IndexFunc(answer.Nodes, func(n api.PreflightNode) bool { return n.Name == node })]
}

func (s *scene) comparePreflight(foretold api.PreflightNode, actual simulate.DrainOutcome, pods []corev1.Pod) error {
	if foretold.ByChance && actual == simulate.DrainCompletes {
		return nil
	}
	anyPending := slices.ContainsFunc(pods, pending)
	if actual != withOperator(foretold.Drain) || anyPending != (foretold.PendingPods > 0) {
		return fmt.Errorf("the drain %s, and leaves a pod pending: %t; the preflight said %+v", actual, anyPending, foretold)
	}
	if actual != simulate.DrainHangs || foretold.ByChance {
		return nil
	}
	for _, h := range foretold.HeldBy {
		isHeld := func(p corev1.Pod) bool { return p.Spec.NodeName == foretold.Name && p.Labels["app"] == h.Name }
		if h.Kind == simulate.HolderBudget && !slices.ContainsFunc(pods, isHeld) {
			return fmt.Errorf("the budget %s holds no pod; the preflight said %+v", h.Name, foretold)
		}
	}
	return nil
}

func TestTheDocumentedUpgrade(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(harness.Path("docs", "tasks", "upgrade.md"))
	if err != nil {
		t.Fatal(err)
	}
	recipe := regexp.MustCompile("(?s)## Upgrading a pool.*?```sh\n(.*?)```").FindSubmatch(page)
	if recipe == nil {
		t.Fatal("the manual has no recipe for an upgrade")
	}
	s := newScene("recipe").nodes(4, "a1", "b1")
	budget := s.replicaSet(s.pod("web"), "a1", "b1").budget("web", "app=web").MinAvailable("2")
	s.open(t, sharedStage(t))
	upgrade := func() harness.Result {
		const prelude = `taint-exporter() { "$TE" "$@"; }; kubectl() { "$KUBECTL" "$@"; }; upgrade_node() { echo "upgraded $1"; }` + "\n"
		return harness.Run(t, "env",
			"TE="+harness.Binary(t),
			"KUBECTL="+harness.Tool(t, "kubectl"),
			"KUBECONFIG="+s.Kubeconfig,
			"POOL=scene="+s.name,
			"bash", "-c", prelude+string(recipe[1]))
	}
	if got := upgrade(); got.Code != 3 || !strings.Contains(got.Stdout, "recipe/web") || strings.Contains(got.Stdout, "cordoned") {
		t.Fatalf("with a budget that allows nothing: %+v", got)
	}
	s.Kubectl(t, "patch", "pdb", budget.Name, "-n", s.name, "--type=merge", "-p", `{"spec":{"minAvailable":1}}`)
	s.settle(t)
	if got := upgrade(); got.Code != 0 || strings.Count(got.Stdout, "upgraded node/") != 2 {
		t.Errorf("once it is mended: %+v", got)
	}
}
