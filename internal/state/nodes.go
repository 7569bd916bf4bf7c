package state

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

func (s *State) deleteNode(last *record.Node, seen Seen) {
	if s.nodes[last.Name] != nil {
		n := s.edit(last.Name)
		n.deletedWhileDown = n.deletedWhileDown || n.IsDown()
		s.setTaints(n, nil, update{Seen: seen})
		n.Record = nil
		s.release(n)
	}
}

// replaceNodes counts no changes in the first list.
func (s *State) replaceNodes(all []*record.Node, seen Seen) {
	listed := make(map[string]bool, len(all))
	for _, n := range all {
		listed[n.Name] = true
		s.updateNode(update{seen, n, true})
	}
	for name, n := range s.nodes {
		if !listed[name] && n.Record != nil {
			s.deleteNode(n.Record, seen)
		}
	}
	s.listedAt = order.Earlier(s.listedAt, seen.At)
}

// update is news of a node.
type update struct {
	Seen
	record *record.Node // nil if it has gone
	// listed says that it may sum up several writes. A watch event, late or not, is one.
	listed bool
}

func (s *State) setNode(r *record.Node, seen Seen) {
	known := s.nodes[r.Name]
	if known == nil || known.Record == nil || !lastWrite(known.Record).Equal(lastWrite(r)) {
		seen = seen.stamped(lastWrite(r))
	}
	s.updateNode(update{seen, r, false})
}

// lastWrite returns when a node's taints or its cordon were last written, or zero.
func lastWrite(r *record.Node) time.Time { return order.Later(r.TaintsWrite.At, r.CordonWrite.At) }

func (s *State) updateNode(u update) {
	r := u.record
	seen := u.Seen
	known := s.nodes[r.Name]
	isHeartbeat := known != nil && reflect.DeepEqual(known.Record, r) // as most node events are
	if isHeartbeat || r.Name == "" {
		return
	}
	n := s.edit(r.Name)
	if n.Record != nil && n.Record.UID != r.UID {
		s.setTaints(n, nil, update{Seen: seen}) // another node under the same name
		n.Record = nil
	}
	old := n.Record
	before := n.Taints
	wasUp := old != nil && !n.IsDown()
	s.setTaints(n, s.dated(n, r, seen, u.listed), u)
	n.Record = r
	n.deletedWhileDown = false
	if wasUp && n.IsDown() {
		s.noteLosses(n, seen)
	}

	rewritten := old != nil && !old.TaintsWrite.At.Equal(r.TaintsWrite.At)
	review := eviction.AfterGap(before, n.Taints, rewritten)
	for _, p := range n.Pods {
		timer := n.Timers[p]
		if seen.Late {
			timer = review(timer, p.Tolerations)
		}
		n.retime(p, timer, s.event(seen))
	}
}

func (s *State) event(seen Seen) eviction.Event {
	return eviction.Event{At: seen.At, Late: seen.Late, NotBefore: s.leaderSince}
}

// setTaints records the difference to the node's present taints.
func (s *State) setTaints(n *Node, taints []taint.Applied, u update) {
	isFirstList := s.listedAt.IsZero() && u.Late
	if !isFirstList {
		for _, t := range n.Taints {
			if find(taints, t.Actual) == nil {
				s.history.recordTaint(u.removal(n.Name, t.Taint))
				n.remember(t, u.At)
			}
		}
		for _, t := range taints {
			if find(n.Taints, t.Actual) == nil {
				s.history.recordTaint(u.arrival(&t, s.listedAt))
			}
		}
	}
	n.setTaints(taints, !u.listed)
}

// change dates what is noticed late by the write that it came with, or before.
func (u update) change(kind ChangeKind, node string, t taint.Taint, w record.Write) Change {
	c := Change{At: u.At, Happened: u.At, Late: u.Late, Kind: kind, Node: node, Taint: t}
	if u.Late && !w.At.IsZero() {
		c.Happened = order.Earlier(w.At, u.At)
		c.Late = u.listed
	}
	return c
}

func (u update) arrival(t *taint.Applied, listedAt time.Time) Change {
	c := u.change(Added, u.record.Name, t.Taint, u.record.WriteOf(t.Taint))
	// A taint can claim any time, but was not there when the exporter first looked.
	if u.Late && t.Source.Exact() && !t.Since.Before(listedAt.Truncate(time.Second)) {
		c.Happened = t.Since
		c.Late = false
	}
	c.Manager = t.SetBy
	return c
}

// removal knows the manager only while other taints remain: nobody owns a field that has gone.
// The end of a cordon is two writes, and the second is not by whoever ended it.
func (u update) removal(node string, t taint.Taint) Change {
	var w record.Write
	if u.record != nil && !t.IsCordon() {
		w = u.record.TaintsWrite
	}
	c := u.change(Removed, node, t, w)
	if !u.listed {
		c.Manager = w.Manager
	}
	return c
}

// setLeader starts all timers over, since they live in the leader's memory.
func (s *State) setLeader(since time.Time, seen Seen) {
	if since.IsZero() || since.Equal(s.leaderSince) {
		return
	}
	s.leaderSince = since
	for name, n := range s.nodes {
		if len(n.Timers) == 0 {
			continue
		}
		n = s.edit(name)
		for _, p := range slices.Collect(maps.Keys(n.Timers)) {
			if !seen.Late || n.Timers[p].Start.Before(since) {
				n.retime(p, nil, s.event(seen))
			}
		}
	}
}

// updateCatalogue adds the pools' startup taints to the options' catalogue, and describes the nodes' taints by the result.
func (s *State) updateCatalogue() {
	var keys []string
	for _, pool := range record.Pools(s.objects) {
		for _, t := range pool.StartupTaints {
			keys = append(keys, t.Key)
		}
	}
	catalogue := s.options.Catalogue.WithStartup(slice.SortedSet(keys))
	if reflect.DeepEqual(catalogue, s.catalogue) {
		return
	}
	s.catalogue = catalogue
	s.devices.inventory = nil
	for name, n := range s.nodes {
		if len(n.Taints) > 0 {
			s.edit(name).Taints = slice.Map(n.Taints, s.describeAgain)
		}
	}
}

// describeAgain renews what the catalogue says of a taint, and keeps its age.
func (s *State) describeAgain(t taint.Applied) taint.Applied {
	described := s.catalogue.Describe(t.Actual, s.options.RedactValues)
	t.Taint = described.Taint
	t.RemovedBy = described.RemovedBy
	return t
}
