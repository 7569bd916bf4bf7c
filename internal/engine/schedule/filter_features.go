package schedule

import (
	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// filterDeclaredFeatures mirrors the scheduler's NodeDeclaredFeatures.
// Where no node declares any, the cluster is too old to have that filter.
func filterDeclaredFeatures(q *query) (o outcome) {
	if q.pod.Features == 0 || !q.declaring(anyFeature).Any() {
		return o
	}
	for feature, name := range q.pod.Features.All() {
		q.require(&o, q.declaring(feature), Reason{Code: FeatureMissing, Name: name})
	}
	o.asked = o.pass
	return o
}

const anyFeature = ^record.Features(0)

// declaring returns the nodes that declare any of the features. The set is shared.
func (s *Scheduler) declaring(features record.Features) bitset.Set {
	if s.byFeatures[features] == nil {
		s.byFeatures[features] = s.nodesWhere(func(n *Node) bool { return n.Record.Features&features != 0 })
	}
	return s.byFeatures[features]
}
