package state

import (
	"maps"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Tallies spare a report a visit to each bound pod, which would be most of its cost.
type Tallies struct {
	// Replicas has the bound, unfinished pods by template.
	Replicas map[*record.Template][]*record.Pod
	// Rejected has the pods that their kubelet refused.
	Rejected map[*record.Pod]bool

	// own has the lists that no snapshot shares. It is nil while the maps themselves are shared.
	own map[*record.Template]bool
}

// Tolerators counts a node's unfinished, reported pods that have one list of tolerations.
type Tolerators struct {
	*taint.Tolerations
	Pods int
}

// shared returns a copy for a snapshot. Either may then be changed without the other.
func (t *Tallies) shared() Tallies {
	t.own = nil
	return *t
}

// count notes a pod that comes to a node (+1) or leaves it (-1).
func (t *Tallies) count(p *record.Pod, sign int) {
	if t.own == nil {
		t.Replicas = maps.Clone(t.Replicas)
		t.Rejected = maps.Clone(t.Rejected)
		t.own = map[*record.Template]bool{}
	}
	delete(t.Rejected, p)
	if p.Is(record.Rejected) && sign > 0 {
		t.Rejected[p] = true
	}
	if p.Is(record.Finished) {
		return
	}
	pods := t.Replicas[p.Template]
	if !t.own[p.Template] {
		pods = slices.Clone(pods)
		t.own[p.Template] = true
	}
	if sign > 0 {
		pods = append(pods, p)
	} else if i := slices.Index(pods, p); i >= 0 {
		pods = slices.Delete(pods, i, i+1)
	}
	t.Replicas[p.Template] = pods
	if len(pods) == 0 {
		delete(t.Replicas, p.Template)
		delete(t.own, p.Template)
	}
}

// count is the node's own part of the tallies.
func (n *Node) count(p *record.Pod, sign int, o *Options) {
	if p.Is(record.Finished) {
		return
	}
	n.Mounts += sign * len(p.Claims)
	n.Used.Add(p.Requests.Amounts, int64(sign))
	if p.Is(record.Terminating) {
		n.Terminating += sign
	}
	if !o.reports(p.Namespace()) {
		return
	}
	i := slices.IndexFunc(n.Tolerators, func(t Tolerators) bool { return t.Tolerations == p.Tolerations })
	if i < 0 {
		i = len(n.Tolerators)
		n.Tolerators = append(n.Tolerators, Tolerators{Tolerations: p.Tolerations})
	}
	n.Tolerators[i].Pods += sign
	if n.Tolerators[i].Pods == 0 {
		n.Tolerators = slices.Delete(n.Tolerators, i, i+1)
	}
}

// recounted returns a copy of a fork's node with its tallies made anew, and brings the fork's own in line.
func (s *Snapshot) recounted(n *Node, before []*record.Pod) *Node {
	n = new(*n)
	n.Used = nil
	n.Terminating = 0
	n.Mounts = 0
	n.Tolerators = nil
	for _, p := range n.Pods {
		n.count(p, +1, s.Options)
	}
	if !slices.Equal(before, n.Pods) {
		for _, p := range before {
			s.count(p, -1)
		}
		for _, p := range n.Pods {
			s.count(p, +1)
		}
	}
	return n
}
