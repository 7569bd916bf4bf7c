package live

import (
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/state"
)

func at(seconds float64) time.Time {
	return time.Unix(1.8e9, 0).Add(time.Duration(seconds * float64(time.Second)))
}

// settled is a link that listed at second 0 and has been current since before second 1.
func settled() *link {
	l := &link{}
	l.listing(at(0))
	l.applied(1)
	l.opened(at(0.1))
	l.status(at(1))
	return l
}

func expectLink(t *testing.T, l *link, seconds float64, current, usable bool) {
	t.Helper()
	if got := l.status(at(seconds)); got.current != current || got.usable != usable {
		t.Errorf("at %v s: current %v and usable %v, want %v and %v", seconds, got.current, got.usable, current, usable)
	}
}

func TestALinkIsNotCurrentUntilItsListIsInTheState(t *testing.T) {
	l := &link{}
	l.listing(at(0))
	l.opened(at(1))
	expectLink(t, l, 9, false, false)
	l.applied(1)
	expectLink(t, l, 9, true, true)
}

func TestARenewedWatchLeavesNoGap(t *testing.T) {
	l := settled()
	l.heard(at(298))
	l.closed(at(300))
	expectLink(t, l, 300.01, true, true)
	l.opened(at(300.02))
	if l.heard(at(300.03)).Late {
		t.Error("an event after a renewal is late")
	}
	l.closed(at(600))
	expectLink(t, l, 606, false, true)
}

func TestWhatARenewalMayHaveMissedIsLate(t *testing.T) {
	for gap, lastHeard := range map[float64]float64{3: 58, 0.01: 1} {
		l := settled()
		l.heard(at(lastHeard))
		l.closed(at(60))
		l.opened(at(60 + gap))
		if !l.heard(at(60.01+gap)).Late || l.heard(at(62+gap)).Late {
			t.Errorf("after a gap of %v s, the first events should be late and no others", gap)
		}
		expectLink(t, l, 62+gap, true, true)
	}
}

func TestALostLinkIsUsableForAMinute(t *testing.T) {
	l := settled()
	l.failed(&problem{}, at(10))
	l.opened(at(30))
	l.listing(at(30.01)) // the watch had expired
	l.failed(&problem{}, at(50))
	expectLink(t, l, 69, false, true)
	expectLink(t, l, 71, false, false)
}

func TestReplayedEventsAreLate(t *testing.T) {
	l := settled()
	l.failed(&problem{}, at(10))
	l.opened(at(40))
	for _, seconds := range []float64{40.5, 41.2, 41.9} {
		if !l.heard(at(seconds)).Late {
			t.Errorf("the event at %v s passes for live", seconds)
		}
		expectLink(t, l, seconds, false, true)
	}
	if l.heard(at(42.1)).Late {
		t.Error("a busy watch never catches up")
	}
	if got := l.heard(at(50)).GapEnd; !got.Equal(at(42.1)) {
		t.Errorf("a later event says that the gap ended at %v", got)
	}
}

func TestBackoffIsShortAndHeedsRetryAfter(t *testing.T) {
	l := settled()
	for range 100 {
		l.failed(&problem{}, at(10))
		if pause := l.backoff(); pause <= 0 || pause > maxBackoff {
			t.Fatalf("pauses %v", pause)
		}
	}
	l.failed(&problem{retryAfter: 8 * time.Second}, at(10))
	if l.backoff() != 8*time.Second {
		t.Errorf("pauses %v when asked for 8 s", l.backoff())
	}
}

func TestARefusalAfterAnOutageIsSoonTriedAgain(t *testing.T) {
	l := settled()
	l.Without = "something"
	for range 20 {
		l.failed(&problem{}, at(10))
	}
	l.failed(&problem{lasting: true}, at(10))
	if l.backoff() > maxBackoff {
		t.Errorf("pauses %v after one refusal", l.backoff())
	}
	for range 5 {
		l.failed(&problem{lasting: true}, at(10))
	}
	if l.backoff() != optionalPeriod {
		t.Errorf("pauses %v after many", l.backoff())
	}
}

func TestWhichOptionalKindsTheViewWaitsFor(t *testing.T) {
	start := state.Gap{To: at(200)}
	outage := state.Gap{From: at(100), To: at(200)}
	failed := func(l *link, second float64, lasting bool) *link {
		l.failed(&problem{lasting: lasting}, at(second))
		return l
	}
	installed := &link{}
	installed.missing(at(190))
	installed.listing(at(201))
	for name, c := range map[string]struct {
		link   *link
		outage state.Gap
		want   bool
	}{
		"still on its first list":          {&link{}, start, true},
		"throttled at the start":           {failed(&link{}, 201, false), start, true},
		"denied at the start":              {failed(&link{}, 190, true), start, false},
		"just installed":                   {installed, start, false},
		"never read":                       {failed(&link{}, 150, false), outage, false},
		"current":                          {settled(), outage, false},
		"lost in the outage":               {failed(settled(), 100, false), outage, true},
		"lost long before":                 {failed(settled(), 10, false), outage, false},
		"denied by a server that starts":   {failed(failed(settled(), 100, false), 199, true), outage, true},
		"denied by a server that is ready": {failed(failed(settled(), 100, false), 201, true), outage, false},
	} {
		if got := c.link.status(at(202)).awaited(c.outage, at(202)); got != c.want {
			t.Errorf("%s: awaited is %v", name, got)
		}
		if late := at(201).Add(optionalWait); c.link.status(late).awaited(c.outage, late) {
			t.Errorf("%s: awaited for ever", name)
		}
	}
}
