package text

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// deviceRules are DeviceTaintRules to apply. They choose their own nodes.
type deviceRules []*record.DeviceTaintRule

func (rules deviceRules) rehearse(q *Question, _ []*state.Node) (*api.WhatIf, error) {
	if _, known := record.ResourceClaims.In(q.Objects); !known {
		return nil, BadInput("there is no telling whom a DeviceTaintRule affects: resourceclaims cannot be read, or the files have none")
	}
	applied := rules.dated(q)
	fork := q.WithRules(applied)
	ours := func(t *device.Taint) bool { return applied[record.Key{Name: t.Rule}] != nil }

	touched, barred := map[string]bool{}, map[*record.Pod]string{}
	for _, s := range []*state.Snapshot{q.Snapshot, fork} {
		for i := range s.Devices.Devices {
			if d := &s.Devices.Devices[i]; slices.ContainsFunc(d.Taints, ours) {
				touched[d.Reach().Node] = true
			}
		}
	}
	for p, held := range fork.DeviceHolders() {
		for _, h := range held {
			for _, t := range slice.Filter(fork.Devices.TaintsOf(h.DeviceID), ours) {
				if touched[p.Node()] = true; t.Bars(h.Asked()) {
					barred[p] = t.Key
				}
			}
		}
	}
	r := begin(q, fork, slice.Filter(fork.Nodes, func(n *state.Node) bool { return touched[n.Name] }))
	for _, p := range slice.Filter(q.Unbound, (*record.Pod).Pending) {
		for _, t := range r.after.Judge(p).Taints {
			if t.Class == taint.Device && slices.ContainsFunc(rules, func(rule *record.DeviceTaintRule) bool { return rule.Taint.Key == t.Key }) {
				barred[p] = t.Key
			}
		}
	}
	r.barred = barred
	r.evictOnTime()

	described := slice.Filter(fork.Devices.Rules, func(rule *device.Rule) bool { return ours(rule.Taint) })
	for _, rule := range described {
		r.noteRule(rule)
	}
	w := r.answer(api.TaintDevices)
	w.Rules = slice.Map(described, DeviceTaintRule)
	return w, nil
}

// dated fills in timeAdded as the API server does. From Kubernetes 1.36 a change of the effect renews it.
func (rules deviceRules) dated(q *Question) record.Table[*record.DeviceTaintRule] {
	known, _ := record.DeviceTaintRules.In(q.Objects)
	all := record.Table[*record.DeviceTaintRule]{}
	for _, given := range rules {
		rule, old := *given, known[given.Key]
		if t := &rule.Taint; old != nil && (t.TimeAdded == nil || t.TimeAdded.Equal(old.Taint.TimeAdded)) {
			if t.TimeAdded = old.Taint.TimeAdded; t.Effect != old.Taint.Effect {
				t.TimeAdded = nil
			}
		}
		rule.Taint.TimeAdded, all[rule.Key] = cmp.Or(rule.Taint.TimeAdded, new(metav1.NewTime(q.Now))), &rule
	}
	return all
}

func (r *rehearsal) noteRule(rule *device.Rule) {
	note := func(format string, args ...any) {
		r.notes = append(r.notes, fmt.Sprintf("The rule %s ", rule.Name)+fmt.Sprintf(format, args...))
	}
	_, published := record.ResourceSlices.In(r.Objects)
	switch {
	case rule.Selector == nil:
		note("has no deviceSelector, so it selects nothing.")
	case rule.SelectsEveryDevice():
		note("has an empty deviceSelector, which selects every device of every driver.")
		r.findings = append(r.findings, report.Finding{Kind: report.TaintsEveryDevice, Subject: report.Subject{Key: rule.Taint.Key}})
	case rule.Unsure > 0:
		note("may select %s more, which this answer leaves out: its selector could not be evaluated.", Plural(rule.Unsure, "device"))
	case rule.Devices == 0 && published:
		note("selects no device that is published now.")
	}
	if rule.Taint.Blocks() {
		return
	}
	all := report.Of(r.fork, r.Now).Devices.Rules
	pods := all[slices.IndexFunc(all, func(other report.DeviceRule) bool { return other.Rule == rule })].WouldEvict
	whom := "nobody"
	if len(pods) > 0 {
		whom = nameFew(slice.Map(pods, func(p report.Rehearsed) string { return p.Namespace() + "/" + p.Name }))
	}
	note("has the effect None, which changes nothing. With NoExecute it would evict %s.", whom)
}
