package record

import (
	"encoding/binary"
	"iter"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
)

// Labels is a set of labels in one string, a third of the size of a map. It implements labels.Labels.
//
// A label is a number for its key, the key unless that is among usualKeys, the length of its value, and the value.
// The number is the index in usualKeys, or else their count plus the key's length. So a lookup skips, and never scans.
type Labels string

// usualKeys are written as their index. Written out, they would be most of what labels weigh.
var usualKeys = []string{
	"app.kubernetes.io/name", "app.kubernetes.io/instance", "app.kubernetes.io/version", "app.kubernetes.io/component",
	"app.kubernetes.io/part-of", "app.kubernetes.io/managed-by", "helm.sh/chart",
	appsv1.DefaultDeploymentUniqueLabelKey, appsv1.ControllerRevisionHashLabelKey,
	appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel,
	batchv1.JobNameLabel, batchv1.ControllerUidLabel, batchv1.JobCompletionIndexAnnotation, "job-name", "controller-uid",
	corev1.LabelHostname, corev1.LabelOSStable, corev1.LabelArchStable, corev1.LabelInstanceTypeStable,
	corev1.LabelTopologyZone, corev1.LabelTopologyRegion,
}

// NewLabels encodes a set of labels.
func NewLabels(set map[string]string) Labels {
	return Labels(appendLabels(make([]byte, 0, 512), set, anyKey))
}

func anyKey(string) bool { return true }

func appendLabels(b []byte, set map[string]string, keep func(key string) bool) []byte {
	keys := make([]string, 0, 32)
	for key := range set {
		if keep(key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		if i := slices.Index(usualKeys, key); i >= 0 {
			b = binary.AppendUvarint(b, uint64(i))
		} else {
			b = binary.AppendUvarint(b, uint64(len(usualKeys)+len(key)))
			b = append(b, key...)
		}
		b = intern.Append(b, set[key])
	}
	return b
}

// cut takes the first label off a set that is not empty.
func (l Labels) cut() (key, value string, rest Labels) {
	number, rest := l.cutNumber()
	if number < len(usualKeys) {
		key = usualKeys[number]
	} else {
		length := number - len(usualKeys)
		key = string(rest[:length])
		rest = rest[length:]
	}
	length, rest := rest.cutNumber()
	return key, string(rest[:length]), rest[length:]
}

func (l Labels) cutNumber() (number int, rest Labels) {
	if l[0] < 0x80 { // nearly all take one byte
		return int(l[0]), l[1:]
	}
	decoded, size := binary.Uvarint([]byte(l[:min(len(l), binary.MaxVarintLen64)]))
	return int(decoded), l[size:]
}

// All yields the labels in the order of their keys.
func (l Labels) All() iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for rest := l; rest != ""; {
			var key, value string
			key, value, rest = rest.cut()
			if !yield(key, value) {
				return
			}
		}
	}
}

// Lookup returns a label's value, and whether it is there.
func (l Labels) Lookup(key string) (string, bool) {
	for k, value := range l.All() {
		if k == key {
			return value, true
		}
	}
	return "", false
}

// Get returns a label's value, or "".
func (l Labels) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}

// Has reports whether a label is there.
func (l Labels) Has(key string) bool {
	_, ok := l.Lookup(key)
	return ok
}

// First returns the value of the first of the keys that has one, or "".
func (l Labels) First(keys []string) (found string) {
	for key, value := range l.All() {
		if i := slices.Index(keys, key); i >= 0 && value != "" {
			found = value
			keys = keys[:i] // only an earlier key can still win
		}
	}
	return found
}
