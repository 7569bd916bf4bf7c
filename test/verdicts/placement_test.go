package verdicts

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	analysis "github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

// compare holds the exporter to more than a verdict shows: the very nodes that pass, and else the victims on the node it chooses.
func (o options) compare(cluster sample.Cluster, pod *corev1.Pod) error {
	s := blame.New(story.Begin(cluster).View().Snapshot().Scheduler())
	p := s.Unbound[slices.IndexFunc(s.Unbound, func(p *record.Pod) bool { return p.Name == pod.Name })]
	var ours options
	for _, g := range s.Explain(p).Groups {
		if g.Obstacle == analysis.NoObstacle {
			ours.feasible = slice.Map(g.Nodes, func(node int) string { return s.Nodes[node].Name })
		}
	}
	if attempt := s.Place(p); len(attempt.Victims) > 0 {
		node := attempt.Node.Name
		victims := slice.Map(attempt.Victims, func(p *record.Pod) string { return p.Name })
		ours.victims = map[string][]string{node: slices.Sorted(slices.Values(victims))}
		o.victims = map[string][]string{node: o.victims[node]}
	}
	if ours.String() != o.String() {
		return fmt.Errorf("the exporter would use %q, and the scheduler %q", ours, o)
	}
	return nil
}
