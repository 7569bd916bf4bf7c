package record

import corev1 "k8s.io/api/core/v1"

// Namespaces is the kind.
const Namespaces Kind[*Namespace] = "namespaces"

// Namespace is a namespace's labels, which affinity terms select by and alerts are routed by.
type Namespace struct {
	Key
	Labels Labels
}

// NewNamespace trims a namespace.
func NewNamespace(ns *corev1.Namespace) *Namespace {
	return &Namespace{Key: Key{Name: ns.Name}, Labels: NewLabels(ns.Labels)}
}
