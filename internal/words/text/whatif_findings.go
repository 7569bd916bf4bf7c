package text

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// find records a finding about a pod, if that is reported.
func (r *rehearsal) find(kind report.Kind, p *record.Pod, key string) {
	if r.Reports(p.Namespace()) {
		r.findings = append(r.findings, report.Finding{Kind: kind, Subject: subject(p, key)})
	}
}

func subject(p *record.Pod, key string) report.Subject {
	return report.Subject{Workload: p.Workload, Pod: p.Name, Node: p.Node(), Key: key}
}

// key returns that of the taint which evicts the pod, or "".
func (f *fate) key() string {
	if f.timer == nil {
		return ""
	}
	return f.timer.Key
}

// WhatIfKinds lists the findings that a what-if can have.
func WhatIfKinds() []report.Kind {
	return []report.Kind{
		report.DrainHangs, report.DrainRefused, report.DrainUnknown, report.CannotReschedule, report.PodsPreempted,
		report.LosingAllReplicas, report.PodsEvicted, report.PodsBlocked, report.PodsStranded, report.TaintsEveryDevice,
	}
}

// countFindings counts a pod once in the total, however many findings it has.
func (r *rehearsal) countFindings(w *api.WhatIf) {
	w.FindingKinds = map[report.Kind]int{}
	subjects := map[report.Subject]bool{}
	for _, f := range r.findings {
		if !f.Planned && !slices.ContainsFunc(r.Accept, func(a state.Acceptance) bool { return report.Accepts(a, f.Kind, f.Subject) }) {
			w.FindingKinds[f.Kind]++
			f.Key = ""
			subjects[f.Subject] = true
		}
	}
	w.Findings, w.FindingList = len(subjects), r.FindingList(report.Rank(r.findings, r.Accept))
}

// closingKey returns that of the first added taint which keeps the pod out, or "".
func (r *rehearsal) closingKey(p *record.Pod) string {
	if closing := p.Tolerations.Untolerated(r.added); len(closing) > 0 {
		return closing[0].Key
	}
	return r.barred[p]
}

func (f *fate) stranded() bool {
	return f.reason == api.StayReason(report.ToleratesForever) || f.reason == api.StayReason(report.NoEvictionTaint)
}

// findHarm is about what the change itself does to pods. A drain is meant to evict, and a loss
// cannot help it, so there an eviction counts only if the pod does not come back.
func (r *rehearsal) findHarm(action api.Action) {
	for _, f := range r.fates {
		if !f.changed || f.PerNode() {
			continue
		}
		key := cmp.Or(f.key(), r.closingKey(f.Pod))
		if f.evicted && action != api.DrainNodes && action != api.LoseNodes {
			r.find(report.PodsEvicted, f.Pod, key)
		}
		switch {
		case f.stranded(), f.then == api.NotReplaced:
			r.find(report.PodsStranded, f.Pod, key)
		case f.then == api.Nowhere, f.then == api.EvictedAgain, f.then == api.VolumeHeld, f.then == api.Unmanaged && action == api.LoseNodes:
			r.find(report.CannotReschedule, f.Pod, key)
		}
	}
	for _, f := range r.fates {
		r.findVictims(f, f.changed)
	}
	for _, f := range r.freed {
		r.findVictims(f, true)
	}
	for _, f := range r.blocked {
		r.find(report.PodsBlocked, f.Pod, r.closingKey(f.Pod))
	}
}

// findVictims follows a chain of preemptions, each of a lower priority than the last.
func (r *rehearsal) findVictims(f *fate, caused bool) {
	for _, victim := range f.victims {
		if next := r.fateOf[victim]; next != nil {
			if next.changed = caused; caused {
				r.find(report.PodsPreempted, victim, "")
			}
			r.findVictims(next, caused)
		}
	}
}
