package text_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// A trial is a random cluster, and the questions about it. The seed decides all but the names, which rename gives.
type trial struct {
	cluster   sample.Cluster
	proposals []text.Proposal
	manifests string
}

// randomTrial leaves no tie for a name to break: no two pods are of one age, and no two nodes ever have the same room.
func randomTrial(seed uint64, rename func(kind string, i int) string) trial {
	random := rand.New(rand.NewPCG(seed, 0))
	var parts []sample.Part
	nodes := make([]string, 3+random.IntN(3))
	for i := range nodes {
		nodes[i] = rename("node", i)
		cpu := fmt.Sprint(1000*(3+random.IntN(4))+i, "m")
		parts = append(parts, sample.Node(nodes[i]).InZone(fmt.Sprint(i%3)).Has("cpu", cpu), sample.CSINode(nodes[i], 25))
	}
	pods := 0
	for i := range 2 + random.IntN(4) {
		app := rename("app", i)
		shape := random.IntN(6)
		for range 1 + random.IntN(3) {
			pods++
			node := random.IntN(len(nodes))
			p := replicaOf(app, rename("pod", pods), nodes[node]).Created(story.Second(float64(pods - 3600)))
			switch shape {
			case 0:
				p.Avoid(sample.Pods(corev1.LabelHostname, "app="+app))
			case 1:
				p.Spread(sample.Over(corev1.LabelTopologyZone, "app="+app))
			case 2:
				p.OwnedBy("StatefulSet", app).Mount(p.Name)
				parts = append(parts, sample.Disk(p.Name, fmt.Sprint(node%3)))
			case 3:
				p.Priority(100)
			}
			parts = append(parts, p)
		}
		if random.IntN(2) == 0 {
			parts = append(parts, sample.Budget(app, "app="+app).MaxUnavailable("1"))
		}
	}
	return trial{
		cluster: sample.Of(parts...),
		proposals: []text.Proposal{
			{Nodes: nodes[:2], Taints: []string{"repair:NoExecute"}},
			{Nodes: nodes[:2], Taints: []string{"repair:NoSchedule"}},
			{Nodes: nodes[:2], Action: api.DrainNodes},
			{Nodes: nodes[:2], Action: api.LoseNodes},
			{Nodes: nodes, Action: api.RollNodes, Surge: new(0)},
			{Nodes: nodes, Action: api.RollNodes, CordonAll: true},
		},
		manifests: workload("Deployment", rename("app", 0), "replicas: 4", "") +
			workload("StatefulSet", rename("app", 9), "replicas: 5", ""),
	}
}

// answers returns the JSON of every answer, and what they say apart from names.
func (tr trial) answers(t *testing.T, v state.View) (encoded string, verdicts []string) {
	var all []any
	for _, p := range tr.proposals {
		w := whatIf(v, p)
		all = append(all, w)
		verdicts = append(verdicts, fmt.Sprint(w.Action, w.Tally, w.Findings, w.FindingKinds, w.Totals["preemptedPods"]))
		if w.Drain != nil {
			verdicts = append(verdicts, fmt.Sprint(w.Drain.Outcome, w.Drain.ByChance))
		}
	}
	all = append(all, preflight(v))
	c := check(t, v, tr.manifests)
	for _, w := range c.Workloads {
		verdicts = append(verdicts, fmt.Sprint(w.WorkloadType, w.Verdict, w.Placed, w.RolloutStalls))
	}
	return string(story.Must(json.Marshal(append(all, c)))), verdicts
}

func shuffled[T any](random *rand.Rand, list []T) []T {
	list = slices.Clone(list)
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func inOrder(kind string, i int) string   { return fmt.Sprint(kind, "-", 100+i) }
func backwards(kind string, i int) string { return fmt.Sprint(kind, "-", 900-i) }

const trialSeeds = 60

func TestNamesChangeNoVerdict(t *testing.T) {
	for seed := range uint64(trialSeeds) {
		one := randomTrial(seed, inOrder)
		other := randomTrial(seed, backwards)
		_, want := one.answers(t, story.Begin(one.cluster).View())
		_, got := other.answers(t, story.Begin(other.cluster).View())
		if !slices.Equal(got, want) {
			t.Errorf("seed %d:\n%q\nrenamed:\n%q", seed, want, got)
		}
	}
}

func TestTheOrderOfObjectsChangesNoByte(t *testing.T) {
	for seed := range uint64(trialSeeds) {
		tr := randomTrial(seed, inOrder)
		random := rand.New(rand.NewPCG(seed, 1))
		c := tr.cluster
		reordered := sample.Cluster{Nodes: shuffled(random, c.Nodes), Pods: shuffled(random, c.Pods), Others: shuffled(random, c.Others)}
		want, _ := tr.answers(t, story.Begin(c).View())
		if got, _ := tr.answers(t, story.Begin(reordered).View()); got != want {
			t.Errorf("seed %d:\n%s\nreordered:\n%s", seed, want, got)
		}
	}
}

func TestASimulationLeavesTheSnapshotAsItWas(t *testing.T) {
	describe := func(v state.View) string {
		s := v.Snapshot()
		described := fmt.Sprint(s.Unbound, s.Replicas, s.Objects, s.Pools, string(story.Must(json.Marshal(story.Must(text.Summary(v, 0))))))
		for _, n := range s.Nodes {
			described += fmt.Sprint(*n)
		}
		return described
	}
	for seed := range uint64(trialSeeds) {
		tr := randomTrial(seed, inOrder)
		v := story.Begin(tr.cluster).View()
		before := describe(v)
		first, _ := tr.answers(t, v)
		second, _ := tr.answers(t, v)
		if describe(v) != before || first != second {
			t.Errorf("seed %d: the snapshot is unchanged: %t; asking again gives the same bytes: %t",
				seed, describe(v) == before, first == second)
		}
	}
}

// endsAfter is a context that ends once it has been asked so many times.
type endsAfter struct {
	context.Context
	asks *int
}

func (c endsAfter) Err() error {
	*c.asks--
	if *c.asks < 0 {
		return context.Canceled
	}
	return nil
}

func TestASimulationStopsWhereverItsContextEnds(t *testing.T) {
	tr := randomTrial(1, inOrder)
	v := story.Begin(tr.cluster).View()
	questions := []func(context.Context) error{func(ctx context.Context) error {
		_, err := text.AnswerCheck(ctx, v, manifestsOf(tr.manifests), manifest.Admission{}, 0)
		return err
	}, func(ctx context.Context) error {
		_, err := text.AnswerPreflight(ctx, v, text.PreflightOptions{}, 0)
		return err
	}}
	for _, p := range tr.proposals {
		questions = append(questions, func(ctx context.Context) error {
			_, err := text.AnswerWhatIf(ctx, v, p, 0)
			return err
		})
	}
	for i, ask := range questions {
		for allowed := 0; ; allowed++ {
			left := allowed
			err := ask(endsAfter{context.Background(), &left})
			if ended := left < 0; ended != errors.Is(err, context.Canceled) {
				t.Fatalf("question %d, with a context that ends after %d looks: %v", i, allowed, err)
			}
			if err == nil {
				if allowed < 3 {
					t.Errorf("question %d looks at its context only %d times", i, allowed)
				}
				break
			}
		}
	}
}
