// Package taint knows taints and tolerations: how they match, and what a key is for.
package taint

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// Effects lists the effects that a node's taint can have.
var Effects = []corev1.TaintEffect{corev1.TaintEffectNoExecute, corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule}

// ShutdownKey is the key of the taint that a cloud controller gives a node whose machine is off.
const ShutdownKey = "node.cloudprovider.kubernetes.io/shutdown"

// Unschedulable is the taint that stands for a cordon.
var Unschedulable = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

// Taint is a taint as it is shown: Value is empty where it is redacted, a
// timestamp or an ID. Matching never uses it.
type Taint struct {
	Key    string             `json:"key"`
	Value  string             `json:"value"`
	Effect corev1.TaintEffect `json:"effect"`
	Class  Class              `json:"class"`
}

// String returns the taint in kubectl's syntax.
func (t Taint) String() string {
	return (&corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect}).ToString()
}

// Blocks reports whether the taint keeps out new pods that do not tolerate it.
func (t Taint) Blocks() bool { return t.Effect == corev1.TaintEffectNoSchedule || t.Evicts() }

// Evicts reports whether the taint also acts on the pods that are there.
func (t Taint) Evicts() bool { return t.Effect == corev1.TaintEffectNoExecute }

// IsCordon reports the taint that stands for spec.unschedulable.
func (t Taint) IsCordon() bool {
	return t.Key == corev1.TaintNodeUnschedulable && t.Effect == corev1.TaintEffectNoSchedule
}

// MarksDrain reports a cordon, or a taint with which a controller marks a node for removal.
func (t Taint) MarksDrain() bool { return t.Blocks() && (t.Class == Cordon || t.Class == Disruption) }

// MarksDown reports a taint of a node that is unreachable or not ready.
func (t Taint) MarksDown() bool {
	return t.Blocks() && (t.Key == corev1.TaintNodeUnreachable || t.Key == corev1.TaintNodeNotReady)
}

// FollowsCondition reports a taint that a controller keeps in step with the node's health.
func (t Taint) FollowsCondition() bool {
	return t.Class == Condition && t.Key != corev1.TaintNodeOutOfService
}

// Compare orders taints by key, value and effect.
func (t Taint) Compare(u Taint) int {
	if c := cmp.Compare(t.Key, u.Key); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(t.Value, u.Value), cmp.Compare(t.Effect, u.Effect))
}

// AgeSource says how the time of a taint's arrival is known.
type AgeSource string

// The sources of an age, best first.
const (
	FromTimeAdded     AgeSource = "time_added"
	FromValue         AgeSource = "value"
	FromObservation   AgeSource = "observed"
	FromManagedFields AgeSource = "managed_fields"
	FromFirstSight    AgeSource = "first_seen"
	// Undated is for a taint in a file that nothing dates. Its time is only that of the files.
	Undated AgeSource = "unknown"
)

// Exact reports whether the time is the arrival itself. Otherwise the taint is at least that old.
func (s AgeSource) Exact() bool {
	return s != FromManagedFields && s != FromFirstSight && s != Undated
}

// Kubelet is the field manager of the taints that a node registered with. Unlike other managers, it never removes one.
const Kubelet = "kubelet"

// Applied is a taint on one node or pool.
type Applied struct {
	Taint
	RemovedBy string
	// SetBy is the field manager that added it, where that is known.
	SetBy string
	// Actual is what tolerations are matched against. It has no TimeAdded, so it is comparable.
	Actual corev1.Taint

	Since  time.Time
	Source AgeSource
	// OnRunningNode says that it is known to have come to a node in service, rather than with a new one.
	OnRunningNode bool
}

// Shown returns the taints as they are shown.
func Shown(taints []*Applied) []Taint {
	return slice.Map(taints, func(t *Applied) Taint { return t.Taint })
}
