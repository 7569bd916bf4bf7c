package live

import (
	"math/rand/v2"
	"sync"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

const (
	// renewalGrace covers the time between one watch and the next, on a busy server too.
	renewalGrace = 5 * time.Second
	// replayStart is how long a server may need to begin replaying what was missed.
	replayStart = time.Second
	// maxCatchUp ends the catching up of a watch that is too busy ever to fall quiet.
	maxCatchUp = 2 * time.Second

	maxBackoff = 5 * time.Second
	// maxRetryAfter is the longest pause that a server can ask for.
	maxRetryAfter = 10 * time.Second
	// optionalPeriod is how often an optional kind that is denied or not served is asked for. More would fill the audit log.
	optionalPeriod = 30 * time.Second
)

// link tracks whether one resource in the state is current.
//
// After any gap a watch first replays what was missed. Those events are late,
// and the link is not current until they have stopped coming.
type link struct {
	kinds.Resource

	mu       sync.Mutex
	endWatch func(error) // ends the latest watch
	linkState
}

// linkState is the part of a link that its status has a copy of.
type linkState struct {
	phase      phase
	since      time.Time // of the phase
	lost       time.Time // when it was last current; zero while it is, and before it first was
	outage     state.Gap // the last time for which it was not current, which at the start has no beginning
	contact    time.Time
	complete   time.Time     // up to when the state has had every change; zero before the first list
	quiet      time.Duration // the pause that ends the catching up
	unloaded   bool          // a list has begun, and has not reached the state
	empty      bool          // the last list was
	unproven   bool          // the watch that ended was silent, and may have stalled
	replayEnds time.Time     // of a renewal that may have missed events
	failures
}

// failures are the requests that have failed since the link was last current.
type failures struct {
	attempts int
	// refusals counts the latest ones in a row whose problem was lasting.
	refusals int
	problem  *problem
	failedAt time.Time
	// mustWait is true until the server answers again.
	mustWait bool
}

type phase int

const (
	down phase = iota
	catchingUp
	current
	renewing
	notServed
)

func (s linkState) isCurrent() bool { return s.phase == current || s.phase == renewing }

// advance makes the changes of phase that only take time.
func (l *link) advance(now time.Time) {
	switch {
	case l.phase == renewing && now.Sub(l.since) > renewalGrace:
		l.phase = down
		l.lost = l.since
	case l.phase == catchingUp && l.hasCaughtUp(now):
		l.outage = state.Gap{From: l.lost, To: now}
		l.phase = current
		l.lost = time.Time{}
		l.failures = failures{}
	}
}

// hasCaughtUp reports whether the list is in the state, and the replay of missed events is over.
func (l *link) hasCaughtUp(now time.Time) bool {
	if l.unloaded {
		return false
	}
	watched := now.Sub(l.since)
	fellQuiet := watched > l.quiet && now.Sub(l.contact) > l.quiet
	return fellQuiet || watched > maxCatchUp
}

func (l *link) enter(p phase, now time.Time) {
	l.phase = p
	l.since = now
}

// lock also brings the phase up to date.
func (l *link) lock(now time.Time) (unlock func()) {
	l.mu.Lock()
	l.advance(now)
	return l.mu.Unlock
}

func (l *link) goDown(now time.Time) {
	if l.isCurrent() {
		l.lost = now
	}
	if l.phase != down || l.since.IsZero() {
		l.enter(down, now)
	}
}

// listing says that the resource must be listed afresh.
func (l *link) listing(now time.Time) {
	defer l.lock(now)()
	l.watchedUntil(now)
	l.goDown(now)
	l.unloaded = true
}

// watchedUntil says until when a watch that is ending is known to have worked. A quiet one misses nothing.
func (l *link) watchedUntil(t time.Time) {
	if l.phase == current {
		l.complete = order.Later(l.complete, t)
	}
}

// watching says how to end the watch that is about to begin.
func (l *link) watching(end func(error)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endWatch = end
}

// paused says that the process has stood still since the given time. Only a new watch shows that the server is still there.
func (l *link) paused(from time.Time) {
	defer l.lock(from)()
	if l.phase == down || l.phase == notServed {
		return
	}
	l.watchedUntil(from)
	l.goDown(from)
	if l.endWatch != nil {
		l.endWatch(errPaused)
	}
}

// missing says that the server does not serve the resource, and reports whether that is news.
func (l *link) missing(now time.Time) (news bool) {
	defer l.lock(now)()
	news = l.phase != notServed
	l.enter(notServed, now)
	l.outage = state.Gap{To: now}
	l.lost = time.Time{}
	l.contact = time.Time{}
	l.failures = failures{}
	return news
}

// applied says that the list is in the state, and returns since when changes were missed. For the first list that is zero.
func (l *link) applied(objects int) (missedSince time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unloaded = false
	l.empty = objects == 0
	missedSince = l.complete
	l.complete = l.contact
	return missedSince
}

// opened says that a watch has begun.
func (l *link) opened(now time.Time) {
	defer l.lock(now)()
	if l.phase == renewing {
		if l.unproven || now.Sub(l.since) > time.Second {
			l.replayEnds = now.Add(replayStart)
		}
		l.phase = current
		return
	}
	// A short gap leaves little to replay, and is not worth the whole wait.
	gap := now.Sub(l.since)
	l.quiet = min(max(gap/10, 100*time.Millisecond), replayStart)
	l.enter(catchingUp, now)
}

// closed says that the watch ended in good order.
func (l *link) closed(now time.Time) {
	defer l.lock(now)()
	if l.phase == current {
		// A server sends a bookmark just before the end, if anything has changed.
		l.unproven = now.Sub(l.contact) > renewalGrace
		l.watchedUntil(now)
		l.enter(renewing, now)
	} else {
		l.goDown(now)
	}
}

func (l *link) failed(p *problem, now time.Time) {
	defer l.lock(now)()
	l.watchedUntil(now.Add(-p.unnoticed))
	if l.phase != notServed { // an outage installs no CRD
		l.goDown(now)
	}
	l.problem = p
	l.failedAt = now
	l.mustWait = true
	l.attempts++
	if p.lasting {
		l.refusals++
	} else {
		l.refusals = 0
	}
}

// answered lets the next request go at once.
func (l *link) answered() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.mustWait = false
}

// heard notes an answer from the server, and says how fresh it is.
func (l *link) heard(now time.Time) state.Seen {
	defer l.lock(now)()
	l.contact = now
	if !l.unloaded && l.phase != down {
		l.complete = now
	}
	return state.Seen{At: now, Late: l.phase != current || now.Before(l.replayEnds), GapEnd: l.outage.To}
}

// backoff returns the pause before the next request.
func (l *link) backoff() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case !l.mustWait:
		return 0
	// Not at the first refusal: a server that is starting denies everything for a moment.
	case l.Optional() && l.refusals > 5:
		return optionalPeriod
	}
	doublings := min(l.attempts, 8)
	pause := min(100*time.Millisecond<<doublings, maxBackoff)
	pause = pause/2 + rand.N(pause/2) // jitter
	return max(pause, min(l.problem.retryAfter, maxRetryAfter))
}
