package schedule

import (
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// barred returns the nodes where taints keep the pod from the devices that it needs, or nil.
func (q *query) barred() bitset.Set {
	if q.demand == nil || q.demand.fit == nil {
		return nil
	}
	return q.demand.fit.barred
}

// untaintedInUse reports whether a node would be open to the pod if its untainted devices were free.
func (a *assessment) untaintedInUse() bool {
	return a.barred() != nil && a.suitable().And(a.tolerated).Intersects(a.demand.fit.untainted)
}

// deviceCures has for each barred node its own untolerated taints, and those of the devices that the pod would get there.
func (q *query) deviceCures(nodes bitset.Set, freshFrom time.Time) (cures []Cure) {
	for node := range nodes.All() {
		taints := q.pod.Tolerations.Untolerated(q.Nodes[node].Taints)
		for _, b := range q.barredDevices(node) {
			if !slices.ContainsFunc(taints, func(t *taint.Applied) bool { return t.Taint == b.Taint.Taint }) {
				taints = append(taints, &b.Taint.Applied)
			}
		}
		c := Cure{Nodes: []int{node}}
		for i := range taints {
			c.Taints = append(c.Taints, blamedOn([][]*taint.Applied{taints}, i, freshFrom))
			c.Taints[i].ExampleNode = q.Nodes[node].Name
		}
		if len(taints) > 0 {
			cures = append(cures, c)
		}
	}
	return cures
}

// Barred is a device that a request would get, and a taint that keeps it from that.
type Barred struct {
	Device  *device.Device
	Taint   *device.Taint
	Use     record.PodDeviceClaim
	Request *record.DeviceRequest
}

// BarredDevices returns the tainted devices that a pending pod would need on a node.
func (s *Scheduler) BarredDevices(p *record.Pod, node int) []Barred {
	defer s.release(s.used)
	q := s.query(p)
	return q.barredDevices(node)
}

func (q *query) barredDevices(node int) (all []Barred) {
	if q.barred() == nil || !q.barred().Has(node) {
		return nil
	}
	x, wanted := q.devices, q.wantedOn(node)
	picks, _ := x.Allocate(claimsOf(wanted), x.byNode[node], device.Ignoring{Taints: true, Use: !q.demand.fit.free.Has(node)})
	for _, p := range picks {
		for _, t := range x.Barring(p.Request, p.Device) {
			all = append(all, Barred{&x.Devices[p.Device], t, wanted[p.Claim].use, p.Request})
		}
	}
	return all
}
