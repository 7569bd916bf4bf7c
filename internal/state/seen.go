package state

import "time"

// Seen says when a change came to light.
type Seen struct {
	At time.Time
	// Late marks a change that may have happened at any time before At: it
	// comes from a list, or from a watch that is catching up.
	Late bool
	// GapEnd is when the watch was last taken to have caught up after a gap, or zero.
	GapEnd time.Time
	// saved marks what is read from files, where the time of reading says nothing of an age.
	saved bool
}

// Live is a change that happened just now.
func Live(at time.Time) Seen { return Seen{At: at} }

// Late is a change that happened while nobody watched.
func Late(at time.Time) Seen { return Seen{At: at, Late: true} }

// Saved is an object from files that are judged at the given time.
func Saved(at time.Time) Seen { return Seen{At: at, Late: true, saved: true} }

// stampSlack covers timestamps in whole seconds, and clocks that differ a little.
const stampSlack = 2 * time.Second

// stamped takes the time that an object gives its own change, which may be zero. A busy server can take
// any time to replay what was missed, so a change from within a gap is late, however current the watch seems.
func (s Seen) stamped(at time.Time) Seen {
	if !at.IsZero() && at.Add(stampSlack).Before(s.GapEnd) {
		s.Late = true
	}
	return s
}
