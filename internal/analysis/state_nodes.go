package analysis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// SetNode adds or updates a node.
func (s *State) SetNode(n *Node, seen Seen) {
	defer s.lock(seen.At)()
	s.setNode(n, seen)
}

// DeleteNode removes a node. As in the controller, its pods' timers run on.
func (s *State) DeleteNode(n *Node, seen Seen) {
	defer s.lock(seen.At)()
	if h := s.hosts[n.name]; h != nil {
		s.deleteNode(h, seen)
	}
}

// ReplaceNodes takes a whole list. The first one counts no changes.
func (s *State) ReplaceNodes(all []*Node, seen Seen) {
	defer s.lock(seen.At)()
	listed := make(map[string]bool, len(all))
	for _, n := range all {
		listed[n.name] = true
		s.setNode(n, seen)
	}
	for name, h := range s.hosts {
		if !listed[name] {
			s.deleteNode(h, seen)
		}
	}
	s.nodesListed = true
}

func (s *State) deleteNode(h *host, seen Seen) {
	s.setTaints(h, nil, seen)
	h.node = nil
	s.release(h)
}

func (s *State) setNode(n *Node, seen Seen) {
	if n.name == "" {
		return // that host holds the unbound pods
	}
	h := s.host(n.name)
	if h.node != nil && h.node.uid != n.uid {
		s.setTaints(h, nil, seen) // another node under the same name
		h.node = nil
	}
	old, before := h.node, h.taints
	h.node = n
	s.setTaints(h, s.options.dated(n, before, seen), seen)

	unchanged := old != nil && slices.Equal(before, h.taints)
	if seen.Late {
		h.doubtTimers(old, before)
	} else if unchanged {
		return // most node events are heartbeats
	}
	for _, p := range h.pods {
		s.retime(p, h, seen)
	}
}

// dated describes the node's taints. Those that were there before keep their
// age, unless they now state another one themselves.
func (o *Options) dated(n *Node, before []NodeTaint, seen Seen) []NodeTaint {
	return mapped(n.taints, func(t corev1.Taint) NodeTaint {
		fresh := o.describe(t, n, seen)
		if known := find(before, fresh.actual); known != nil && (fresh.Source != FromTimeAdded || fresh.Since.Equal(known.Since)) {
			return *known
		}
		return fresh
	})
}

func find(taints []NodeTaint, actual corev1.Taint) *NodeTaint {
	for i := range taints {
		if taints[i].actual == actual {
			return &taints[i]
		}
	}
	return nil
}

// setTaints records the difference to the host's present taints.
func (s *State) setTaints(h *host, taints []NodeTaint, seen Seen) {
	if s.nodesListed || !seen.Late {
		for _, t := range h.taints {
			if find(taints, t.actual) == nil {
				s.history.recordTaint(Removed, h.name, t.Taint, seen.At)
				h.remember(t, seen.At)
			}
		}
		for _, t := range taints {
			if find(h.taints, t.actual) == nil {
				s.history.recordTaint(Added, h.name, t.Taint, seen.At)
			}
		}
	}
	h.taints = taints
}
