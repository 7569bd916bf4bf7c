package report

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

var stuckKinds = map[taint.Class]Kind{taint.Startup: StartupStuck, taint.Disruption: DisruptionStuck, taint.Cordon: CordonedLong}

// addFindings is the one place that says what needs attention.
func (b *builder) addFindings() {
	fs := newFindings(Kinds, b.Accept)
	b.findOutages(fs)
	b.findEvictions(fs)
	b.findPending(fs)
	b.findOnNodes(fs)
	b.findSettings(fs)
	b.findUnchecked(fs)
	b.Findings = fs.ranked()
	for i, a := range b.Accept {
		onlyRehearsed := slices.ContainsFunc(RehearsedKinds, func(k KindInfo) bool { return k.Kind == Kind(a.Kind) })
		if !fs.used[i] && !onlyRehearsed {
			b.UnusedAcceptances = append(b.UnusedAcceptances, a)
		}
	}
}

// find adds a finding that its own time makes due.
func (b *builder) find(fs *findings, f Finding) Finding { return fs.add(f, b.isDue(f.Kind, f.At)) }

func (b *builder) findOutages(fs *findings) {
	for i, z := range b.DownZones {
		first := z.Dead[0]
		key := first.DownTaint().Key
		f := b.find(fs, Finding{
			Kind:    ZoneDown,
			Subject: Subject{Zone: z.Name, Node: first.Name, Key: key},
			At:      z.Since,
			Cause:   Cause{LostTo: key, Affected: len(z.Dead), Of: z.Nodes},
		})
		b.DownZones[i].Accepted = f.Accepted
	}
	for _, o := range b.Outages {
		b.find(fs, o.finding(WorkloadDown))
	}
	for _, q := range b.LostQuorums {
		b.find(fs, q.finding(QuorumLost))
	}
	soonest := func(x, y LosingAll) int { return x.Deadline.Compare(y.Deadline) }
	for _, l := range slices.SortedStableFunc(slices.Values(b.LosingAll), soonest) {
		if o := b.OutageOf(l.Workload); o != nil && b.isDue(WorkloadDown, o.Since) {
			continue // the outage has taken over
		}
		b.find(fs, Finding{
			Kind:    LosingAllReplicas,
			Subject: Subject{Workload: l.Workload, Pod: l.Pod.Name, Node: l.Node, Key: l.Key},
			Planned: l.Planned,
			At:      l.Deadline,
			Cause:   Cause{LostTo: l.Key, Affected: l.Replicas, Of: l.Replicas, PodLabels: l.Pod.Labels},
		})
	}
}

func (o *Outage) finding(kind Kind) Finding {
	subject := Subject{Workload: o.Workload, Pod: o.Pod.Name, Node: o.Node, Key: cmp.Or(o.BlockedBy, o.LostTo)}
	return Finding{Kind: kind, Subject: subject, At: o.Since, Cause: o.Cause}
}

func (b *builder) findEvictions(fs *findings) {
	for i := range b.Countdowns {
		c := &b.Countdowns[i]
		f := Finding{Kind: CountingDown, Subject: PodSubject(c.Pod, c.Key), Planned: c.Planned, At: c.Deadline()}
		if b.isDue(EvictionOverdue, c.Due()) {
			f.Kind = EvictionOverdue
		}
		f = b.find(fs, f)
		c.Severity = f.Severity
		c.Accepted = f.Accepted
	}
	for _, e := range b.Evicted {
		subject := Subject{Workload: e.Workload, Pod: e.Pod, Node: e.Node, Key: e.Taint.Key}
		b.find(fs, Finding{Kind: PodsEvicted, Subject: subject, Planned: e.Planned, At: e.At})
	}
}

func (b *builder) findPending(fs *findings) {
	for i := range b.Pending {
		p := &b.Pending[i]
		switch u := p.urgency; {
		case u != nil:
			f := Finding{Kind: u.kind, Subject: PodSubject(p.Pod, u.key), At: u.since}
			p.Accepted = fs.add(f, u.isDue).Accepted
		case len(p.Taints) > 0:
			f := Finding{Kind: p.findingKind(), Subject: PodSubject(p.Pod, p.Taints[0].Key)}
			for i := range p.Taints {
				f.At = order.Earlier(f.At, p.BlockedSince(&p.Taints[i]))
			}
			p.Accepted = fs.add(f, false).Accepted
		case len(p.Unreadable) > 0:
			f := Finding{Kind: Undetermined, Subject: PodSubject(p.Pod, ""), At: p.Since()}
			p.Accepted = fs.add(f, false).Accepted
		}
	}
	for _, p := range b.Rejected {
		// A failed pod is kept for long, and is only news while its taint is there.
		if refusing := Refusing(p, b.Node(p.Node())); len(refusing) > 0 {
			b.find(fs, Finding{Kind: PodsRejected, Subject: PodSubject(p, refusing[0].Key), At: p.Since()})
		}
	}
}

func (b *builder) findOnNodes(fs *findings) {
	if b.ClosedRatio > b.Thresholds.ClosedRatio {
		b.find(fs, Finding{Kind: ClusterMostlyClosed, Subject: Subject{Key: b.Closed[0].Key}})
	}
	for _, s := range b.Strandings {
		for _, p := range s.Pods {
			b.find(fs, Finding{Kind: PodsStranded, Subject: PodSubject(p.Pod, s.Key), Planned: s.Planned, At: s.Since})
		}
	}
	for i, t := range b.Stuck {
		f := Finding{Kind: stuckKinds[t.Class], Subject: Subject{Node: t.Node.Name, Key: t.Key}, At: t.Since}
		if f.Kind == DisruptionStuck {
			f.Holder = b.HolderOn(t.Node.Name)
		}
		b.Stuck[i].Accepted = b.find(fs, f).Accepted
	}
	for _, d := range b.StuckDrains {
		if b.isDue(DrainStuck, d.Since) {
			subject := Subject{Node: d.Node.Name, Key: d.Taint.Key}
			b.find(fs, Finding{Kind: DrainStuck, Subject: subject, At: d.Since, Holder: &d.Holders[0]})
		}
	}
}

// findSettings adds what is set up in a way that will do harm one day.
func (b *builder) findSettings(fs *findings) {
	for _, r := range b.Report.Devices.Rules {
		if r.SelectsEveryDevice() {
			fs.add(Finding{Kind: TaintsEveryDevice, Subject: Subject{Key: r.Taint.Key}, At: r.Taint.Since}, r.Taint.Blocks())
		}
	}
	for _, t := range b.Violations {
		subject := Subject{Workload: t.Example.Workload, Pod: t.Example.Name, Key: t.Key}
		b.find(fs, Finding{Kind: UnexpectedToleration, Subject: subject, Violation: t})
	}
	for _, h := range b.DrainBlockers {
		b.find(fs, Finding{Kind: BlocksDrains, Subject: Subject{Workload: h.Pod.Workload, Pod: h.Pod.Name}, Holder: h})
	}
	for _, r := range b.Risks {
		b.find(fs, Finding{Kind: r.Risk, Subject: Subject{Workload: r.Example.Workload, Pod: r.Example.Name}})
	}
}

// Refusing returns the taints over which the kubelet of a rejected pod's node would refuse it still.
func Refusing(p *record.Pod, n *state.Node) []*taint.Applied {
	return slices.DeleteFunc(p.Tolerations.Untolerated(n.Taints), func(t *taint.Applied) bool { return !t.Evicts() })
}
