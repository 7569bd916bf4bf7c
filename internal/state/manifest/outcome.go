package manifest

import "k8s.io/apimachinery/pkg/api/resource"

// An Outcome is what admission has to say of a pod.
type Outcome struct {
	// Refusal is the first reason why the API server would not create it, or nil.
	Refusal *Refusal
	// Unknown are the classes that it asks for and that cannot be looked up.
	Unknown []Class
	// LimitRangesWithheld says that one might change or refuse it.
	LimitRangesWithheld bool
	// DefaultPriorityWithheld says that it names no PriorityClass, and that there might be a default one.
	DefaultPriorityWithheld bool
	// DependsOn are the plugins that would change or refuse it, be they on or off. Those that every cluster has are left out.
	DependsOn []Plugin
}

// Class names a PriorityClass or a RuntimeClass.
type Class struct{ Kind, Name string }

// A Refusal says why the API server would not create a pod.
type Refusal struct {
	Reason RefusalReason
	// Object is the name of the class, the namespace or the LimitRange.
	Object string
	// Key is that of the label, the toleration or the annotation, or else the name of the resource.
	Key string

	// These are a LimitRange's. Container is empty if the bound is on the whole pod.
	Container string
	Bound     resource.Quantity
}

// RefusalReason says which rule refuses a pod.
type RefusalReason uint8

// The reasons.
const (
	NoPriorityClass RefusalReason = iota
	NoRuntimeClass
	// RuntimeClassConflict and NamespaceConflict: the pod's nodeSelector gives a label another value than theirs.
	RuntimeClassConflict
	NamespaceConflict
	// BadAnnotation: an annotation of the namespace does not parse.
	BadAnnotation
	TolerationNotAllowed
	// ComparisonsOff: a toleration has the operator Gt or Lt.
	ComparisonsOff
	// AboveDefaultLimit: a container requests more than the limit that a LimitRange gives it.
	AboveDefaultLimit
	BelowMin
	AboveMax
	AboveRatio
)

func (o *Outcome) refuse(r Refusal) {
	if o.Refusal == nil {
		o.Refusal = &r
	}
}
