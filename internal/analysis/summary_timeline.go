package analysis

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Timeline is the latest taint changes and evictions, newest first.
type Timeline struct {
	Answer
	Changes []TimelineEntry `json:"changes"`
}

// TimelineEntry is one change. An eviction has a pod, and of its taint at most the key.
type TimelineEntry struct {
	At        time.Time          `json:"at"`
	Kind      ChangeKind         `json:"kind"`
	Node      string             `json:"node"`
	Key       string             `json:"key"`
	Value     string             `json:"value,omitempty"`
	Effect    corev1.TaintEffect `json:"effect,omitempty"`
	Class     Class              `json:"class,omitempty"`
	Namespace string             `json:"namespace,omitempty"`
	Pod       string             `json:"pod,omitempty"`
	Planned   bool               `json:"planned"`
}

// Timeline returns Changes as an answer.
func (v View) Timeline(limit int) (*Timeline, error) {
	answer, err := v.answer(limit)
	if err != nil {
		return nil, err
	}
	changes := mapped(cut(&answer, "changes", v.Changes()), func(c Change) TimelineEntry {
		return TimelineEntry{stamp(c.At), c.Kind, c.Node, c.Taint.Key, c.Taint.Value, c.Taint.Effect, c.Taint.Class, c.Namespace, c.Pod, c.Planned}
	})
	return &Timeline{answer, changes}, nil
}
