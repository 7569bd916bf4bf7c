package state

import (
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Joining is how long after its creation a node may still be given the taints of its pool.
const Joining = 2 * time.Minute

// dated describes the taints of a node's next record. Those that were there
// before keep their age, unless they now state another one themselves.
func (s *State) dated(n *Node, next *record.Node, seen Seen, listed bool) []taint.Applied {
	return slice.Map(next.Taints, func(t corev1.Taint) taint.Applied {
		fresh := s.catalogue.Describe(t, s.options.RedactValues)
		if known := find(n.Taints, fresh.Actual); known != nil && !statesAnotherTime(t, n.Record) {
			return *known
		}
		fresh.Since, fresh.Source = s.arrival(t, next, seen)
		// A time in the future comes from a wrong clock: the taint is here now.
		fresh.Since = order.Earlier(fresh.Since, seen.At)
		fresh.SetBy = setter(&fresh, next, listed)
		longAfterJoining := fresh.Since.Sub(next.Created) > Joining
		seenInService := !seen.Late && n.inService()
		fresh.OnRunningNode = fresh.Source.Exact() && (longAfterJoining || seenInService)
		return fresh
	})
}

// statesAnotherTime reports a taint whose timeAdded is not the one that it had on the node before.
func statesAnotherTime(t corev1.Taint, before *record.Node) bool {
	isSame := func(old corev1.Taint) bool { return old.MatchTaint(&t) && old.TimeAdded.Equal(t.TimeAdded) }
	return !t.TimeAdded.IsZero() && !slices.ContainsFunc(before.Taints, isSame)
}

// setter returns the field manager that added a taint, or "".
//
// The list of taints has one owner: whoever changed it last, be it to remove another taint. A watch event
// is that very change. Of a listed node more must be known.
func setter(t *taint.Applied, n *record.Node, listed bool) string {
	w := n.WriteOf(t.Taint)
	cameWithWrite := t.Source.Exact() && w.At.Sub(t.Since).Abs() <= time.Second
	hasOwnField := t.IsCordon() && w == n.CordonWrite
	cameWithNode := w.At.Equal(n.Created)
	if !listed || hasOwnField || w.Declared || cameWithWrite || cameWithNode {
		return w.Manager
	}
	return ""
}

func (n *Node) inService() bool {
	isStarting := slices.ContainsFunc(n.Taints, func(t taint.Applied) bool { return t.Class == taint.Startup })
	return n.Record != nil && !n.IsDown() && !isStarting
}

func find(taints []taint.Applied, actual corev1.Taint) *taint.Applied {
	for i := range taints {
		if taints[i].Actual == actual {
			return &taints[i]
		}
	}
	return nil
}

func (s *State) arrival(t corev1.Taint, n *record.Node, seen Seen) (time.Time, taint.AgeSource) {
	if !t.TimeAdded.IsZero() {
		return t.TimeAdded.Time, taint.FromTimeAdded
	}
	if s.catalogue.Lookup(t.Key).Value == taint.UnixTime {
		// Ten digits: anything else is not a time of this era, in seconds.
		if seconds, err := strconv.ParseInt(t.Value, 10, 64); err == nil && seconds >= 1e9 && seconds < 1e10 {
			return time.Unix(seconds, 0), taint.FromValue
		}
	}
	if !seen.Late {
		return seen.At, taint.FromObservation
	}
	if written := n.WriteOf(taint.Taint{Key: t.Key, Effect: t.Effect}).At; !written.IsZero() {
		return written, taint.FromManagedFields
	}
	if seen.saved {
		return seen.At, taint.Undated
	}
	return seen.At, taint.FromFirstSight
}
