package live

import (
	"time"

	"github.com/taint-exporter/taint-exporter/internal/state"
)

// staleFor is how long the last state outlives its watch. After that,
// deadlines passing in a frozen cache would invent incidents.
const staleFor = time.Minute

// linkStatus is a link at one moment.
type linkStatus struct {
	linkState
	current bool
	// usable is also true for a while after contact is lost.
	usable bool
}

func (l *link) status(now time.Time) linkStatus {
	defer l.lock(now)()
	justLost := !l.lost.IsZero() && now.Sub(l.lost) < staleFor
	return linkStatus{linkState: l.linkState, current: l.isCurrent(), usable: l.isCurrent() || justLost}
}

func (s linkStatus) availability() state.Availability {
	switch {
	case s.phase == notServed:
		return state.NotServed
	case s.usable:
		return state.Available
	}
	return state.Unreadable
}

// awaited reports whether an optional resource holds up the view, given the last outage of nodes or pods.
// Without it verdicts would be undetermined for a moment, and alerts would resolve and fire again.
func (s linkStatus) awaited(outage state.Gap, now time.Time) bool {
	refused := s.problem != nil && s.problem.lasting
	switch {
	case s.current || s.phase == notServed || now.Sub(outage.To) > optionalWait:
		return false
	case s.lost.IsZero(): // only the first view waits for what has not been read, and not for a CRD that has just come
		return outage.From.IsZero() && s.outage.To.IsZero() && !refused
	}
	wasUsable := outage.From.Sub(s.lost) < staleFor
	return wasUsable && (!refused || s.failedAt.Before(outage.To))
}
