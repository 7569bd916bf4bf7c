package report

import (
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Unchecked is a finding that the report would have or not, depending on a kind that cannot be read.
// It is reported as Undetermined, so that neither a reader nor a gate takes its absence for an all-clear.
type Unchecked struct {
	Kind Kind
	Subject
	Resource string
}

// addUncheckedOutage is for a workload that is down if it has run before, which only its owner could show.
// One that a taint blocks has a finding in any case.
func (b *builder) addUncheckedOutage(w *workload) {
	kind := record.OwnerKindOf(w.example())
	if kind == "" || w.ownerKnown || w.hasRun() {
		return
	}
	for _, p := range w.pending {
		hasFinding := len(p.Taints) > 0 || len(p.Unreadable) > 0
		if !hasFinding && !p.Since().IsZero() && b.clock.passed(p.Since().Add(autoscalerTime)) {
			b.addUnchecked(WorkloadDown, Subject{Workload: w.Workload, Pod: p.Name}, string(kind))
			return
		}
	}
}

// addUncheckedQuorum is for a set that has lost its majority, which matters if a budget asks for one.
func (b *builder) addUncheckedQuorum(w *workload) {
	if !BudgetsOf(b.Snapshot).Known {
		b.addUnchecked(QuorumLost, Subject{Workload: w.Workload, Pod: w.example().Name}, string(record.Budgets))
	}
}

// addUncheckedDrains finds the nodes that have long been cordoned, and whose remaining pods a budget may hold.
func (b *builder) addUncheckedDrains() {
	for _, d := range b.Drains {
		if d.BudgetsUnknown && d.Free > 0 && b.isDue(DrainStuck, d.Since) && !b.raisesDisruptionStuck(d.Node) {
			b.addUnchecked(DrainStuck, Subject{Node: d.Node.Name, Key: d.Taint.Key}, string(record.Budgets))
		}
	}
}

func (b *builder) addUnchecked(kind Kind, subject Subject, resource string) {
	b.Unchecked = append(b.Unchecked, Unchecked{Kind: kind, Subject: subject, Resource: resource})
}

func (b *builder) findUnchecked(fs *findings) {
	for i := range b.Unchecked {
		u := &b.Unchecked[i]
		fs.add(Finding{Kind: Undetermined, Subject: u.Subject, Unchecked: u}, false)
	}
}
