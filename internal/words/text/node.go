package text

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

var fateOrder = []schedule.Verdict{api.CountingDown, api.Stranded, api.Rejected, api.Terminating, api.Stays, api.Finished}

// ExplainNode explains one node.
func ExplainNode(v state.View, name string, limit int) (*api.NodeExplanation, error) {
	q, err := Begin(v, limit)
	if err != nil {
		return nil, err
	}
	n, err := q.FindNode(name)
	if err != nil {
		return nil, err
	}
	pods := slice.Filter(n.Pods, func(p *record.Pod) bool { return q.Reports(p.Namespace()) })
	slices.SortFunc(pods, (*record.Pod).Compare)
	e := &api.NodeExplanation{Name: name, Place: q.place(n), Labels: maps.Collect(q.labels(n)), Planned: q.Now.Before(n.PlannedUntil("")), Notes: []string{}}
	e.Taints = slice.Map(n.Taints, func(t taint.Applied) api.NodeTaintSummary { return tolerance(&t, pods) })
	e.DeviceTaints = q.deviceTaintsOn(name)
	e.Pods = slice.Map(pods, func(p *record.Pod) api.NodePod {
		return api.NodePod{Fate: q.fate(p, n), Untolerated: shown(p.Tolerations.Untolerated(n.Taints))}
	})
	slices.SortStableFunc(e.Pods, func(a, b api.NodePod) int {
		c := cmp.Compare(slices.Index(fateOrder, a.Verdict), slices.Index(fateOrder, b.Verdict))
		if c == 0 && a.Eviction != nil {
			c = a.Eviction.Deadline.Compare(b.Eviction.Deadline)
		}
		return c
	})
	e.Planned = e.Planned && !slices.ContainsFunc(e.Pods, func(p api.NodePod) bool { return p.Eviction != nil && !p.Planned })
	e.Pods = Cut(q, "pods", e.Pods)

	daemons := q.daemonsOf(q.Scheduler(), n)
	e.ExcludedDaemonSets = slice.Map(Cut(q, "excludedDaemonSets", slice.Filter(daemons, daemon.excluded)), func(d daemon) api.NodeDaemonSet {
		return api.NodeDaemonSet{Namespace: d.Namespace, Name: d.Name, Taints: shown(d.keptOffBy)}
	})
	if slices.ContainsFunc(n.Taints, func(t taint.Applied) bool { return t.Class == taint.Startup && t.Blocks() }) {
		e.Notes = append(e.Notes, q.startupNote(n, daemons))
	}
	if n.Parked() {
		e.Notes = append(e.Notes, "It is parked: shut down, with no pods but DaemonSets'. It is neither blamed for pending pods nor counted as closed.")
	}
	e.Answer = q.Head
	return e, nil
}

func (q *Question) place(n *state.Node) api.Place {
	place := api.Place{Zone: n.Record.Labels.First(q.NodeLabels["zone"])}
	if !q.RedactValues {
		place.Pool = n.Record.Labels.First(q.NodeLabels["pool"])
	}
	return place
}

// labels yields a node's labels as they are shown. Any of them may mirror a taint's value.
func (q *Question) labels(n *state.Node) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for key, value := range n.Record.Labels.All() {
			if q.RedactValues {
				value = ""
			}
			if !yield(key, value) {
				return
			}
		}
	}
}

func tolerance(t *taint.Applied, pods []*record.Pod) api.NodeTaintSummary {
	sum := api.NodeTaintSummary{AgedTaint: aged(t)}
	for _, p := range pods {
		switch {
		case p.Is(record.Finished):
		case p.Tolerations.First(&t.Actual) != nil:
			sum.ToleratingPods++
		default:
			sum.NotToleratingPods++
		}
	}
	return sum
}
