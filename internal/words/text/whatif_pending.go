package text

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// rejudge compares the verdicts on pending pods. It queues, by age, the freed and those that had a node even before.
func (r *rehearsal) rejudge() {
	var ready []*fate
	for _, p := range slices.SortedFunc(slices.Values(slice.Filter(r.Unbound, (*record.Pod).Pending)), (*record.Pod).Compare) {
		from, to := r.before.Judge(p), r.after.Judge(p)
		f := &fate{Pod: p, current: p, before: from.Verdict}
		switch wasBlamed := len(from.Taints) > 0; {
		case from.Verdict == schedule.Fits && to.HasNode:
			ready = append(ready, f)
		case from.Verdict == schedule.Preempting && to.Verdict == schedule.Preempting, p.Scheduler == schedule.FargateScheduler:
		case !from.HasNode && to.HasNode, wasBlamed && len(to.Taints) == 0 && r.opens(p), from.Verdict == schedule.Blocked && to.Verdict == schedule.PartlyBlocked:
			r.freed = append(r.freed, f)
		case !wasBlamed && (to.Verdict == schedule.Blocked || from.HasNode && to.Verdict == schedule.PartlyBlocked) && r.closingKey(p) != "":
			r.blocked = append(r.blocked, f)
		}
	}
	for _, f := range slices.SortedStableFunc(slices.Values(slices.Concat(ready, r.freed)), func(a, b *fate) int { return a.Since().Compare(b.Since()) }) {
		r.enqueue(f)
	}
}

// opens reports whether the change opens a node to the pod, as against just taking the blame away.
func (r *rehearsal) opens(p *record.Pod) bool {
	return slices.Clone(r.after.OpenTo(p.Tolerations)).AndNot(r.before.OpenTo(p.Tolerations)).Any()
}

// startDaemons gives their room to the DaemonSets' pods that the change lets in, which are there at once.
func (r *rehearsal) startDaemons() {
	all, _ := record.DaemonSets.In(r.Objects)
	for _, ds := range all {
		was, _ := r.before.Coverage(ds)
		is, _ := r.after.Coverage(ds)
		gained, lost := slices.Clone(is).AndNot(was), was.AndNot(is)
		for node := range gained.All() {
			if r.Nodes[node].PodOf(ds) == nil {
				r.after.Bind(new(*ds.Pod), node)
			}
		}
		if (gained.Any() || lost.Any()) && r.Reports(ds.Namespace) {
			r.daemonSets = append(r.daemonSets, api.WhatIfDaemonSet{Namespace: ds.Namespace, Name: ds.Name, Gained: gained.Len(), Lost: lost.Len()})
		}
	}
	slices.SortFunc(r.daemonSets, func(a, b api.WhatIfDaemonSet) int {
		return record.Key{Namespace: a.Namespace, Name: a.Name}.Compare(record.Key{Namespace: b.Namespace, Name: b.Name})
	})
}
