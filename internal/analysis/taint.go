package analysis

import (
	"cmp"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
)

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
func (t Taint) Blocks() bool {
	return t.Effect == corev1.TaintEffectNoSchedule || t.Effect == corev1.TaintEffectNoExecute
}

// Compare orders taints by key, value and effect.
func (t Taint) Compare(u Taint) int {
	return cmp.Or(cmp.Compare(t.Key, u.Key), cmp.Compare(t.Value, u.Value), cmp.Compare(t.Effect, u.Effect))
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
)

// Exact reports whether the time is the arrival itself. Otherwise the taint is at least that old.
func (s AgeSource) Exact() bool { return s != FromManagedFields && s != FromFirstSight }

// NodeTaint is a taint on one node.
type NodeTaint struct {
	Taint
	RemovedBy string
	Since     time.Time
	Source    AgeSource

	// actual is what tolerations are matched against. It has no TimeAdded, so it is comparable.
	actual corev1.Taint
}

// describe classifies one of the node's taints and dates its arrival.
func (o *Options) describe(t corev1.Taint, n *Node, seen Seen) NodeTaint {
	rule := o.Catalogue.Lookup(t.Key)
	described := NodeTaint{
		Taint:     Taint{Key: t.Key, Effect: t.Effect, Class: rule.Class},
		RemovedBy: rule.RemovedBy,
		actual:    corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect},
	}
	if rule.Value == "" && !o.RedactValues {
		described.Value = t.Value
	}
	described.Since, described.Source = arrival(t, rule, n, seen)
	return described
}

func arrival(t corev1.Taint, rule Rule, n *Node, seen Seen) (time.Time, AgeSource) {
	if !t.TimeAdded.IsZero() {
		return t.TimeAdded.Time, FromTimeAdded
	}
	if rule.Value == UnixTime {
		// Ten digits: anything else is not a time of this era, in seconds.
		if seconds, err := strconv.ParseInt(t.Value, 10, 64); err == nil && seconds >= 1e9 && seconds < 1e10 {
			return time.Unix(seconds, 0), FromValue
		}
	}
	if !seen.Late {
		return seen.At, FromObservation
	}
	written := n.taintsWritten
	if isCordon(t) && !n.cordonWritten.IsZero() {
		written = n.cordonWritten
	}
	if !written.IsZero() {
		return written, FromManagedFields
	}
	return seen.At, FromFirstSight
}

func isCordon(t corev1.Taint) bool {
	return t.Key == corev1.TaintNodeUnschedulable && t.Effect == corev1.TaintEffectNoSchedule
}

// later returns the later of two times.
func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// earlier returns the earlier of two times, where the zero time is none.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
