package schedule

import (
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// CanPlace reports whether Place would find a node for the pod. It binds nothing.
func (s *Scheduler) CanPlace(p *record.Pod) bool {
	defer s.release(s.used)
	f := s.query(p).check()
	return f.takenBy(f.open)
}

// Unplaced says what rules out the last open nodes for a pod that has none, and which pools may add one.
// Unlike Judge it blames no taint while any selected node is open: after a drain, the cordon is no news.
func (s *Scheduler) Unplaced(p *record.Pod) (Verdict, []PoolFit) {
	defer s.release(s.used)
	f := s.query(p).check()
	verdict := f.lastObstacle()
	pools := slice.Filter(f.judgePools(verdict), PoolFit.MayTake)
	if f.selected.Any() && !f.selected.Intersects(f.open) {
		verdict = Blocked
	}
	return verdict, pools
}
