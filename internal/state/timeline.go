package state

import (
	"cmp"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
)

const maxGaps = 100

// Gap is a time whose changes no watch brought. A list shows what they left behind, but not a taint
// that came and went, nor the eviction of a pod that has gone.
type Gap struct{ From, To time.Time }

// NoteGap records that nodes or pods had to be listed again. Gaps that overlap become one.
func (s *State) NoteGap(g Gap) {
	defer s.lock(g.To)()
	gaps := s.history.gaps
	for len(gaps) > 0 && !gaps[len(gaps)-1].To.Before(g.From) {
		last := gaps[len(gaps)-1]
		g = Gap{order.Earlier(g.From, last.From), order.Later(g.To, last.To)}
		gaps = gaps[:len(gaps)-1]
	}
	dropped := max(len(gaps)+1-maxGaps, 0)
	s.history.gaps = slices.Concat(gaps[dropped:], []Gap{g})
	s.changed()
}

// Chronological returns the changes in the order in which they happened, each eviction after its taint.
// Both lists are in the order of their recording.
//
// Nodes and pods come on separate streams, and a late change has only a time by which it had happened.
// Where another change proves that time too late, it is moved up.
func Chronological(taintChanges, evictions []*Change) []Change {
	type subject struct{ node, key string }
	all := make([]Change, 0, len(taintChanges)+len(evictions))
	for _, c := range slices.Concat(taintChanges, evictions) {
		all = append(all, *c)
	}
	bySubject := map[subject][]*Change{}
	for i := range taintChanges {
		c := &all[i]
		of := subject{c.Node, c.Taint.Key}
		bySubject[of] = append(bySubject[of], c)
	}
	for _, e := range evictions {
		if cause := firstCause(bySubject[subject{e.Node, e.Taint.Key}], e); cause != nil {
			cause.Happened = e.Happened
		}
	}
	for _, changes := range bySubject {
		for i := len(changes) - 2; i >= 0; i-- {
			changes[i].Happened = order.Earlier(changes[i].Happened, changes[i+1].Happened)
		}
	}
	slices.SortStableFunc(all, func(a, b Change) int { return cmp.Compare(a.Happened.UnixNano(), b.Happened.UnixNano()) })
	return all
}

// firstCause returns the arrival of an eviction's taint, if that is dated after the eviction.
func firstCause(changes []*Change, e *Change) *Change {
	present := false
	for _, c := range changes {
		switch {
		case !c.Taint.Evicts():
		case !c.Happened.After(e.Happened):
			present = c.Kind == Added
		case !present && c.Kind == Added && c.At.Sub(e.At) <= attributionWait:
			return c
		default:
			return nil
		}
	}
	return nil
}

// Cursor is how far a reader of the history has got. The zero value is its start.
type Cursor struct {
	taintChanges, evictions int
	gap                     time.Time
}

// News is what has been recorded since a cursor.
type News struct {
	Changes []Change // in the order in which they happened
	Gaps    []Gap
	// LostTaintChanges and LostEvictions count those that newer ones have pushed out of the history.
	LostTaintChanges, LostEvictions int
}

// News moves the cursor to the present. Unlike a snapshot it costs nothing while nothing happens.
func (s *State) News(c *Cursor, now time.Time) (news News) {
	unlock := s.lock(now)
	h := s.history
	unlock()

	var taintChanges, evictions []*Change
	taintChanges, news.LostTaintChanges = latest(h.taintChanges, h.recorded.taintChanges-c.taintChanges)
	evictions, news.LostEvictions = latest(h.evictions, h.recorded.evictions-c.evictions)
	news.Changes = Chronological(taintChanges, evictions)
	c.taintChanges = h.recorded.taintChanges
	c.evictions = h.recorded.evictions
	for _, g := range h.gaps {
		if g.To.After(c.gap) {
			news.Gaps = append(news.Gaps, g)
			c.gap = g.To
		}
	}
	return news
}

func latest(list []*Change, n int) (kept []*Change, lost int) {
	return list[max(len(list)-n, 0):], max(n-len(list), 0)
}
