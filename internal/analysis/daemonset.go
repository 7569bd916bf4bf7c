package analysis

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// DaemonSet is what the analysis reads of a DaemonSet.
type DaemonSet struct {
	id          Workload
	nodeName    string
	tolerations *tolerations
	placement   *placement
}

// NewDaemonSet trims a DaemonSet, and adds the tolerations that its controller would.
func NewDaemonSet(ds *appsv1.DaemonSet) *DaemonSet {
	spec := &ds.Spec.Template.Spec
	list := slices.Clone(spec.Tolerations)
	add := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			list = append(list, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect})
		}
	}
	add(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	add(corev1.TaintEffectNoSchedule,
		corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if spec.HostNetwork {
		add(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	return &DaemonSet{
		id:       Workload{Namespace: ds.Namespace, Name: ds.Name, Type: "daemonset"},
		nodeName: spec.NodeName, tolerations: internTolerations(list), placement: internPlacement(spec.NodeSelector, spec.Affinity),
	}
}

// SetDaemonSet adds or updates a DaemonSet.
func (s *State) SetDaemonSet(ds *DaemonSet, seen Seen) {
	defer s.lock(seen.At)()
	s.daemonSets[ds.id] = ds
}

// DeleteDaemonSet removes a DaemonSet.
func (s *State) DeleteDaemonSet(ds *DaemonSet, seen Seen) {
	defer s.lock(seen.At)()
	delete(s.daemonSets, ds.id)
}

// ReplaceDaemonSets takes a whole list.
func (s *State) ReplaceDaemonSets(all []*DaemonSet, seen Seen) {
	defer s.lock(seen.At)()
	clear(s.daemonSets)
	for _, ds := range all {
		s.daemonSets[ds.id] = ds
	}
}

// Exclusion counts the nodes that a DaemonSet's selector wants and a taint denies.
type Exclusion struct {
	DaemonSet Workload
	Taint     Taint
	Nodes     int
}

func (s *State) exclusions(f *fleet) []Exclusion {
	var all []Exclusion
	// In the order of their placements, which the fleet matches once per run.
	for _, ds := range slices.SortedFunc(maps.Values(s.daemonSets), func(a, b *DaemonSet) int {
		return cmp.Compare(a.placement.encoded, b.placement.encoded)
	}) {
		if !s.options.reports(ds.id.Namespace) {
			continue
		}
		wanted := f.matching(ds.placement)
		if ds.nodeName != "" {
			wanted = slices.DeleteFunc(slices.Clone(wanted), func(n *site) bool { return n.name != ds.nodeName })
		}
		for _, blame := range f.blame(ds.tolerations, wanted) {
			all = append(all, Exclusion{ds.id, blame.Taint, blame.Nodes})
		}
	}
	slices.SortStableFunc(all, func(a, b Exclusion) int { return a.DaemonSet.Compare(b.DaemonSet) })
	return all
}
