package device

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/dynamic-resource-allocation/resourceclaim"

	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Taint is a taint on a device.
type Taint struct {
	taint.Applied
	// Rule is the DeviceTaintRule that it comes from. It is empty for a driver's own.
	Rule string
}

// ToleratedBy reports whether a toleration lets a claim be allocated the device. Eviction asks for more.
func (t *Taint) ToleratedBy(toleration corev1.Toleration) bool {
	asDeviceToleration := resourcev1.DeviceToleration{
		Key:      toleration.Key,
		Operator: resourcev1.DeviceTolerationOperator(toleration.Operator),
		Value:    toleration.Value,
		Effect:   resourcev1.DeviceTaintEffect(toleration.Effect),
	}
	asDeviceTaint := resourcev1.DeviceTaint{
		Key:    t.Actual.Key,
		Value:  t.Actual.Value,
		Effect: resourcev1.DeviceTaintEffect(t.Actual.Effect),
	}
	return resourceclaim.ToleratesTaint(asDeviceToleration, asDeviceTaint)
}

// Evicting returns a copy with the effect NoExecute.
func (t *Taint) Evicting() *Taint {
	evicting := *t
	evicting.Effect = corev1.TaintEffectNoExecute
	evicting.Actual.Effect = corev1.TaintEffectNoExecute
	return &evicting
}

// Bars reports whether the taint keeps a request with these tolerations from the device.
func (t *Taint) Bars(ts *taint.Tolerations) bool {
	return t.Blocks() && !slices.ContainsFunc(ts.List, t.ToleratedBy)
}

// Describer classifies a device's taint.
type Describer struct {
	Describe func(corev1.Taint) taint.Applied
	// Undated stands in for the time that an API server would have filled in.
	Undated time.Time
}

// Taint describes a driver's taint, or that of the named rule.
func (d Describer) Taint(t corev1.Taint, rule string) *Taint {
	described := &Taint{Applied: d.Describe(t).OnDevice(rule), Rule: rule}
	if t.TimeAdded != nil {
		described.Since = t.TimeAdded.Time
		described.Source = taint.FromTimeAdded
	} else {
		described.Since = d.Undated
		described.Source = taint.FromFirstSight
	}
	return described
}
