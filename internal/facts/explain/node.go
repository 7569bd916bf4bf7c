package explain

import (
	"iter"
	"maps"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Node is a node's taints, and what they do to each pod on it.
type Node struct {
	Name string
	Place
	// Labels have empty values under redaction.
	Labels map[string]string
	// Planned says that somebody means whatever evictions there are.
	Planned      bool
	Taints       []report.NodeTaintReport
	DeviceTaints []report.NodeDeviceTaint
	// Pods has the most urgent first.
	Pods []NodePod
	// Excluded are the DaemonSets that select the node, and that its taints keep off.
	Excluded []Daemon
	// Drain is nil unless something holds one.
	Drain *Drain
	// Fixes are alternatives. Those for a drain follow from its holders.
	Fixes    []Fix
	Findings []report.Finding
	Notes    []Note
}

// Place is where a node belongs, by the configured node labels. Under redaction those name no pool.
type Place struct{ Zone, Pool string }

// NodePod is a pod on a node.
type NodePod struct {
	Status
	// Untolerated are the node's blocking taints that it does not tolerate.
	Untolerated []taint.Taint
}

// Node explains a node that exists.
func (x *Explainer) Node(n *state.Node) *Node {
	e := &Node{Name: n.Name, Place: x.placeOf(n.Record), Labels: maps.Collect(x.shownLabels(n.Record))}
	e.Taints = x.report().TaintsOn(n.Name)
	if x.snapshot.Devices.Tainted {
		onNode := func(t report.NodeDeviceTaint) bool { return t.Node == n.Name }
		e.DeviceTaints = slice.Filter(x.report().Devices.ByNode, onNode)
	}

	for _, p := range state.Reported(x.snapshot, n.Pods) {
		e.Pods = append(e.Pods, NodePod{x.status(p, n), taint.Shown(p.Tolerations.Untolerated(n.Taints))})
	}
	slices.SortFunc(e.Pods, func(a, b NodePod) int { return byUrgency(a.Status, b.Status) })
	unplanned := func(p NodePod) bool { return p.Timer != nil && !p.Planned }
	e.Planned = x.now.Before(n.PlannedUntil("")) && !slices.ContainsFunc(e.Pods, unplanned)

	daemons := x.daemonsOf(&n.Node)
	e.Excluded = slice.Filter(daemons, Daemon.excluded)
	e.Drain = x.drainOf(n)
	isHeld := e.Drain != nil && len(e.Drain.Holds) > 0
	if !isHeld || n.IsDown() {
		e.Fixes = x.nodeFixes(n, e.Pods)
	}
	e.Findings = x.findingsOfNode(n)
	e.Notes = x.nodeNotes(n, daemons)
	return e
}

func (x *Explainer) nodeNotes(n *state.Node, daemons []Daemon) []Note {
	blocking := (&taint.Tolerations{}).Untolerated(n.Taints)
	notes := UndatedAmong(slice.Filter(blocking, isTransient))
	notes = append(notes, registeredAmong(blocking)...)
	notes = append(notes, readyAgain(n)...)
	if slices.ContainsFunc(blocking, isStartup) {
		notes = append(notes, x.startupNote(&n.Node, daemons))
	}
	if n.Parked() {
		notes = append(notes, Parked{})
	}
	return notes
}

// UndatedAmong takes taints whose age matters, and returns a note on those that the files do not date, if there are any.
func UndatedAmong(taints []*taint.Applied) []Note {
	undated := distinctShown(taints, func(t *taint.Applied) bool { return t.Source == taint.Undated && t.Blocks() })
	if len(undated) == 0 {
		return nil
	}
	return []Note{AgeUnknown{undated}}
}

// registeredAmong returns a note on any taints that came from a kubelet's configuration and that nothing is known to remove.
func registeredAmong(taints []*taint.Applied) []Note {
	registered := distinctShown(taints, func(t *taint.Applied) bool { return t.SetBy == taint.Kubelet && t.RemovedBy == "" })
	if len(registered) == 0 {
		return nil
	}
	return []Note{RegisteredByKubelet{registered}}
}

func distinctShown(taints []*taint.Applied, keep func(*taint.Applied) bool) []taint.Taint {
	kept := taint.Shown(slice.Filter(taints, keep))
	slices.SortFunc(kept, taint.Taint.Compare)
	return slices.Compact(kept)
}

func (x *Explainer) placeOf(n *record.Node) Place {
	keys := x.snapshot.NodeLabels
	return Place{Zone: n.Labels.First(keys["zone"]), Pool: n.Labels.First(keys["pool"])}
}

// shownLabels yields a node's labels. Under redaction they have no values, since any of them may repeat a taint's.
func (x *Explainer) shownLabels(n *record.Node) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for key, value := range n.Labels.All() {
			if x.snapshot.RedactValues {
				value = ""
			}
			if !yield(key, value) {
				return
			}
		}
	}
}

// urgency has every verdict on a pod, the most urgent first.
var urgency = slices.Concat(
	[]blame.Verdict{CountingDown, MayBeEvicted, Stranded, Rejected, CannotStart},
	blame.Verdicts,
	[]blame.Verdict{Gated, Terminating, Stays, Finished},
)

func urgencyOf(v blame.Verdict) int { return slices.Index(urgency, v) }

// byUrgency orders pods by verdict, then by deadline, and then by name.
func byUrgency(a, b Status) int {
	if a.Verdict != b.Verdict {
		return urgencyOf(a.Verdict) - urgencyOf(b.Verdict)
	}
	if a.Timer != nil && !a.Timer.Deadline().Equal(b.Timer.Deadline()) {
		return a.Timer.Deadline().Compare(b.Timer.Deadline())
	}
	return a.Pod.Compare(b.Pod)
}
