package state

import (
	"iter"
	"maps"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// This file applies the namespace filters. Verdicts are worked out from all pods, and only what is shown is filtered.

// Filtered reports whether the pods of some namespaces are left out.
func (o *Options) Filtered() bool { return len(o.Namespaces)+len(o.ExcludeNamespaces) > 0 }

func (o *Options) reports(namespace string) bool {
	included := len(o.Namespaces) == 0 || slices.Contains(o.Namespaces, namespace)
	return included && !slices.Contains(o.ExcludeNamespaces, namespace)
}

// LeavesOut is for telling a user that the namespace which they named is filtered out.
func (o *Options) LeavesOut(namespace string) bool { return !o.reports(namespace) }

func filtered[K, V any](s *Snapshot, all iter.Seq2[K, V], namespaceOf func(K) string) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for key, value := range all {
			if s.reports(namespaceOf(key)) && !yield(key, value) {
				return
			}
		}
	}
}

// ReportedPods is Pods without those that are filtered out.
func (s *Snapshot) ReportedPods() iter.Seq2[*record.Pod, *Node] {
	return filtered(s, s.Pods(), (*record.Pod).Namespace)
}

// ReportedDeviceHolders is DeviceHolders without the pods that are filtered out.
func (s *Snapshot) ReportedDeviceHolders() iter.Seq2[*record.Pod, []device.Held] {
	return filtered(s, s.DeviceHolders(), (*record.Pod).Namespace)
}

// ReportedReplicas is Replicas without the namespaces that are filtered out.
func (s *Snapshot) ReportedReplicas() record.PodsByTemplate {
	return maps.Collect(filtered(s, maps.All(s.Replicas), func(namespace string) string { return namespace }))
}

// Namespaced is a pod, or anything that embeds one.
type Namespaced interface{ Namespace() string }

// Reported returns the items that are not filtered out. The result may be the argument itself, so it must not be changed.
func Reported[T Namespaced](s *Snapshot, items []T) []T {
	return ReportedBy(s, items, T.Namespace)
}

// ReportedBy is Reported for anything else that has a namespace.
func ReportedBy[T any](s *Snapshot, items []T, namespaceOf func(T) string) []T {
	if !s.Filtered() {
		return items
	}
	return slice.Filter(items, func(item T) bool { return s.reports(namespaceOf(item)) })
}

// ReportedTable yields the records of a namespaced kind that are not filtered out, in no order.
func ReportedTable[R record.Object](s *Snapshot, kind record.Kind[R]) iter.Seq2[record.Key, R] {
	table, _ := kind.In(s.Objects)
	return filtered(s, maps.All(table), func(key record.Key) string { return key.Namespace })
}

// ReportedObjects is ReportedTable by namespace and name.
func ReportedObjects[R record.Object](s *Snapshot, kind record.Kind[R]) (records []R) {
	for _, r := range ReportedTable(s, kind) {
		records = append(records, r)
	}
	slices.SortFunc(records, func(a, b R) int { return a.ID().Compare(b.ID()) })
	return records
}

// DaemonSets returns those that are reported, in order.
func (s *Snapshot) DaemonSets() []*record.DaemonSet { return ReportedObjects(s, record.DaemonSets) }
