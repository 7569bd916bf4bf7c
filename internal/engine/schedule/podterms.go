package schedule

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// termMatcher matches pod affinity terms to pods.
type termMatcher struct {
	*query
	// lacksNamespaces is true once a term has needed the labels of namespaces, and those cannot be read.
	lacksNamespaces bool
}

func (m *termMatcher) unknowns() []Unknown {
	if !m.lacksNamespaces {
		return nil
	}
	return []Unknown{{Demand: PodTerms, Resource: string(record.Namespaces)}}
}

// matches mirrors AffinityTerm.Matches, for a term of the pod owner.
func (m *termMatcher) matches(term *record.PodTerm, owner, other *record.Pod) bool {
	return term.Selector.Picks(other) && m.covers(term, owner.Namespace(), other.Namespace())
}

// matching yields the bound pods that one of the pod's own terms picks.
func (m *termMatcher) matching(term *record.PodTerm) iter.Seq[boundPod] {
	if term.Local() {
		return m.picked(m.pod.Namespace(), term.Selector)
	}
	return func(yield func(boundPod) bool) {
		for namespace := range m.pods().byNamespace {
			// A namespace's labels are needed only if it has a pod that the selector picks.
			covered := false
			for b := range m.picked(namespace, term.Selector) {
				covered = covered || m.covers(term, m.pod.Namespace(), namespace)
				if !covered {
					break
				}
				if !yield(b) {
					return
				}
			}
		}
	}
}

// covers reports whether a term of a pod in the namespace owner applies in another.
func (m *termMatcher) covers(term *record.PodTerm, owner, namespace string) bool {
	switch {
	case slices.Contains(term.Namespaces, namespace):
		return true
	case term.NamespaceSelector == nil:
		return len(term.Namespaces) == 0 && owner == namespace
	case term.NamespaceSelector.Empty():
		return true
	}
	namespaces, known := record.Namespaces.In(m.Objects)
	if !known {
		m.lacksNamespaces = true
		return false
	}
	if ns := namespaces[record.Key{Name: namespace}]; ns != nil {
		return term.NamespaceSelector.Matches(ns.Labels)
	}
	// The API server gives every namespace this one label.
	return term.NamespaceSelector.Matches(record.NewLabels(map[string]string{corev1.LabelMetadataName: namespace}))
}
