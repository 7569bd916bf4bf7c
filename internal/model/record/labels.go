package record

import (
	"iter"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// Labels is a set of labels in one string, a third of the size of a map. It implements labels.Labels.
type Labels string

// No valid UTF-8 holds either of these bytes.
const (
	// separator ends each key and each value.
	separator = "\xff"
	// abbreviated begins a key that is written as its index in usualKeys.
	abbreviated = 0xfe
)

// usualKeys take two bytes each. Written out, they would be most of what labels weigh.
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
			b = append(b, abbreviated, byte(i))
		} else {
			b = append(b, key...)
		}
		b = append(b, separator...)
		b = append(b, set[key]...)
		b = append(b, separator...)
	}
	return b
}

// All yields the labels in the order of their keys.
func (l Labels) All() iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for rest := string(l); rest != ""; {
			var key, value string
			key, rest, _ = strings.Cut(rest, separator)
			value, rest, _ = strings.Cut(rest, separator)
			if !yield(expandKey(key), value) {
				return
			}
		}
	}
}

func expandKey(key string) string {
	if len(key) == 2 && key[0] == abbreviated && int(key[1]) < len(usualKeys) {
		return usualKeys[key[1]]
	}
	return key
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
