package state

import "sync"

// Memo returns the snapshot's one value of the type T, where callers share what they have worked out.
func Memo[T any](s *Snapshot) *T { return valueIn[T](s.memos) }

func valueIn[T any](values *sync.Map) *T {
	value, _ := values.LoadOrStore((*T)(nil), new(T))
	return value.(*T)
}

// memory holds the one value of the type T that outlasts a state's snapshots.
type memory[T any] struct {
	mu         sync.Mutex
	value      T
	generation int // of the snapshot that it was worked out from
}

// Recall returns what was last given to Remember for a snapshot of the same state, or the zero value. It must not be changed.
func Recall[T any](s *Snapshot) T {
	m := valueIn[memory[T]](s.memories)
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.value
}

// Remember keeps a value for later snapshots. It ignores a fork, and a snapshot that a newer one has overtaken.
func Remember[T any](s *Snapshot, value T) {
	m := valueIn[memory[T]](s.memories)
	m.mu.Lock()
	defer m.mu.Unlock()
	if !s.isFork && s.generation >= m.generation {
		m.value = value
		m.generation = s.generation
	}
}
