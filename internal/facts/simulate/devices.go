package simulate

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// DeviceResult is what some DeviceTaintRules would do.
type DeviceResult struct {
	*Result
	// Rules are those that were applied, by name.
	Rules []report.DeviceRule
}

// TaintDevices applies DeviceTaintRules. They choose their own nodes.
func TaintDevices(ctx context.Context, c Cluster, rules []*record.DeviceTaintRule) (*DeviceResult, error) {
	applied := c.dated(rules)
	fork := c.WithRules(record.Table[*record.DeviceTaintRule](applied))
	w := newWhatIf(newSimulator(ctx, c), fork, applied.affectedNodes(c.Snapshot, fork))
	w.deviceKeys = applied.barredHolders(fork)
	w.findBarredPendingPods(rules)
	w.evictByTimers()

	var described []report.DeviceRule
	for _, rule := range fork.Devices.Rules {
		if !applied.gives(rule.Taint) {
			continue
		}
		described = append(described, w.describeRule(rule))
		if rule.SelectsEveryDevice() {
			w.found.add(report.Finding{Kind: report.TaintsEveryDevice, Subject: report.Subject{Key: rule.Taint.Key}}, nil)
		}
	}
	result, err := w.result(byTaint)
	return &DeviceResult{result, described}, err
}

// appliedRules are the rules that are tried out.
type appliedRules map[record.Key]*record.DeviceTaintRule

// dated fills in timeAdded as the API server does. From Kubernetes 1.36 a change of the effect renews it.
func (c Cluster) dated(rules []*record.DeviceTaintRule) appliedRules {
	installed, _ := record.DeviceTaintRules.In(c.Objects)
	all := appliedRules{}
	for _, given := range rules {
		rule := *given
		t := &rule.Taint
		old := installed[rule.Key]
		if old != nil && (t.TimeAdded == nil || t.TimeAdded.Equal(old.Taint.TimeAdded)) {
			t.TimeAdded = old.Taint.TimeAdded
			if t.Effect != old.Taint.Effect {
				t.TimeAdded = nil
			}
		}
		if t.TimeAdded == nil {
			t.TimeAdded = new(metav1.NewTime(c.Now))
		}
		all[rule.Key] = &rule
	}
	return all
}

// gives reports whether a taint comes from one of the rules, or from the namesake that it replaces.
func (rules appliedRules) gives(t *device.Taint) bool {
	return rules[record.Key{Name: t.Rule}] != nil
}

// affectedNodes returns the fork's nodes that have or use a device which the rules taint, before or after the change.
func (rules appliedRules) affectedNodes(before, fork *state.Snapshot) []*state.Node {
	affected := map[string]bool{}
	for _, s := range []*state.Snapshot{before, fork} {
		for i := range s.Devices.Devices {
			if d := &s.Devices.Devices[i]; slices.ContainsFunc(d.Taints, rules.gives) {
				affected[d.Reach().Node] = true
			}
		}
		for p, held := range s.DeviceHolders() {
			for _, h := range held {
				if slices.ContainsFunc(s.Devices.TaintsOf(h.DeviceID), rules.gives) {
					affected[p.Node()] = true
				}
			}
		}
	}
	return slice.Filter(fork.Nodes, func(n *state.Node) bool { return affected[n.Name] })
}

// barredHolders returns the pods that could not be given their devices again, each with the key of the taint.
func (rules appliedRules) barredHolders(fork *state.Snapshot) map[*record.Pod]string {
	barred := map[*record.Pod]string{}
	for p, held := range fork.DeviceHolders() {
		for _, h := range held {
			for _, t := range fork.Devices.TaintsOf(h.DeviceID) {
				if rules.gives(t) && t.Bars(h.Asked()) {
					barred[p] = t.Key
				}
			}
		}
	}
	return barred
}

func (w *whatIf) findBarredPendingPods(rules []*record.DeviceTaintRule) {
	keys := slice.Map(rules, func(rule *record.DeviceTaintRule) string { return rule.Taint.Key })
	for _, p := range slice.Filter(w.Unbound, (*record.Pod).Pending) {
		if w.stopped() {
			return
		}
		for _, t := range w.scheduler.Judge(p).Taints {
			if t.Class == taint.Device && slices.Contains(keys, t.Key) {
				w.deviceKeys[p] = t.Key
			}
		}
	}
}

// describeRule adds, for the effect None, the pods that NoExecute would evict.
func (w *whatIf) describeRule(rule *device.Rule) report.DeviceRule {
	if !rule.Taint.Blocks() {
		for _, described := range report.Of(w.Snapshot, w.Now).Devices.Rules {
			if described.Rule == rule {
				return described
			}
		}
	}
	return report.DeviceRule{Rule: rule}
}
