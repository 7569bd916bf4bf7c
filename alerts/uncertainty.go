package alerts

import (
	"slices"

	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// uncertainty is what one evaluation could not rule out. It is the sidecar's form of the hold in mergeRule.
type uncertainty struct {
	*settings
	outOfContact bool
	doubts       []report.Doubt
	// pending are the alerts whose hold time is running.
	pending map[alertID]bool
}

// covers reports whether an alert's condition may be met although the evaluation did not find it.
func (u *uncertainty) covers(d *definition, about report.About) bool {
	switch {
	case !d.inSidecar():
		return false
	case d.health != nil:
		return u.outOfContact && d.health.needsContact
	default:
		return u.outOfContact || report.IsDoubted(u.doubts, d.kind, about)
	}
}

// isEmpty is true if there can be no alert to keep alive.
func (u *uncertainty) isEmpty() bool {
	matters := func(doubt report.Doubt) bool { return u.byKind[doubt.Kind] != nil }
	return !u.outOfContact && len(u.pending) == 0 && !slices.ContainsFunc(u.doubts, matters)
}

// keepsAlive reports whether an alert that an Alertmanager lists is one that this exporter
// could have posted before a restart, and cannot yet confirm or rule out.
func (u *uncertainty) keepsAlive(labels model.LabelSet) bool {
	d, err := u.set.find(string(labels[model.AlertNameLabel]))
	if err != nil || !u.couldHavePosted(d, labels) {
		return false
	}
	id := identify(d, labels)
	return u.pending[id] || u.covers(d, id.about)
}

// watches reports whether the exporter has such an alert's very subject in view, and so will see the alert end.
func (u *uncertainty) watches(labels model.LabelSet) bool {
	d, err := u.set.find(string(labels[model.AlertNameLabel]))
	if err != nil {
		return false
	}
	id := identify(d, labels)
	doubt := report.DoubtAbout(d.kind, id.about)
	namesSubject := doubt != report.Doubt{Kind: d.kind}
	return u.pending[id] || namesSubject && report.HasDoubt(u.doubts, doubt)
}

// couldHavePosted tells this exporter's alerts from those of other clusters that share the Alertmanager.
func (u *uncertainty) couldHavePosted(d *definition, labels model.LabelSet) bool {
	own := map[string]string{}
	for _, name := range slices.Concat(d.onePer, u.set.routingLabels) {
		own[name] = string(labels[model.LabelName(name)])
	}
	return u.labels(d, own).Equal(labels)
}

// identify reads an alert's subject back from its labels.
func identify(d *definition, labels model.LabelSet) alertID {
	label := func(name string) string {
		if !slices.Contains(d.onePer, name) {
			return ""
		}
		return string(labels[model.LabelName(name)])
	}
	return alertID{
		name:         d.name,
		alertmanager: label("alertmanager"),
		about: report.About{
			Workload:  record.Workload{Namespace: label("namespace"), Name: label("workload"), Type: label("workload_type")},
			DaemonSet: label("daemonset"),
			Node:      label("node"),
			Zone:      label("zone"),
			Taint: taint.Taint{
				Key:    label("key"),
				Value:  label("value"),
				Effect: corev1.TaintEffect(label("effect")),
				Class:  taint.Class(label("class")),
			},
		},
	}
}
