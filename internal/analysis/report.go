package analysis

import (
	"cmp"
	"time"
)

// Report is all that is known of a cluster at one moment. It shares nothing
// that will change, and each list has a stable order.
type Report struct {
	At time.Time

	Nodes       []NodeReport
	Taints      []TaintReport
	Tolerating  []NamespaceTolerance
	Capacity    []Capacity
	ClosedRatio float64
	Exclusions  []Exclusion

	Pending   []PendingPod // the blocked first, then the longest waiting
	Blockages []Blockage

	Countdowns   []Countdown // soonest first
	Deadlines    []NodeDeadline
	LastReplicas []LastReplica
	Strandings   []Stranding

	Changes   []Counter[ChangeCause]
	Evictions []Counter[EvictionCause]
}

// PodID names a pod and its workload.
type PodID struct {
	Workload Workload
	Name     string
}

func (p *Pod) id() PodID { return PodID{p.workload.Value(), p.name} }

// Compare orders pods by namespace and name.
func (a PodID) Compare(b PodID) int {
	if c := cmp.Compare(a.Workload.Namespace, b.Workload.Namespace); c != 0 {
		return c
	}
	return cmp.Compare(a.Name, b.Name)
}

// Report analyses the cluster. It returns nil if the view has no state.
func (v View) Report() *Report {
	if v.State == nil {
		return nil
	}
	defer v.State.lock(v.Now)()
	return v.report()
}

// report needs the state locked.
func (v View) report() *Report {
	s, now := v.State, v.Now
	hosts := s.sortedHosts()
	f := newFleet(hosts)
	r := &Report{
		At:          now,
		Nodes:       mapped(f.sites, (*site).report),
		Capacity:    capacity(f),
		ClosedRatio: closedRatio(f, now),
		Pending:     s.pendingPods(f),
		Strandings:  s.strandings(f, now),
		Changes:     s.history.changes.sorted(ChangeCause.compare),
		Evictions:   s.history.evictions.sorted(EvictionCause.compare),
	}
	if !v.NoDaemonSets {
		r.Exclusions = s.exclusions(f)
	}
	r.Taints, r.Tolerating = s.tolerance(f)
	r.Blockages = blockages(r.Pending)
	r.Countdowns, r.Deadlines, r.LastReplicas = s.countdowns(hosts, now)
	return r
}
