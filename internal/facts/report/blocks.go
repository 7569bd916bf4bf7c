package report

import (
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// This file decides which of the taints that a pending pod blames need someone, and since when.

// recentBlock is how long before a pod's wait a taint may have come and still explain why the other nodes are full.
const recentBlock = time.Hour

// urgency is since when taints have held a pod back in a way that is worth an alert.
type urgency struct {
	pod   *record.Pod
	kind  Kind
	key   string
	since time.Time
	isDue bool
}

// urgencies lets a pod's clock run on while the nodes and the taints that block it come and go.
type urgencies map[record.Key]*urgency

// addUrgencies sets the urgency of each pending pod that has one.
func (b *builder) addUrgencies() {
	before := state.Recall[urgencies](b.Snapshot)
	next := make(urgencies, len(before))
	for i := range b.Pending {
		p := &b.Pending[i]
		earlier := before[p.ID()]
		remembered := earlier != nil && earlier.pod.SameUID(p.Pod)
		current := urgencyOf(*p)
		switch {
		case current != nil:
			// Nodes that boot for a pod are on their way, however many take turns. Only an alert that fires outlasts them.
			lasts := remembered && earlier.isDue || b.hasLastingBlock(*p)
			if remembered && lasts {
				current.since = order.Earlier(current.since, earlier.since)
			}
			current.isDue = b.isDue(PodsBlocked, current.since)
			p.urgency = current
			if lasts || current.isDue {
				next[p.ID()] = current
			}
		case remembered && len(p.Unreadable) > 0:
			// What cannot be read neither ends a finding, nor makes one due.
			next[p.ID()] = earlier
			p.urgency = earlier
		}
	}
	state.Remember(b.Snapshot, next)
}

// urgencyOf returns nil if none of the pod's taints is urgent.
func urgencyOf(p PendingPod) (u *urgency) {
	for i := range p.Taints {
		t := &p.Taints[i]
		if !p.Urgent(t) {
			continue
		}
		if since := p.BlockedSince(t); u == nil || since.Before(u.since) {
			u = &urgency{pod: p.Pod, kind: p.findingKind(), key: t.Key, since: since}
		}
	}
	if u != nil && !p.UrgentSince.IsZero() {
		// The blame moves when a node gets another taint, and the pod is as blocked as before.
		u.since = order.Earlier(u.since, order.Later(p.Since(), p.UrgentSince))
	}
	return u
}

func (b *builder) hasLastingBlock(p PendingPod) bool {
	return slices.ContainsFunc(p.Taints, func(t blame.Blamed) bool { return p.Urgent(&t) && !b.isStarting(&t, p.Pod) })
}

// isStarting reports a taint that a booting node is expected to lose.
func (b *builder) isStarting(t *blame.Blamed, p *record.Pod) bool {
	n := b.Node(t.ExampleNode)
	switch t.Class {
	case taint.Startup:
		if t.Source == taint.Undated {
			return b.cameWithBoot(&t.Applied, n)
		}
		return !b.isDue(StartupStuck, t.Since)
	case taint.Condition:
		return b.cameWithBoot(&t.Applied, n) && !b.isDead(n)
	case taint.Custom:
		// On a node that was added for the pod, a key that the catalogue lacks is likely a startup taint.
		return b.cameWithBoot(&t.Applied, n) && n.Record.Created.After(p.Since())
	}
	return false
}

// hardBlock is a taint that keeps a pod Pending, and that nothing on an ordinary day would soon remove or get round.
type hardBlock struct {
	*blame.Blamed
	since   time.Time
	planned bool
}

func (b *builder) hardBlocks(p PendingPod) (blocks []hardBlock) {
	for i := range p.Taints {
		t := &p.Taints[i]
		since := p.BlockedSince(t)
		// Beside nodes that are only full, an old taint is no reason to leave an autoscaler less time.
		isUnrelated := p.Verdict == blame.PartlyBlocked && since.Sub(t.Since) > recentBlock
		if !p.Urgent(t) || isUnrelated || b.isStarting(t, p.Pod) {
			continue
		}
		block := hardBlock{Blamed: t, since: since}
		if n := b.Node(t.ExampleNode); n != nil {
			block.planned = since.Before(n.PlannedUntil(t.Key))
		}
		blocks = append(blocks, block)
	}
	return blocks
}
