package record

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Namespaces is the kind.
const Namespaces Kind[*Namespace] = "namespaces"

// The annotations of a namespace that admission plugins read.
const (
	NodeSelectorAnnotation          = "scheduler.alpha.kubernetes.io/node-selector"
	OpenShiftNodeSelectorAnnotation = "openshift.io/node-selector"
	DefaultTolerationsAnnotation    = "scheduler.alpha.kubernetes.io/defaultTolerations"
	AllowedTolerationsAnnotation    = "scheduler.alpha.kubernetes.io/tolerationsWhitelist"
)

// AdmissionAnnotations lists them.
var AdmissionAnnotations = []string{
	NodeSelectorAnnotation, OpenShiftNodeSelectorAnnotation, DefaultTolerationsAnnotation, AllowedTolerationsAnnotation,
}

// Namespace is what is read of one.
type Namespace struct {
	Key
	// Labels are what affinity terms select by and alerts are routed by.
	Labels Labels
	// Annotations has only the AdmissionAnnotations.
	Annotations Labels
}

// NewNamespace trims a namespace.
func NewNamespace(ns *corev1.Namespace) *Namespace {
	isRead := func(key string) bool { return slices.Contains(AdmissionAnnotations, key) }
	return &Namespace{
		Key:         Key{Name: ns.Name},
		Labels:      NewLabels(ns.Labels),
		Annotations: Labels(appendLabels(nil, ns.Annotations, isRead)),
	}
}
