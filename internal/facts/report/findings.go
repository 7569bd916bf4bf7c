package report

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

var stuckKinds = map[taint.Class]Kind{taint.Startup: StartupStuck, taint.Disruption: DisruptionStuck, taint.Cordon: CordonedLong}

// addFindings is the one place that says what needs attention.
func (b *builder) addFindings() {
	fs := newFindings(Kinds, b.Accept, min(len(b.Countdowns)+len(b.Risks)+len(b.Blockages)+len(b.Stuck), len(b.census)))
	b.findOutages(fs)
	b.findEvictions(fs)
	b.findPending(fs)
	if b.ClosedRatio > b.Thresholds.ClosedRatio {
		fs.add(Finding{Kind: ClusterMostlyClosed, Subject: Subject{Key: b.Closed[0].Key}}, true)
	}
	for _, s := range b.Strandings {
		for _, p := range s.Pods {
			fs.add(Finding{Kind: PodsStranded, Subject: podSubject(p.Pod, s.Key), Planned: s.Planned, At: s.Since}, b.clock.passed(s.Since.Add(b.Thresholds.Stranded)))
		}
	}
	for _, t := range b.Stuck {
		fs.add(Finding{Kind: stuckKinds[t.Class], Subject: Subject{Node: t.Node.Name, Key: t.Key}, At: t.Since}, true)
	}
	for _, r := range b.Report.Devices.Rules {
		if r.SelectsEveryDevice() {
			fs.add(Finding{Kind: TaintsEveryDevice, Subject: Subject{Key: r.Taint.Key}, At: r.Taint.Since}, r.Taint.Blocks())
		}
	}
	for _, r := range b.Risks {
		fs.add(Finding{Kind: r.Risk, Subject: Subject{Workload: r.Example.Workload, Pod: r.Example.Name}}, true)
	}
	b.Findings = fs.ranked()
	for i, a := range b.Accept {
		if !fs.used[i] && !slices.ContainsFunc(RehearsedKinds, func(k KindInfo) bool { return k.Kind == Kind(a.Kind) }) {
			b.UnusedAcceptances = append(b.UnusedAcceptances, a)
		}
	}
}

func (b *builder) findEvictions(fs *findings) {
	limits := b.Thresholds
	for _, w := range slices.SortedStableFunc(slices.Values(b.LastReplicas), func(x, y LastReplica) int { return x.Deadline.Compare(y.Deadline) }) {
		last := w.Replicas[len(w.Replicas)-1]
		fs.add(Finding{Kind: LosingAllReplicas, Subject: podSubject(last.Pod, last.Key), Planned: w.Planned, At: w.Deadline}, b.clock.passed(w.Deadline.Add(-limits.LosingAll)))
	}
	for _, c := range b.Countdowns {
		f := Finding{Kind: CountingDown, Subject: podSubject(c.Pod, c.Key), Planned: c.Planned, At: c.Deadline()}
		if b.clock.passed(c.Due().Add(limits.Overdue)) {
			f.Kind = EvictionOverdue
		}
		fs.add(f, b.clock.passed(c.Deadline().Add(-limits.Imminent)))
	}
	for _, e := range b.Evicted {
		fs.add(Finding{Kind: PodsEvicted, Subject: Subject{e.Workload, e.Pod, e.Node, e.Taint.Key}, Planned: e.Planned, At: e.At}, true)
	}
}

func (b *builder) findPending(fs *findings) {
	for _, p := range b.Pending {
		if len(p.Taints) == 0 {
			break
		}
		f, due := Finding{Kind: PodsBlocked, Subject: podSubject(p.Pod, p.Taints[0].Key)}, false
		if p.Verdict == schedule.PartlyBlocked {
			f.Kind = PodsPartlyBlocked
		}
		for i := range p.Taints {
			since := p.BlockedSince(&p.Taints[i])
			f.At, due = order.Earlier(f.At, since), due || p.Urgent(&p.Taints[i]) && b.clock.passed(since.Add(b.Thresholds.Blocked))
		}
		fs.add(f, due)
	}
	for _, p := range b.Rejected {
		// A failed pod is kept for long, and is only news while its taint is there.
		if refusing := Refusing(p, b.Node(p.Node())); len(refusing) > 0 {
			fs.add(Finding{Kind: PodsRejected, Subject: podSubject(p, refusing[0].Key), At: p.Since()}, true)
		}
	}
}

// Refusing returns the taints over which the kubelet of a rejected pod's node would refuse it still.
func Refusing(p *record.Pod, n *state.Node) []*taint.Applied {
	return slices.DeleteFunc(p.Tolerations.Untolerated(n.Taints), func(t *taint.Applied) bool { return !t.Evicts() })
}
