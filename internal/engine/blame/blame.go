package blame

import (
	"encoding/binary"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/intern"
	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Metrics and alerts blame this many cures at most, and this many values of one key.
const (
	maxCures  = 3
	maxValues = 3
)

// Blame is the taints that keep a pod pending. Pods with the same blame share one.
type Blame struct {
	// Taints is bounded, for metrics and alerts, and in order.
	Taints []Blamed
	// All has every taint of a node that is to blame, by its place in the index's Shown. It may be nil.
	All bitset.Set
}

var noBlame = &Blame{}

// finding is what comes of some suspects.
type finding struct {
	*Blame
	// rank is that of the blamed cures.
	rank rank
	// closedSince is the first arrival of a taint in any cure, and urgentSince that in a cure of the first rank.
	closedSince, urgentSince time.Time
}

func (f *finding) blamesAny() bool { return len(f.Taints) > 0 }

// find is shared by all the pods that ask the same, since it may take a look at every node.
func (x *assessment) find(s suspects) *finding {
	type question struct {
		suspects      intern.Digest
		worst         rank
		joint         bool
		tolerations   *taint.Tolerations
		staleArrivals int
		devices       intern.Digest
	}
	x.encoded = binary.AppendUvarint(x.encoded[:0], uint64(len(s.pools)))
	for _, p := range s.pools {
		x.encoded = binary.AppendUvarint(x.encoded, uint64(p.index))
	}
	x.encoded = s.nodes.AppendTo(x.encoded)
	key := intern.Of(question{
		suspects:      intern.Bytes(x.encoded),
		worst:         s.worst,
		joint:         s.joint,
		tolerations:   x.pod.Tolerations,
		staleArrivals: x.staleArrivals(x.pod),
		devices:       x.DeviceShape(x.pod),
	})
	found := x.findings[key]
	if found == nil {
		found = x.newFinding(s)
		x.findings[key] = found
	}
	return found
}

func (x *assessment) newFinding(s suspects) *finding {
	cures := x.curesOf(s)
	if len(cures) == 0 {
		return &finding{Blame: noBlame}
	}
	f := &finding{Blame: &Blame{}}
	for _, c := range cures {
		for i := range c.Taints {
			f.closedSince = order.Earlier(f.closedSince, c.Taints[i].Since)
			if c.rank() == transientRank {
				f.urgentSince = order.Earlier(f.urgentSince, c.Taints[i].Since)
			}
		}
	}
	cures = likeliest(cures)
	f.rank = cures[0].rank()
	f.All = x.nodeTaintsOf(cures)
	f.Taints = bounded(folded(cures, x.Taints.Fold), x.pod.Tolerations)
	return f
}

// nodeTaintsOf returns Blame.All.
func (a *Analyzer) nodeTaintsOf(cures []Cure) bitset.Set {
	shown := bitset.New(len(a.Taints.Shown))
	for _, c := range cures {
		for i := range c.Taints {
			if t := &c.Taints[i]; t.On() == OnNode {
				shown.Add(a.Taints.ShownOf[a.Taints.ID(&t.Applied)])
			}
		}
	}
	return shown
}

// bounded returns the taints of the few cures that metrics and alerts name.
func bounded(cures []Cure, ts *taint.Tolerations) []Blamed {
	if len(cures) > maxCures {
		shown := slice.Map(TaintsOf(cures), func(b Blamed) taint.Taint { return b.Taint })
		cures = folded(byRelevance(cures, ts), taint.Folding(shown, maxValues))
	}
	return TaintsOf(slice.First(cures, maxCures))
}
