package analysis

import (
	"cmp"
	"slices"
	"strings"
)

// NodeExplanation is a node's taints, and the fate of each pod on it.
type NodeExplanation struct {
	Answer
	Name string `json:"name"`
	// Planned: someone has lately cordoned the node, or is taking it away.
	Planned bool               `json:"planned"`
	Taints  []NodeTaintSummary `json:"taints"`
	Pods    []NodePod          `json:"pods"`
}

// NodeTaintSummary is a taint, and how the unfinished pods on its node stand to it.
type NodeTaintSummary struct {
	AgedTaint
	ToleratingPods    int `json:"toleratingPods"`
	NotToleratingPods int `json:"notToleratingPods"`
}

// NodePod is a pod on a node.
type NodePod struct {
	Fate
	// Untolerated are the node's blocking taints that it does not tolerate.
	Untolerated []Taint `json:"untolerated"`
}

var fateOrder = []Verdict{CountingDown, Stranded, Terminating, Stays, Finished}

// ExplainNode explains one node.
func (v View) ExplainNode(name string, limit int) (*NodeExplanation, error) {
	answer, err := v.answer(limit)
	if err != nil {
		return nil, err
	}
	s := v.State
	defer s.lock(v.Now)()
	h, err := s.findNode(name)
	if err != nil {
		return nil, err
	}
	e := &NodeExplanation{Answer: answer, Name: name, Planned: h.planned(v.Now)}
	e.Taints = mapped(h.report().Taints, func(t NodeTaintReport) NodeTaintSummary {
		return NodeTaintSummary{t.aged(), t.Tolerating, t.NotTolerating}
	})
	for _, p := range h.pods {
		if s.reports(p) {
			e.Pods = append(e.Pods, NodePod{h.fate(p, v.Now), mapped(untolerated(p.tolerations, h.taints), func(t *NodeTaint) Taint { return t.Taint })})
		}
	}
	slices.SortFunc(e.Pods, func(a, b NodePod) int {
		c := slices.Index(fateOrder, a.Verdict) - slices.Index(fateOrder, b.Verdict)
		if c == 0 && a.Eviction != nil {
			c = a.Eviction.Deadline.Compare(b.Eviction.Deadline)
		}
		return cmp.Or(c, a.compare(b.PodRef))
	})
	e.Pods = cut(&e.Answer, "pods", e.Pods)
	return e, nil
}

// NodeList is the nodes that a search found: the tainted first, then by name.
type NodeList struct {
	Answer
	Nodes []NodeEntry `json:"nodes"`
}

// NodeEntry is a node in a list.
type NodeEntry struct {
	Name string `json:"name"`
	// Class is the first class of its blocking taints, or "open".
	Class  Class       `json:"class"`
	Taints []AgedTaint `json:"taints"`
	// Pods counts the unfinished ones.
	Pods             int `json:"pods"`
	CountingDownPods int `json:"countingDownPods"`
}

// Nodes finds the nodes that have every word of search, in any case, in their
// name, their class, or a taint or its class.
func (v View) Nodes(search string, limit int) (*NodeList, error) {
	answer, err := v.answer(limit)
	if err != nil {
		return nil, err
	}
	const mostWords = 10
	words := strings.Fields(strings.ToLower(search))
	if len(words) > mostWords {
		return nil, badInput("a search takes at most %d words", mostWords)
	}
	s := v.State
	defer s.lock(v.Now)()
	found := slices.DeleteFunc(s.sortedHosts(), func(h *host) bool { return h.node == nil || !h.mentions(words) })
	slices.SortStableFunc(found, func(a, b *host) int { return compareBools(len(a.taints) == 0, len(b.taints) == 0) })
	nodes := mapped(cut(&answer, "nodes", found), func(h *host) NodeEntry {
		entry := NodeEntry{Name: h.name, Class: h.closedBy(), Taints: mapped(h.taints, func(t NodeTaint) AgedTaint { return t.aged() })}
		for _, p := range h.pods {
			if !p.is(finished) && s.reports(p) {
				entry.Pods++
				if p.timer != nil {
					entry.CountingDownPods++
				}
			}
		}
		return entry
	})
	return &NodeList{answer, nodes}, nil
}

func (h *host) mentions(words []string) bool {
	if len(words) == 0 {
		return true
	}
	parts := []string{h.name, string(h.closedBy())}
	for _, t := range h.taints {
		parts = append(parts, t.String(), string(t.Class))
	}
	text := strings.ToLower(strings.Join(parts, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
