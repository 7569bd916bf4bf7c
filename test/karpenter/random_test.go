package karpenter

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

// sceneLabel keeps each pod to the pools of its own scene, so that all scenes can share a cluster.
const sceneLabel = "example.com/scene"

// A scene is one pod, its pools, and perhaps a node that the first pool has launched.
type scene struct {
	name  string
	pod   sample.PodBuilder
	pools []sample.PoolBuilder
	node  sample.NodeBuilder
}

func (s *scene) objects() sample.Cluster {
	all := sample.Of(s.pod)
	for _, p := range s.pools {
		all = sample.Of(all, p)
	}
	if s.node.Node != nil {
		all = sample.Of(all, s.node)
	}
	return all
}

func (s *scene) String() string {
	lines := []string{"  pod: " + string(story.Must(json.Marshal(s.pod.Spec)))}
	for _, p := range s.pools {
		lines = append(lines, "  pool: "+string(story.Must(json.Marshal(p.Object["spec"]))))
	}
	if s.node.Node != nil {
		lines = append(lines, "  launched: "+string(story.Must(json.Marshal(s.node.Status.Capacity))))
	}
	return strings.Join(lines, "\n")
}

type generator struct{ *rand.Rand }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// some returns one or more of the choices.
func (g generator) some(choices []string) []string {
	return slice.Map(g.Perm(len(choices))[:1+g.IntN(len(choices))], func(i int) string { return choices[i] })
}

func randomScenes(seed uint64, n int) (all []*scene) {
	g := generator{rand.New(rand.NewPCG(seed, 0))}
	for i := range n {
		s := &scene{name: fmt.Sprintf("scene-%04d", i)}
		// Half a core less than a size, so that the pod needs just that size.
		s.pod = sample.Pod(s.name).Select(sceneLabel, s.name).Request("cpu", fmt.Sprint(pick(g, coreCounts...)*1000-500, "m"))
		for j := range pick(g, 1, 1, 2) {
			s.pools = append(s.pools, newPool(fmt.Sprint(s.name, "-", j), s.name))
		}
		if g.oneIn(6) {
			g.narrowInstanceTypes(s)
		} else {
			g.addRequirements(s)
			g.addLimits(s)
		}
		g.addTaints(s)
		if g.oneIn(25) {
			s.pod.ClaimingFrom("gpu")
		}
		all = append(all, s)
	}
	return all
}

func newPool(name, scene string) sample.PoolBuilder {
	class := map[string]string{"group": "karpenter.kwok.sh", "kind": "KWOKNodeClass", "name": "default"}
	p := sample.NodePool(name).Label(sceneLabel, scene).Set(class, "spec", "template", "spec", "nodeClassRef")
	delete(p.Object, "status")
	return p.Require(corev1.LabelOSStable, corev1.NodeSelectorOpIn, "linux")
}

// narrowInstanceTypes has a scene to itself, since the objects do not show what size or family a type is.
func (g generator) narrowInstanceTypes(s *scene) {
	largest := slice.Map(families, func(family string) string { return instanceType(family, "amd64", slices.Max(coreCounts), 0) })
	s.pod.Require(sample.NodesWith(corev1.LabelInstanceTypeStable, corev1.NodeSelectorOpIn, g.some(largest)...))
	for _, p := range s.pools {
		if g.oneIn(2) {
			p.Require(corev1.LabelInstanceTypeStable, corev1.NodeSelectorOpIn, g.some(largest)...)
		}
		if !g.oneIn(3) {
			p.RequireAtLeast(pick(g, 2, 3), pick(g, corev1.LabelInstanceTypeStable, familyLabel))
		}
	}
}

var teams = []string{"red", "green", "blue"}

const teamLabel, tierLabel = "example.com/team", "example.com/tier"

// requirement returns one on a key, of a kind that both a pool and a pod may have.
func (g generator) requirement(key string) corev1.NodeSelectorRequirement {
	named := map[string][]string{
		corev1.LabelTopologyZone: zones[:3],
		familyLabel:              families[:3],
		teamLabel:                teams,
	}
	r := corev1.NodeSelectorRequirement{Key: key}
	switch {
	case key == corev1.LabelArchStable:
		return in(key, g.some(architectures)...)
	case key == capacityLabel:
		return in(key, g.some(capacityTypes)...)
	case key == tierLabel && g.oneIn(2):
		r.Operator = pick(g, corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt)
		r.Values = []string{fmt.Sprint(2 + g.IntN(4))}
	case key == tierLabel:
		return in(key, g.some([]string{"2", "3", "4", "5"})...)
	case g.oneIn(4):
		r.Operator = corev1.NodeSelectorOpNotIn
		r.Values = []string{pick(g, named[key]...)}
	case g.oneIn(7):
		r.Operator = corev1.NodeSelectorOpExists
	case g.oneIn(10) && key != familyLabel: // the objects do not show which of a provider's labels every instance type has
		r.Operator = corev1.NodeSelectorOpDoesNotExist
	default:
		return in(key, g.some(named[key])...)
	}
	return r
}

