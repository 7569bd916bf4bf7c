package schedule

import "slices"

// undoLog has the inverse of each change made since the outermost Fork.
type undoLog struct {
	steps []func()
	// forks has, for each open fork, how many steps came before it.
	forks []int
}

// Fork starts a trial, as in cluster-autoscaler's ClusterSnapshot. Each Fork needs one Revert. Forks nest.
func (s *Scheduler) Fork() {
	s.undo.forks = append(s.undo.forks, len(s.undo.steps))
}

// Revert puts pods, volumes, devices and nodes back as they were at the last Fork.
func (s *Scheduler) Revert() {
	last := len(s.undo.forks) - 1
	start := s.undo.forks[last]
	s.undo.forks = s.undo.forks[:last]
	for _, step := range slices.Backward(s.undo.steps[start:]) {
		step()
	}
	s.undo.steps = slices.Delete(s.undo.steps, start, len(s.undo.steps))
}

// onRevert notes how to undo a change. The step must not call onRevert itself.
func (s *Scheduler) onRevert(step func()) {
	if len(s.undo.forks) > 0 {
		s.undo.steps = append(s.undo.steps, step)
	}
}

// setEntry writes to a map in a way that Revert undoes.
func setEntry[K comparable, V any](s *Scheduler, m map[K]V, key K, value V) {
	old, existed := m[key]
	m[key] = value
	s.onRevert(func() {
		if existed {
			m[key] = old
		} else {
			delete(m, key)
		}
	})
}
