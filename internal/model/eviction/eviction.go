// Package eviction has the controllers' rules for when a taint evicts a pod.
// It keeps nothing: the state feeds it events, and holds the timers.
package eviction

import (
	"math"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Grace is how long a node's NoExecute taints let a pod stay.
type Grace struct {
	Taint       *taint.Applied // the one that evicts; nil if the pod may stay
	Untolerated bool
	Period      time.Duration
}

// GraceOf mirrors the controller's processPodOnNode to the letter: only the
// first matching toleration counts, and a huge period overflows.
func GraceOf(ts *taint.Tolerations, taints []taint.Applied) Grace {
	var shortest *taint.Applied
	seconds := int64(math.MaxInt64)
	for i := range taints {
		t := &taints[i]
		if !t.Evicts() {
			continue
		}
		switch toleration := ts.First(&t.Actual); {
		case toleration == nil:
			return Grace{Taint: t, Untolerated: true}
		case toleration.TolerationSeconds != nil && max(*toleration.TolerationSeconds, 0) < seconds:
			shortest = t
			seconds = max(*toleration.TolerationSeconds, 0)
		}
	}
	if period := time.Duration(seconds) * time.Second; shortest != nil && period >= 0 {
		return Grace{Taint: shortest, Period: period}
	}
	return Grace{}
}

// Basis says how a deadline is known.
type Basis string

// An observed timer was seen to start. An estimated one began unwatched, and can err either way.
const (
	Observed  Basis = "observed"
	Estimated Basis = "estimated"
)

// Timer mirrors the one that the taint eviction controller keeps in memory for
// a pod. It is never changed, only replaced.
type Timer struct {
	Start  time.Time
	Period time.Duration
	Key    string // of the taint that set the deadline
	Basis  Basis
	Known  time.Time // since when the exporter has had it

	// An untolerated taint displaces a running timer. Should the pod outlive that
	// taint, the controller never saw it, and the displaced timer still runs.
	Untolerated bool
	displaced   *Timer

	// Device is nil unless the timer is the device taint controller's.
	Device *DeviceCause
}

// Deadline returns when the pod will be deleted.
func (t *Timer) Deadline() time.Time { return t.Start.Add(t.Period) }

// Due is the deadline for the purpose of alerts. An estimate can be far too
// early, so a pod is overdue only for as long as it has been watched being so.
func (t *Timer) Due() time.Time { return order.Later(t.Deadline(), t.Known) }

// Event is a change to a pod or its node.
type Event struct {
	At time.Time
	// Late marks one that may have happened at any time between NotBefore and At.
	Late      bool
	NotBefore time.Time
}

// Next returns the timer that a pod has after an event. The running one may be nil.
func Next(running *Timer, ts *taint.Tolerations, taints []taint.Applied, e Event) *Timer {
	grace := GraceOf(ts, taints)
	if grace.Taint == nil {
		return nil
	}
	if running != nil && running.Untolerated && !grace.Untolerated {
		running = running.displaced
	}
	if running != nil && running.Untolerated == grace.Untolerated {
		return running // a running timer is left alone, whatever the period is now
	}
	t := &Timer{Start: e.At, Basis: Observed, Known: e.At, Untolerated: grace.Untolerated, displaced: running}
	if e.Late {
		t.Basis = Estimated
		notBefore := order.Later(e.NotBefore, time.Unix(0, 0)) // never the zero time, which Earlier passes over
		t.Start, grace = estimate(ts, taints, grace, order.Earlier(e.At, notBefore))
	}
	t.Period = grace.Period
	t.Key = grace.Taint.Key
	return t
}

// estimate dates a timer that began unwatched: not before the first taint that could start it.
func estimate(ts *taint.Tolerations, taints []taint.Applied, grace Grace, notBefore time.Time) (time.Time, Grace) {
	var oldest time.Time
	for i := range taints {
		if alone := GraceOf(ts, taints[i:i+1]); alone.Taint != nil && alone.Untolerated == grace.Untolerated {
			oldest = order.Earlier(oldest, taints[i].Since)
		}
	}
	start := order.Later(oldest, notBefore)
	// A taint known to have come later found the timer running, and did not shorten it.
	present := slices.DeleteFunc(slices.Clone(taints), func(t taint.Applied) bool {
		return t.Source.Exact() && t.Since.Sub(start) > time.Second
	})
	if then := GraceOf(ts, present); then.Taint != nil && then.Untolerated == grace.Untolerated {
		grace = then
	}
	return start, grace
}

// AfterGap returns what reviews a node's running timers after it changed
// unwatched. rewritten says that its list of taints was written meanwhile.
func AfterGap(before, after []taint.Applied, rewritten bool) func(*Timer, *taint.Tolerations) *Timer {
	lasted := slice.Filter(before, func(t taint.Applied) bool { return t.Evicts() && slices.Contains(after, t) })
	// A taint without timeAdded may have gone and come back, leaving only this trace.
	doubted := rewritten && slices.ContainsFunc(lasted, func(t taint.Applied) bool { return t.Source != taint.FromTimeAdded })
	return func(t *Timer, ts *taint.Tolerations) *Timer {
		switch {
		case t == nil || GraceOf(ts, lasted).Taint == nil:
			return nil
		case doubted && t.Basis == Observed:
			estimated := *t
			estimated.Basis = Estimated
			return &estimated
		}
		return t
	}
}
