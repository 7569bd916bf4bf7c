package text

import (
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// ExplainNode explains one node.
func ExplainNode(v state.View, name string, limit int) (*api.NodeExplanation, error) {
	q, err := begin(v, limit)
	if err != nil {
		return nil, err
	}
	n, err := q.findNode(name)
	if err != nil {
		return nil, err
	}
	facts := q.explainer().Node(n)
	e := &api.NodeExplanation{
		Name:               facts.Name,
		Place:              api.Place(facts.Place),
		Labels:             facts.Labels,
		Planned:            facts.Planned,
		Taints:             slice.Map(facts.Taints, nodeTaint),
		FindingList:        q.presentFindings(facts.Findings),
		Drain:              q.nodeDrain(facts.Drain),
		DeviceTaints:       deviceTaints(facts.DeviceTaints),
		Pods:               slice.Map(cut(q, "pods", facts.Pods), q.nodePod),
		ExcludedDaemonSets: slice.Map(cut(q, "excludedDaemonSets", facts.Excluded), nodeDaemonSet),
		Fixes:              slice.Map(facts.Fixes, fixOf),
		Notes:              slice.Map(facts.Notes, q.noteText),
	}
	e.Answer = q.head
	return e, nil
}

func nodeTaint(t report.NodeTaintReport) api.NodeTaintSummary {
	return api.NodeTaintSummary{AgedTaint: aged(t.Applied), ToleratingPods: t.Tolerating, NotToleratingPods: t.NotTolerating}
}

func (q *question) nodePod(p explain.NodePod) api.NodePod {
	return api.NodePod{PodStatus: q.podStatus(p.Status), Untolerated: p.Untolerated}
}

func nodeDaemonSet(d explain.Daemon) api.NodeDaemonSet {
	return api.NodeDaemonSet{Namespace: d.Namespace, Name: d.Name, Taints: taint.Shown(d.KeptOffBy)}
}