var keys = []string{corev1.LabelTopologyZone, corev1.LabelArchStable, capacityLabel, familyLabel, teamLabel, tierLabel}

func (g generator) addRequirements(s *scene) {
	for _, p := range s.pools {
		for _, key := range keys {
			r := g.requirement(key)
			// A pool that forbids a label of every instance type launches nothing at all.
			if g.oneIn(2) && (r.Operator != corev1.NodeSelectorOpDoesNotExist || key == teamLabel) {
				p.Require(r.Key, r.Operator, r.Values...)
			} else if g.oneIn(3) && s.mayHaveMinValues(key) {
				p.RequireAtLeast(2, key)
			}
		}
	}
	var terms []corev1.NodeSelectorTerm
	for range pick(g, 0, 1, 1, 1, 2) {
		terms = append(terms, g.term())
	}
	if terms != nil {
		s.pod.Require(terms...)
	}
}

// mayHaveMinValues keeps minValues on zones to scenes with one pool. Karpenter chooses such a pool even for a pod
// that leaves too few zones, has its NodeClaim refused by the API server, and tries no other pool.
func (s *scene) mayHaveMinValues(key string) bool {
	return key == familyLabel || key == corev1.LabelTopologyZone && len(s.pools) == 1
}

func (g generator) term() (term corev1.NodeSelectorTerm) {
	for _, i := range g.Perm(len(keys))[:1+g.IntN(2)] {
		r := g.requirement(keys[i])
		if r.Key == corev1.LabelTopologyZone && g.oneIn(4) {
			r.Key = corev1.LabelFailureDomainBetaZone
		}
		term.MatchExpressions = append(term.MatchExpressions, r)
	}
	notIn := func(key string) corev1.NodeSelectorRequirement {
		return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpNotIn, Values: []string{"bad"}}
	}
	switch g.IntN(40) {
	case 0, 1:
		term.MatchExpressions = append(term.MatchExpressions, notIn(corev1.LabelHostname))
	case 2:
		term.MatchFields = append(term.MatchFields, notIn(metav1.ObjectNameField))
	case 3:
		term.MatchExpressions = append(term.MatchExpressions, in("karpenter.sh/initialized", "true"))
	case 4:
		term.MatchExpressions = []corev1.NodeSelectorRequirement{in(capacityLabel, "SPOT")}
	}
	return term
}

func (g generator) addLimits(s *scene) {
	if g.oneIn(4) {
		s.pod.Request(gpu, pick(g, "1", "2"))
	}
	first := s.pools[0]
	if g.oneIn(2) {
		s.node = launchedBy(first.GetName()).Has("cpu", pick(g, "4", "8")).Has(gpu, pick(g, "0", "0", "2"))
	}
	if g.oneIn(3) {
		first.Limit("cpu", pick(g, "4", "8", "9", "12", "100"))
	}
	if g.oneIn(4) {
		first.Limit(gpu, pick(g, "0", "2", "3"))
	}
	if g.oneIn(5) {
		first.Limit("nodes", pick(g, "1", "2"))
	}
}

// launchedBy counts against a pool's limits. It lacks the scene's label, so no pod selects it.
func launchedBy(pool string) sample.NodeBuilder {
	n := sample.Node(pool).Label(poolLabel, pool).
		Label(corev1.LabelInstanceTypeStable, instanceType("c", "amd64", 8, 0)).
		Label("karpenter.sh/registered", "true").
		Label("karpenter.sh/initialized", "true")
	n.Spec.ProviderID = "kwok://" + pool
	return n
}

func (g generator) addTaints(s *scene) {
	for _, p := range s.pools {
		switch g.IntN(8) {
		case 0, 1:
			p.Taint(pick(g, "team=a:NoSchedule", "team=b:NoExecute"))
		case 2:
			p.Taint("spare:PreferNoSchedule")
		case 3:
			p.StartupTaint("agent:NoSchedule")
		}
	}
	if g.oneIn(3) {
		s.pod.Tolerate(pick(g, "team", "team=a", "team:NoExecute", ""))
	}
}
