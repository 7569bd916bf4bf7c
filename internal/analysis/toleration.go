package analysis

import (
	"slices"
	"strconv"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
)

// tolerations is an interned list, in the pod's own order.
type tolerations struct{ list []corev1.Toleration }

var tolerationLists interner[tolerations]

func internTolerations(list []corev1.Toleration) *tolerations {
	key := make([]byte, 0, 512)
	for _, t := range list {
		key = appendField(appendField(appendField(appendField(key, t.Key), t.Operator), t.Value), t.Effect)
		if t.TolerationSeconds != nil {
			key = strconv.AppendInt(key, *t.TolerationSeconds, 10)
		}
		key = append(key, ';')
	}
	return tolerationLists.get(key, func(string) *tolerations {
		owned := slices.Clone(list)
		for i := range owned {
			list[i].DeepCopyInto(&owned[i])
		}
		return &tolerations{owned}
	})
}

// tolerates is the one place where a toleration meets a taint. Lt and Gt are
// always honoured, since the API server stores them only where they work.
func tolerates(toleration *corev1.Toleration, taint *corev1.Taint) bool {
	return toleration.ToleratesTaint(logr.Discard(), taint, true)
}

// first returns the toleration that counts for the taint, or nil.
func (ts *tolerations) first(taint *corev1.Taint) *corev1.Toleration {
	for i := range ts.list {
		if tolerates(&ts.list[i], taint) {
			return &ts.list[i]
		}
	}
	return nil
}
