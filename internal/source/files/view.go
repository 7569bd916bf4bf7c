package files

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// View fills the state from saved objects. The view is judged at the given
// time; if that is zero, at the files' newest timestamp; if they have none, now.
// Other kinds go to the caller's own sinks.
func (f Files) View(at time.Time, into *state.State, progress func(resource string, objects int), more ...*Sink) (state.View, error) {
	var (
		all     []*Sink
		batches []kinds.Batch
	)
	for _, k := range kinds.All {
		batch := k.NewBatch()
		batches = append(batches, batch)
		all = append(all, sinkOf(k, func(o kinds.Object) {
			batch.Add(o)
			progress(k.Name(), batch.Len())
		}))
	}
	newest, err := f.Read(append(all, more...)...)
	if err != nil {
		return state.View{}, err
	}
	if at.IsZero() {
		at = newest
	}
	if at.IsZero() {
		at = time.Now().Truncate(time.Second)
	}
	view := state.View{State: into, Now: at, Source: state.SourceFile, Synced: true}
	for i, k := range kinds.All {
		batches[i].Replace(into, state.Saved(at))
		// Files that do not speak of a kind may have been saved without it.
		availability := state.Unreadable
		if all[i].Found() {
			availability = state.Available
		}
		k.SetAvailability(&view, availability)
	}
	return view, nil
}

func sinkOf(k kinds.Kind, take func(kinds.Object)) *Sink {
	kind := Kind{Group: k.Group, Name: k.Kind, Namespaced: k.Namespaced, Custom: k.Custom, Only: k.Only}
	if k.Discovered {
		kind.Versions = k.Versions
	}
	switch k.Kind {
	case "Node":
		return formedSink(kind, NodeForm, take)
	case "Pod":
		return formedSink(kind, PodForm, take)
	case "DaemonSet":
		return formedSink(kind, DaemonSetForm, take)
	case "Lease":
		return formedSink(kind, LeaseForm, take)
	case "PodDisruptionBudget":
		return formedSink(kind, BudgetForm, take)
	case "ResourceSlice":
		return formedSink(kind, ResourceSliceForm, take)
	case "DeviceTaintRule":
		return formedSink(kind, DeviceTaintRuleForm, take)
	}
	return &Sink{
		Kind: kind, seen: map[identity]sighting{},
		decode: func(text []byte, _ bool) (metav1.Object, []string, error) {
			value := k.NewDecoder().Object
			oddFields, err := unmarshal(text, value, mender{takesYes: true})
			for _, odd := range oddFields {
				err = cmp.Or(err, fieldSet{}.judge(odd))
			}
			return value, nil, err
		},
		take: func(o metav1.Object, _ *clock) {
			value, _ := o.(kinds.Object) // it came from decode
			take(value)
		},
	}
}

func formedSink[T any, P interface {
	*T
	kinds.Object
}](kind Kind, form Form[T], take func(kinds.Object)) *Sink {
	return NewSink(kind, form, func(o P) { take(o) })
}
