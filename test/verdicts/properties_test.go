package verdicts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// These properties need no scheduler, only its random clusters.

const propertySeeds = 25

func forEachCluster(t *testing.T, check func(t *testing.T, cluster sample.Cluster, random *rand.Rand)) {
	for seed := range uint64(propertySeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			check(t, randomCluster(seed), rand.New(rand.NewPCG(seed, 1)))
		})
	}
}

func analyzerOf(cluster sample.Cluster) *blame.Analyzer {
	return blame.New(story.Begin(cluster).View().Snapshot().Scheduler())
}

func pendingIn(a *blame.Analyzer) []*record.Pod {
	return slices.SortedFunc(slices.Values(a.Unbound), (*record.Pod).Compare)
}

// verdictsOf has the verdict and the blamed taints of each pending pod.
func verdictsOf(a *blame.Analyzer) map[string]string {
	all := map[string]string{}
	for _, p := range a.Unbound {
		j := a.Judge(p)
		all[p.Name] = fmt.Sprint(j.Verdict, slice.Map(j.Taints, blame.Blamed.String))
	}
	return all
}

var generatedName = regexp.MustCompile(`\b(general|control|gpu|team|app|spare)-\d+`)

// rename turns the order of the generator's names round.
func rename(text string) string {
	return generatedName.ReplaceAllStringFunc(text, func(name string) string {
		return strings.Map(func(r rune) rune {
			switch {
			case r >= 'a':
				return 'z' - (r - 'a')
			case r >= '0':
				return '9' - (r - '0')
			}
			return r
		}, name)
	})
}

func renamed[T sample.Object](objects []T) []T {
	return slice.Map(objects, func(object T) T {
		copied := reflect.New(reflect.TypeOf(object).Elem()).Interface().(T)
		if err := json.Unmarshal([]byte(rename(string(story.Must(json.Marshal(object))))), copied); err != nil {
			panic(err)
		}
		return copied
	})
}

func shuffled[T sample.Object](random *rand.Rand, objects []T) []T {
	return slice.Map(random.Perm(len(objects)), func(i int) T { return objects[i] })
}

func TestRenamingChangesNoVerdict(t *testing.T) {
	forEachCluster(t, func(t *testing.T, c sample.Cluster, _ *rand.Rand) {
		got := verdictsOf(analyzerOf(sample.Cluster{Nodes: renamed(c.Nodes), Pods: renamed(c.Pods), Others: renamed(c.Others)}))
		for name, want := range verdictsOf(analyzerOf(c)) {
			if got[rename(name)] != want {
				t.Errorf("%s is %s, and under other names %s", name, want, got[rename(name)])
			}
		}
	})
}

func TestAnExplanationHasTheSameBytesInAnyOrder(t *testing.T) {
	forEachCluster(t, func(t *testing.T, c sample.Cluster, random *rand.Rand) {
		one := story.Begin(c).View()
		other := story.Begin(sample.Cluster{
			Nodes:  shuffled(random, c.Nodes),
			Pods:   shuffled(random, c.Pods),
			Others: shuffled(random, c.Others),
		}).View()
		for _, p := range one.Snapshot().Unbound {
			want := story.Must(json.Marshal(story.Must(text.ExplainPod(one, p.Namespace(), p.Name, 0))))
			got := story.Must(json.Marshal(story.Must(text.ExplainPod(other, p.Namespace(), p.Name, 0))))
			if !bytes.Equal(got, want) {
				t.Errorf("%s is explained as\n%s\nand as\n%s", p.Name, want, got)
			}
		}
	})
}

// placements places the pending pods in a trial, and says where they went and whom they preempted.
func placements(t *testing.T, a *blame.Analyzer) (lines []string) {
	a.Fork()
	defer a.Revert()
	for _, attempt := range story.Must(a.PlaceAll(t.Context(), pendingIn(a))) {
		if attempt.Node != nil {
			victims := slice.Map(attempt.Victims, func(p *record.Pod) string { return p.Name })
			lines = append(lines, fmt.Sprintln(attempt.Pod.Name, attempt.Node.Name, victims, attempt.EvictedAgain))
		}
	}
	return lines
}

func TestATrialLeavesEverythingAsItWas(t *testing.T) {
	forEachCluster(t, func(t *testing.T, c sample.Cluster, random *rand.Rand) {
		snapshot := story.Begin(c).View().Snapshot()
		a := blame.New(snapshot.Scheduler())
		a.Fork()
		for node := range a.Nodes {
			for _, p := range a.PodsOn(node) {
				if random.IntN(2) == 0 {
					a.Remove(p, node)
				}
			}
		}
		a.SetTaints(random.IntN(len(a.Nodes)), nil)
		a.SetPresent(random.IntN(len(a.Nodes)), false)
		story.Must(a.PlaceAll(t.Context(), pendingIn(a)))
		verdictsOf(a)
		a.Revert()

		untouched := analyzerOf(c)
		for name, after := range map[string]*blame.Analyzer{"the scheduler": a, "the snapshot": blame.New(snapshot.Scheduler())} {
			if got, want := verdictsOf(after), verdictsOf(untouched); !maps.Equal(got, want) {
				t.Errorf("%s has the verdicts\n%v\nwant\n%v", name, got, want)
			}
			if got, want := placements(t, after), placements(t, untouched); !slices.Equal(got, want) {
				t.Errorf("%s places\n%v\nwant\n%v", name, got, want)
			}
		}
	})
}

func TestChangingNodesInATrialEqualsAClusterThatHasThem(t *testing.T) {
	forEachCluster(t, func(t *testing.T, c sample.Cluster, random *rand.Rand) {
		picked := random.Perm(len(c.Nodes))
		gone := c.Nodes[picked[0]]
		tainted := c.Nodes[picked[1]]
		c.Pods = slice.Filter(c.Pods, func(p *corev1.Pod) bool { return p.Status.NominatedNodeName != gone.Name })
		a := analyzerOf(c)

		c.Nodes = slice.Filter(c.Nodes, func(n *corev1.Node) bool { return n != gone })
		c.Pods = slice.Filter(c.Pods, func(p *corev1.Pod) bool { return p.Spec.NodeName != gone.Name })
		tainted.Spec.Taints = []corev1.Taint{sample.Taint("repair:NoExecute")}
		changed := analyzerOf(c)

		node, _ := a.Index(gone.Name)
		for _, p := range a.PodsOn(node) {
			a.Remove(p, node)
		}
		a.SetPresent(node, false)
		node, _ = a.Index(tainted.Name)
		model, _ := changed.Index(tainted.Name)
		a.SetTaints(node, changed.TaintsOf(model))
		if got, want := placements(t, a), placements(t, changed); !slices.Equal(got, want) {
			t.Errorf("got\n%v\nwant\n%v", got, want)
		}
	})
}
