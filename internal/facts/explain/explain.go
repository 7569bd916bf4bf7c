// Package explain works out the facts about one pod, node or workload: its verdict, the cause, notes and fixes.
//
// It makes no sentence. Package text words the facts, so a rule can change without its wording, and the other way round.
// The namespace filters and --redact-values are applied here. Records, such as a pod's, are passed on only for their names and times.
package explain

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Explainer explains one snapshot at one time.
type Explainer struct {
	// Stale says that the snapshot may be out of date, so that nothing follows from a pod's still being in it.
	Stale bool

	snapshot *state.Snapshot
	now      time.Time
	// These are made when they are first needed.
	cachedAnalyzer *blame.Analyzer
	holders        map[record.Key]*record.Pod
}

// New returns an explainer that judges pods on the given scheduler. With nil it makes the snapshot's own, if it needs one.
func New(snapshot *state.Snapshot, scheduler *schedule.Scheduler, now time.Time) *Explainer {
	x := &Explainer{snapshot: snapshot, now: now}
	if scheduler != nil {
		x.cachedAnalyzer = blame.New(scheduler)
	}
	return x
}

func (x *Explainer) analyzer() *blame.Analyzer {
	if x.cachedAnalyzer == nil {
		x.cachedAnalyzer = blame.New(x.snapshot.Scheduler())
	}
	return x.cachedAnalyzer
}

// examples is how many names stand for a set.
const examples = 5

// FirstFew returns the examples of a list.
func FirstFew[T any](list []T) []T { return slice.First(list, examples) }

// shownValue returns the value of a toleration or a selector as it may be shown. A taint's own was hidden on entry.
func (x *Explainer) shownValue(value string) string {
	if x.snapshot.RedactValues && value != "" {
		return state.Redacted
	}
	return value
}

// HidesValueOf reports whether redaction hides a value that a node's taint or a toleration has for a key.
func (x *Explainer) HidesValueOf(key string) bool {
	if !x.snapshot.RedactValues {
		return false
	}
	inTaint := func(t taint.Applied) bool { return t.Key == key && t.Actual.Value != "" }
	inToleration := func(t corev1.Toleration) bool { return t.Key == key && t.Value != "" }
	for _, n := range x.snapshot.Nodes {
		if slices.ContainsFunc(n.Taints, inTaint) {
			return true
		}
	}
	for p := range x.snapshot.ReportedPods() {
		if slices.ContainsFunc(p.Tolerations.List, inToleration) {
			return true
		}
	}
	return slices.ContainsFunc(x.snapshot.DaemonSets(), func(ds *record.DaemonSet) bool {
		return slices.ContainsFunc(ds.Written(), inToleration)
	})
}

func (x *Explainer) shownToleration(t corev1.Toleration) corev1.Toleration {
	t.Value = x.shownValue(t.Value)
	return t
}

func isTransient(t *taint.Applied) bool { return t.Class.Transient() }
func isLasting(t *taint.Applied) bool   { return !isTransient(t) }
func isStartup(t *taint.Applied) bool   { return t.Class == taint.Startup }

func (x *Explainer) report() *report.Report { return report.Of(x.snapshot, x.now) }

func (x *Explainer) node(index int) *schedule.Node { return x.analyzer().Nodes[index] }

func (x *Explainer) nodeNames(nodes []int) []string {
	return slice.Map(nodes, func(node int) string { return x.node(node).Name })
}
