package live

import (
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/files"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// ReadFiles fills the state from saved objects. The view is judged at the given
// time; if that is zero, at the files' newest timestamp; if they have none, now.
// Other kinds go to the caller's own sinks.
func ReadFiles(saved files.Files, at time.Time, into *state.State, progress Progress, more ...*files.Sink) (state.View, error) {
	sinks, batches := make([][]*files.Sink, len(kinds)), make([]batch, len(kinds))
	for i, k := range kinds {
		sinks[i], batches[i] = k.collect(progress)
	}
	newest, err := saved.Read(append(slices.Concat(sinks...), more...)...)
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
	for i, k := range kinds {
		batches[i](into, state.Late(at))
		// Files that do not speak of a kind may have been saved without it.
		availability := state.Unreadable
		if slices.ContainsFunc(sinks[i], (*files.Sink).Found) {
			availability = state.Available
		}
		setAvailability(&view, k.resource(), availability)
	}
	return view, nil
}

// collect returns sinks for the kind, and the batch of what they will have received.
func (k kind[R]) collect(progress Progress) (sinks []*files.Sink, all batch) {
	var records []R
	for _, s := range k.schemas {
		sinks = append(sinks, s.newSink(k.Resource, func(record R) {
			records = append(records, record)
			progress(k.Name(), len(records))
		}))
	}
	return sinks, func(into *state.State, seen state.Seen) { k.table.Replace(into, records, seen) }
}
