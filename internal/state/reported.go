package state

import (
	"iter"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Redacted stands for a name or a value that RedactValues hides.
const Redacted = "<redacted>"

// LeavesOut is for telling a user that the namespace which they named is filtered out.
func (o *Options) LeavesOut(namespace string) bool { return !o.Reports(namespace) }

// ReportedPods is Pods without those that are filtered out.
func (s *Snapshot) ReportedPods() iter.Seq2[*record.Pod, *Node] {
	return func(yield func(*record.Pod, *Node) bool) {
		for p, n := range s.Pods() {
			if s.Reports(p.Namespace()) && !yield(p, n) {
				return
			}
		}
	}
}

// Reported returns the pods that are not filtered out.
func Reported(s *Snapshot, pods []*record.Pod) []*record.Pod {
	return slice.Filter(pods, func(p *record.Pod) bool { return s.Reports(p.Namespace()) })
}
