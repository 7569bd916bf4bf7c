package files

import (
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// Cluster is a saved one.
type Cluster struct {
	View state.View
	// Admission is what its API server would consult on creating a pod.
	Admission manifest.Admission
}

// Cluster fills the state from saved objects. They are judged at the given time;
// if that is zero, at the time when they were saved; if they record none, now.
func (f Files) Cluster(at time.Time, into *state.State, progress func(resource string, objects int)) (Cluster, error) {
	l := &loader{Files: f, namespace: metav1.NamespaceDefault}
	batches := make([]kinds.Batch, len(kinds.All))
	for i, k := range kinds.All {
		batches[i] = k.NewBatch()
		l.sinks = append(l.sinks, savedSink(k, func(o kinds.Object) {
			batches[i].Add(o)
			progress(k.Name(), batches[i].Len())
		}))
	}
	admission := newAdmissionReader()
	l.sinks = append(l.sinks, admission.sinks()...)
	if err := l.readAll(); err != nil {
		return Cluster{}, err
	}

	if at.IsZero() {
		at = l.clock.savedAt()
	}
	if at.IsZero() {
		at = time.Now().Truncate(time.Second)
	}
	view := state.View{State: into, Now: at, Source: state.SourceFile, Synced: true}
	for i, k := range kinds.All {
		batches[i].Replace(into, state.Saved(at))
		// Files that do not speak of a kind may have been saved without it.
		availability := state.Unreadable
		if l.sinks[i].found() {
			availability = state.Available
		}
		k.SetAvailability(&view, availability)
	}
	isDump := !l.clock.dumped.IsZero()
	return Cluster{View: view, Admission: admission.ofCluster(isDump)}, nil
}

func savedSink(k kinds.Kind, take func(kinds.Object)) *sink {
	decoder := k.NewDecoder()
	s := newSink(k.Resource, reflect.TypeOf(decoder.Object).Elem(), decoder.Mask, func(o metav1.Object) {
		setDefaults(o)
		object, _ := o.(kinds.Object) // it is of the decoder's type
		take(object)
	})
	s.essential = k.Kind == "Node" || k.Kind == "Pod" || k.Kind == "DaemonSet"
	if k.Discovered {
		s.versions = k.Versions
	}
	return s
}

// setDefaults fills in what the API server would, for objects that were written by hand.
func setDefaults(o metav1.Object) {
	switch o := o.(type) {
	case *corev1.Pod:
		manifest.SetDefaults(o)
	case *corev1.Node:
		if o.Status.Allocatable == nil {
			o.Status.Allocatable = o.Status.Capacity.DeepCopy()
		}
	}
}
