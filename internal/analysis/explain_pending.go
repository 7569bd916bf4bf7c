package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Obstacle is the first thing that rules a node out for a pod.
type Obstacle string

// The obstacles, from the nearest miss to the farthest.
const (
	NoObstacle  Obstacle = "none"
	Full        Obstacle = "full"
	Tainted     Obstacle = "tainted"
	TooSmall    Obstacle = "too_small"
	NotSelected Obstacle = "not_selected"
)

var obstacleOrder = []Obstacle{NoObstacle, Full, Tainted, TooSmall, NotSelected}

// NodeGroup is the nodes that are ruled out for a pod in the same way.
type NodeGroup struct {
	Obstacle Obstacle `json:"obstacle"`
	// Taints are the untolerated ones, for tainted nodes.
	Taints []Taint `json:"taints"`
	// Lacks are the resources that the nodes have too little of, or too little left.
	Lacks        []string `json:"lacks"`
	Blamed       bool     `json:"blamed"`
	Nodes        int      `json:"nodes"`
	ExampleNodes []string `json:"exampleNodes"`

	first *site
}

// Requirement is one entry of a pod's node selector, or its required node affinity.
type Requirement struct {
	Text string `json:"text"`
	// Nodes is how many meet this requirement, whatever the others.
	Nodes int `json:"nodes"`
}

func (s *State) explainPending(e *PodExplanation, p *Pod) {
	f := newFleet(s.sortedHosts())
	verdict, culprits := f.assess(p.shape)
	e.Verdict, e.Unchecked = verdict, p.unchecked.names()
	e.NodeGroups = f.groupNodes(p.shape, culprits)
	for _, a := range p.requests.amounts {
		if a.name != corev1.ResourcePods {
			e.Requests[string(a.name)] = a.String()
		}
	}

	oldest := f.oldestUntolerated(p.tolerations, culprits)
	for _, blame := range f.blame(p.tolerations, culprits) {
		t := oldest[blame.Taint]
		aged := t.aged()
		aged.Taint = blame.Taint
		e.Taints = append(e.Taints, PodTaint{AgedTaint: aged, Nodes: blame.Nodes})
		e.NearMisses = append(e.NearMisses, s.options.nearMisses(p.tolerations, t)...)
	}
	if len(culprits) > 0 {
		best := e.NodeGroups[0]
		e.Fixes = admissions(best, untolerated(p.tolerations, best.first.taints))
		if len(best.Lacks) > 0 {
			e.Notes = append(e.Notes, "These nodes are also full, so the pod needs room on one as well.")
		}
	}
	e.Requirements = s.options.requirements(f, p.placement)
	e.Summary = pendingSummary(e, len(f.sites))
}

func pendingSummary(e *PodExplanation, nodes int) string {
	switch {
	case e.Verdict == Blocked:
		return "Every node that suits it has a taint that it does not tolerate."
	case e.Verdict == PartlyBlocked:
		return "The nodes open to it are full, and those with room have a taint that it does not tolerate."
	case nodes == 0:
		return "There are no nodes."
	case e.Verdict == NoMatchingNode:
		return "No node matches its node selector and affinity. Taints are not the cause."
	case e.Verdict == NoRoom && e.NodeGroups[0].Obstacle == Full:
		return "The nodes open to it are full. No taint is to blame."
	case e.Verdict == NoRoom:
		return "Every node that it selects is too small for it. Taints are not the cause."
	case len(e.Unchecked) > 0:
		return "A node that is open to it has room. The cause may be one of its constraints that are not checked here."
	}
	return "A node that is open to it has room. The scheduler may have yet to act, or the cause is nothing that is checked here."
}

// untolerated returns the taints that keep out a new pod with these tolerations.
func untolerated(ts *tolerations, taints []NodeTaint) (found []*NodeTaint) {
	for i := range taints {
		if t := &taints[i]; t.Blocks() && ts.first(&t.actual) == nil {
			found = append(found, t)
		}
	}
	return found
}

// shownAs returns a taint as lists of many nodes show it.
func (f *fleet) shownAs(t *NodeTaint) Taint { return f.shown[f.taints[f.byTaint[t.actual]].shown] }

func (f *fleet) oldestUntolerated(ts *tolerations, nodes []*site) map[Taint]*NodeTaint {
	oldest := map[Taint]*NodeTaint{}
	for _, n := range nodes {
		for _, t := range untolerated(ts, n.taints) {
			if shown := f.shownAs(t); oldest[shown] == nil || t.Since.Before(oldest[shown].Since) {
				oldest[shown] = t
			}
		}
	}
	return oldest
}

