package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

func TestTheIndexMatchesWhatTryingEveryNodeMatches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// The rack has enough values to name nodes, and the last key is on no node.
	keys := []string{"zone", "pool", "rack", "absent"}
	values := []int{2, 5, 150, 2}
	label := func() (string, string) {
		i := random.IntN(len(keys))
		return keys[i], fmt.Sprint(random.IntN(values[i]))
	}
	cluster := sample.Replicas(200, "n", func(name string) sample.NodeBuilder {
		n := sample.Node(name)
		for range 8 {
			if key, value := label(); key != "absent" {
				n.Label(key, value)
			}
		}
		return n
	})
	s := story.Begin(cluster).View().Snapshot().Scheduler()

	operators := []corev1.NodeSelectorOperator{"In", "NotIn", "Gt", "Lt", "Exists", "DoesNotExist"}
	term := func() (term corev1.NodeSelectorTerm) {
		for range random.IntN(3) {
			key, value := label()
			r := corev1.NodeSelectorRequirement{Key: key, Operator: operators[random.IntN(len(operators))]}
			if slices.Index(operators, r.Operator) < 4 {
				r.Values = []string{value}
			}
			term.MatchExpressions = append(term.MatchExpressions, r)
		}
		if random.IntN(3) == 0 {
			term.MatchFields = []corev1.NodeSelectorRequirement{
				{Key: "metadata.name", Operator: operators[random.IntN(2)], Values: []string{fmt.Sprint("n-", random.IntN(220))}},
			}
		}
		return term
	}
	for range 2000 {
		pod := sample.Pod("p").Require([]corev1.NodeSelectorTerm{term(), term()}[:1+random.IntN(2)]...)
		if random.IntN(3) == 0 {
			pod.Select(label())
		}
		var want []string
		required := nodeaffinity.GetRequiredNodeAffinity(pod.Pod)
		for _, n := range cluster.Nodes {
			if matches, _ := required.Match(n); matches {
				want = append(want, n.Name)
			}
		}
		var got []string
		covered, _ := s.Coverage(&record.DaemonSet{Pod: record.NewPod(pod.Pod)})
		for node := range covered.All() {
			got = append(got, s.Nodes[node].Name)
		}
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) {
			t.Fatalf("%v and %v\nmatch %v\nwant  %v", pod.Spec.NodeSelector, pod.Spec.Affinity, got, want)
		}
	}
}
