package taint

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
)

// Tolerations is an interned list, in the pod's own order.
type Tolerations struct{ List []corev1.Toleration }

var tolerationLists intern.Table[Tolerations]

// NewTolerations returns the shared copy of a list.
func NewTolerations(list []corev1.Toleration) *Tolerations {
	key := make([]byte, 0, 512)
	for _, t := range list {
		key = intern.Append(key, t.Key)
		key = intern.Append(key, t.Operator)
		key = intern.Append(key, t.Value)
		key = intern.Append(key, t.Effect)
		if t.TolerationSeconds != nil {
			key = strconv.AppendInt(key, *t.TolerationSeconds, 10)
		}
		key = append(key, ';')
	}
	return tolerationLists.Get(intern.Bytes(key), func() *Tolerations {
		owned := slices.Clone(list)
		for i := range owned {
			list[i].DeepCopyInto(&owned[i])
		}
		return &Tolerations{owned}
	})
}

// Tolerates is the one place where a toleration meets a taint. Lt and Gt are
// always honoured, since the API server stores them only where they work.
func Tolerates(toleration *corev1.Toleration, t *corev1.Taint) bool {
	return toleration.ToleratesTaint(logr.Discard(), t, true)
}

// First returns the toleration that counts for the taint, or nil.
func (ts *Tolerations) First(t *corev1.Taint) *corev1.Toleration {
	for i := range ts.List {
		if Tolerates(&ts.List[i], t) {
			return &ts.List[i]
		}
	}
	return nil
}

// Untolerated returns the taints that keep out a new pod with these tolerations.
func (ts *Tolerations) Untolerated(taints []Applied) (found []*Applied) {
	for i := range taints {
		if t := &taints[i]; t.Blocks() && ts.First(&t.Actual) == nil {
			found = append(found, t)
		}
	}
	return found
}

// Toleration returns the narrowest toleration that the taint, as it is shown, allows.
func (t Taint) Toleration() corev1.Toleration {
	if t.Value == "" {
		return corev1.Toleration{Key: t.Key, Operator: corev1.TolerationOpExists, Effect: t.Effect}
	}
	return corev1.Toleration{Key: t.Key, Operator: corev1.TolerationOpEqual, Value: t.Value, Effect: t.Effect}
}

// DescribeToleration writes a toleration in the manner of a taint, with * for anything.
func DescribeToleration(t *corev1.Toleration) string {
	text := t.Key
	switch {
	case t.Key == "":
		text = "*"
	case t.Operator == corev1.TolerationOpExists:
		text += "=*"
	case t.Operator == corev1.TolerationOpLt:
		text += "<" + t.Value
	case t.Operator == corev1.TolerationOpGt:
		text += ">" + t.Value
	case t.Value != "":
		text += "=" + t.Value
	}
	return text + ":" + cmp.Or(string(t.Effect), "*") + DescribePeriod(t)
}

// DescribePeriod writes a toleration's seconds as the end of its description, if it has any.
func DescribePeriod(t *corev1.Toleration) string {
	if t.TolerationSeconds == nil {
		return ""
	}
	return fmt.Sprintf(" for %ds", *t.TolerationSeconds)
}
