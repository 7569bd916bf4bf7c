package kinds

import "github.com/taint-exporter/taint-exporter/internal/state"

// Batch holds the records of some objects of one kind, on their way to the state.
type Batch interface {
	// Add keeps the record of an object of the kind's Go type. The object may then be used again.
	Add(Object)
	// Merge adds the records of another batch of the same kind.
	Merge(Batch)
	Len() int
	Clear()

	// Replace makes these the only objects of their kind in the state.
	Replace(*state.State, state.Seen)
	// Set adds or updates each of them.
	Set(*state.State, state.Seen)
	// Delete removes each of them.
	Delete(*state.State, state.Seen)
}

type batch[R any] struct {
	table   state.Table[R]
	trim    func(Object) R
	records []R
}

func (b *batch[R]) Add(o Object) { b.records = append(b.records, b.trim(o)) }

func (b *batch[R]) Merge(other Batch) {
	same, _ := other.(*batch[R])
	b.records = append(b.records, same.records...)
}

func (b *batch[R]) Len() int { return len(b.records) }

func (b *batch[R]) Clear() { b.records = nil }

func (b *batch[R]) Replace(into *state.State, seen state.Seen) {
	b.table.Replace(into, b.records, seen)
}

func (b *batch[R]) Set(into *state.State, seen state.Seen) {
	for _, record := range b.records {
		b.table.Set(into, record, seen)
	}
}

func (b *batch[R]) Delete(into *state.State, seen state.Seen) {
	for _, record := range b.records {
		b.table.Delete(into, record, seen)
	}
}
