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
	Replicas record.PodsByTemplate
	// Rejected has the pods that their kubelet refused.
	Rejected map[*record.Pod]bool

	// owned is nil while a snapshot shares the maps themselves.
	owned *ownedLists
}

// ownedLists are those in Replicas that no snapshot shares.
type ownedLists struct {
	namespaces map[string]bool
	templates  map[*record.Template]bool
}

// Tolerators counts a node's unfinished, reported pods that have one list of tolerations.
type Tolerators struct {
	*taint.Tolerations
	Pods int
}

// shared returns a copy for a snapshot. Either may then be changed without the other.
func (t *Tallies) shared() Tallies {
	t.owned = nil
	return *t
}

// count notes a pod that comes to a node (+1) or leaves it (-1).
func (t *Tallies) count(p *record.Pod, sign int) {
	if t.owned == nil {
		t.Replicas = maps.Clone(t.Replicas)
		t.Rejected = maps.Clone(t.Rejected)
		t.owned = &ownedLists{namespaces: map[string]bool{}, templates: map[*record.Template]bool{}}
	}
	delete(t.Rejected, p)
	if p.Is(record.Rejected) && sign > 0 {
		t.Rejected[p] = true
	}
	if p.Is(record.Finished) {
		return
	}
	if namespace := p.Namespace(); !t.owned.namespaces[namespace] {
		t.Replicas[namespace] = slices.Clone(t.Replicas[namespace])
		t.owned.namespaces[namespace] = true
	}
	pods := t.Replicas.Of(p.Template)
	if !t.owned.templates[p.Template] {
		pods = slices.Clone(pods)
		t.owned.templates[p.Template] = true
	}
	if sign > 0 {
		pods = append(pods, p)
	} else if i := slices.Index(pods, p); i >= 0 {
		pods = slices.Delete(pods, i, i+1)
	}
	t.Replicas.Set(p.Template, pods)
	// Until the next snapshot, which may never come, these must not keep what has gone.
	if len(pods) == 0 {
		delete(t.owned.templates, p.Template)
	}
	if t.Replicas[p.Namespace()] == nil {
		delete(t.owned.namespaces, p.Namespace())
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
	if p.Is(record.Unready) {
		n.Unready += sign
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
	n.Unready = 0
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
