// Package report works out all that is known of a snapshot, and its findings.
package report

import (
	"sync"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Report is shared between callers, so nothing in it may be changed. Each list
// has a stable order, and heeds the namespace filters.
type Report struct {
	Snapshot *state.Snapshot
	// Pods counts the unfinished ones.
	Pods int

	Nodes      []NodeReport
	Taints     []TaintReport
	Tolerating Tolerating
	Capacity   []Capacity
	// Closed are the general-purpose nodes that have long been unusable, and ClosedRatio is their share.
	Closed      []NodeTaint
	ClosedRatio float64
	Stuck       []NodeTaint // the most overdue class first, then the oldest
	Exclusions  []Exclusion
	Risks       []RiskyToleration

	Violations []*Violation

	// Drains are the healthy nodes that are cordoned or marked for removal, by name. On the StuckDrains, for however
	// short a time, only held pods are left. DrainBlockers has a pod of each workload that no drain could evict.
	Drains, StuckDrains []*Drain
	DrainBlockers       []*Holder

	Devices Devices

	Pending   []PendingPod // the blocked first, then the longest waiting
	Blockages []Blockage
	Rejected  []*record.Pod

	Countdowns   []Countdown // soonest first
	Deadlines    []NodeDeadline
	LastReplicas []LastReplica
	Strandings   []Stranding
	// Evicted are the recent evictions, newest first.
	Evicted []*state.Change

	// These are by name, and hold what is not yet past its threshold too.
	DownZones   []DownZone
	Outages     []Outage
	LostQuorums []LostQuorum
	LosingAll   []LosingAll
	Undecided   []Undecided

	Unchecked []Unchecked

	Findings []Finding // the most urgent first
	// UnusedAcceptances match no finding.
	UnusedAcceptances []state.Acceptance
	// Conditions and Doubts are the findings as the alerts see them.
	Conditions []Condition
	Doubts     []Doubt

	clock clock
}

// clock tells the time, and remembers between which thresholds it has told the same.
type clock struct{ now, from, until time.Time }

// passed reports whether a moment has come.
func (c *clock) passed(t time.Time) bool {
	if c.now.Before(t) {
		c.until = order.Earlier(c.until, t)
		return false
	}
	c.from = order.Later(c.from, t)
	return true
}

// HoldsAt reports whether no threshold lies between the report's own time and another.
func (r *Report) HoldsAt(t time.Time) bool {
	return !t.Before(r.clock.from) && (r.clock.until.IsZero() || t.Before(r.clock.until))
}

type memo struct {
	mu     sync.Mutex
	report *Report
}

// Of returns the report on a snapshot at a time, or nil for nil. Callers share one for as long as it holds.
func Of(s *state.Snapshot, now time.Time) *Report {
	if s == nil {
		return nil
	}
	m := state.Memo[memo](s)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.report == nil || !m.report.HoldsAt(now) {
		m.report = build(s, now)
	}
	return m.report
}

// builder is a report in the making.
type builder struct {
	*Report
	*state.Snapshot
	analyzer *blame.Analyzer
	// These have the unfinished pods that are reported.
	bound, unbound record.PodsByTemplate
}

func build(s *state.Snapshot, now time.Time) *Report {
	r := &Report{Snapshot: s, clock: clock{now: now}}
	b := &builder{Report: r, Snapshot: s, analyzer: blame.New(s.Scheduler())}
	b.groupPods()
	b.addNodes()
	b.addTolerance()
	b.addExclusions()
	b.addRisks()
	b.addViolations()
	b.addDrains()
	b.addUncheckedDrains()
	b.addDrainBlockers()
	b.addRejected()
	b.addCountdowns()
	b.addEvicted()
	b.addDownZones()
	b.addPending()
	b.addDevices()
	b.addWorkloads()
	b.addStrandings()
	b.addFindings()
	b.addConditions()
	return r
}

func (b *builder) groupPods() {
	isUnfinished := func(p *record.Pod) bool { return !p.Is(record.Finished) }
	b.bound = b.ReportedReplicas()
	b.unbound = record.GroupByTemplate(slice.Filter(state.Reported(b.Snapshot, b.Unbound), isUnfinished))
	for r := range b.allReplicas {
		b.Report.Pods += len(r.Pods)
	}
}

// namespaces yields each namespace's bound pods, and then each one's unbound pods.
func (b *builder) namespaces(yield func(string, []record.Replicas) bool) {
	for _, pods := range []record.PodsByTemplate{b.bound, b.unbound} {
		for namespace, replicas := range pods {
			if !yield(namespace, replicas) {
				return
			}
		}
	}
}

func (b *builder) allReplicas(yield func(record.Replicas) bool) {
	for _, replicas := range b.namespaces {
		for _, r := range replicas {
			if !yield(r) {
				return
			}
		}
	}
}
