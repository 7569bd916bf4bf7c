package state

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Table takes the changes to one kind of object.
type Table[R any] struct {
	set     func(*State, R, Seen)
	delete  func(*State, R, Seen)
	replace func(*State, []R, Seen)
}

// The tables of the kinds that have rules of their own. Leader takes the acquireTime of the controller manager's Lease.
var (
	Nodes  = Table[*record.Node]{(*State).setNode, (*State).deleteNode, (*State).replaceNodes}
	Pods   = Table[*record.Pod]{(*State).setPod, (*State).deletePod, (*State).replacePods}
	Leader = Table[time.Time]{
		set:    (*State).setLeader,
		delete: func(*State, time.Time, Seen) {}, // its successor will bring a new time
		replace: func(s *State, times []time.Time, seen Seen) {
			for _, acquired := range times {
				s.setLeader(acquired, seen)
			}
		},
	}
)

// Set adds or updates a record.
func (t Table[R]) Set(s *State, r R, seen Seen) {
	defer s.lock(seen.At)()
	t.set(s, r, seen)
}

// Delete removes a record, given in its final state.
func (t Table[R]) Delete(s *State, last R, seen Seen) {
	defer s.lock(seen.At)()
	t.delete(s, last, seen)
}

// Replace takes a whole list, and may reorder it.
func (t Table[R]) Replace(s *State, all []R, seen Seen) {
	defer s.lock(seen.At)()
	t.replace(s, all, seen)
}

// TableOf returns the table of a kind whose records are simply kept.
func TableOf[R record.Object](kind record.Kind[R]) Table[R] {
	store := func(s *State, records record.Table[R]) {
		s.objects[string(kind)] = records
		s.ownTables[string(kind)] = true
		s.changed()
		s.objectsChanged(string(kind))
	}
	// own returns a table that no snapshot shares.
	own := func(s *State) record.Table[R] {
		records, _ := kind.In(s.objects)
		if s.ownTables[string(kind)] {
			return records
		}
		copied := make(record.Table[R], len(records))
		maps.Copy(copied, records)
		return copied
	}
	return Table[R]{
		set: func(s *State, r R, _ Seen) {
			if known, _ := kind.In(s.objects); !reflect.DeepEqual(known[r.ID()], r) {
				records := own(s)
				records[r.ID()] = r
				store(s, records)
			}
		},
		delete: func(s *State, r R, _ Seen) {
			records := own(s)
			delete(records, r.ID())
			store(s, records)
		},
		replace: func(s *State, all []R, _ Seen) {
			records := make(record.Table[R], len(all))
			for _, r := range all {
				records[r.ID()] = r
			}
			store(s, records)
		},
	}
}

// objectsChanged updates what the state itself derives from an optional kind.
func (s *State) objectsChanged(resource string) {
	if slices.Contains(record.PoolKinds, record.Kind[*record.Pool](resource)) {
		s.updateCatalogue()
	}
	if slices.Contains(inventoryKinds[:], resource) {
		s.devices.inventory = nil
	}
}