// groupNodes puts each node in one group. The blamed group that is easiest to open comes first.
func (f *fleet) groupNodes(s shape, culprits []*site) []NodeGroup {
	selected, blamed := setOf(f.matching(s.placement)), setOf(culprits)
	needs := f.needs(s.requests)
	lacks := func(available []int64) []string {
		names := []string{}
		for i := range needs {
			if !covers(available, needs[i:i+1]) {
				names = append(names, string(s.requests.amounts[i].name))
			}
		}
		return names
	}

	var groups []NodeGroup
	index := map[string]int{}
	for _, n := range f.sites {
		g := NodeGroup{Obstacle: NoObstacle, Taints: []Taint{}, Lacks: []string{}, Blamed: blamed[n], first: n}
		switch {
		case !selected[n]:
			g.Obstacle = NotSelected
		case !covers(n.allocatable, needs):
			g.Obstacle, g.Lacks = TooSmall, lacks(n.allocatable)
		case f.tier(s.tolerations, n) != open:
			g.Obstacle, g.Lacks = Tainted, lacks(n.free)
			g.Taints = mapped(untolerated(s.tolerations, n.taints), f.shownAs)
			slices.SortFunc(g.Taints, Taint.Compare)
		case !covers(n.free, needs):
			g.Obstacle, g.Lacks = Full, lacks(n.free)
		}
		id := fmt.Sprintf("%s %q %q %t", g.Obstacle, g.Taints, g.Lacks, g.Blamed)
		i, known := index[id]
		if !known {
			i, groups = len(groups), append(groups, g)
			index[id] = i
		}
		if groups[i].Nodes++; groups[i].Nodes <= examples {
			groups[i].ExampleNodes = append(groups[i].ExampleNodes, n.name)
		}
	}
	slices.SortStableFunc(groups, func(a, b NodeGroup) int {
		return cmp.Or(
			compareBools(b.Blamed, a.Blamed),
			slices.Index(obstacleOrder, a.Obstacle)-slices.Index(obstacleOrder, b.Obstacle),
			len(a.Taints)-len(b.Taints), b.Nodes-a.Nodes,
		)
	})
	return groups
}

func setOf[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, item := range list {
		set[item] = true
	}
	return set
}

func (o *Options) requirements(f *fleet, p *placement) []Requirement {
	spec, all := p.spec(), []Requirement{}
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		value := spec.NodeSelector[key]
		alone := internPlacement(map[string]string{key: value}, nil)
		all = append(all, Requirement{key + "=" + o.showValue(value), len(f.matching(alone))})
	}
	if required := requiredAffinity(spec.Affinity); required != nil {
		terms := mapped(required.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) string {
			parts := mapped(slices.Concat(term.MatchExpressions, term.MatchFields), func(r corev1.NodeSelectorRequirement) string {
				if len(r.Values) == 0 {
					return fmt.Sprintf("%s %s", r.Key, r.Operator)
				}
				return fmt.Sprintf("%s %s (%s)", r.Key, r.Operator, o.showValue(strings.Join(r.Values, ", ")))
			})
			return cmp.Or(strings.Join(parts, " and "), "an empty term")
		})
		all = append(all, Requirement{strings.Join(terms, "; or "), len(f.matching(internPlacement(nil, spec.Affinity)))})
	}
	return all
}

// showValue is a value as a sentence may hold it.
func (o *Options) showValue(value string) string {
	if o.RedactValues {
		return "<redacted>"
	}
	return value
}

// String returns the amount as a manifest would give it.
func (a amount) String() string {
	if a.name == corev1.ResourceCPU {
		return resource.NewMilliQuantity(a.value, resource.DecimalSI).String()
	}
	binary, decimal := resource.NewQuantity(a.value, resource.BinarySI).String(), resource.NewQuantity(a.value, resource.DecimalSI).String()
	if len(decimal) < len(binary) {
		return decimal
	}
	return binary
}

func (c constraints) names() []string {
	names := []string{}
	for _, known := range []struct {
		constraints
		name string
	}{
		{volumeClaims, "volume_claims"}, {deviceClaims, "device_claims"}, {podAffinity, "pod_affinity"},
		{topologySpread, "topology_spread"}, {hostPorts, "host_ports"}, {otherScheduler, "other_scheduler"},
	} {
		if c&known.constraints != 0 {
			names = append(names, known.name)
		}
	}
	return names
}
