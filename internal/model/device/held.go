package device

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Held is a device that a claim holds for a pod.
type Held struct {
	record.AllocatedDevice
	Claim *record.ResourceClaim
	Use   record.PodDeviceClaim
}

// Asked returns the tolerations of the request that the device serves.
func (h Held) Asked() *taint.Tolerations {
	for _, r := range slices.Concat(h.Claim.Requests...) {
		if r.Name == h.Request {
			return r.Tolerations
		}
	}
	return h.Tolerations
}

// HeldBy returns the devices that are reserved for a pod.
func HeldBy(p *record.Pod, objects record.Objects) (all []Held) {
	for _, use := range p.ResourceClaims() {
		claims, _ := record.ResourceClaims.In(objects)
		c := claims[record.Key{Namespace: p.Namespace(), Name: use.Name}]
		if c == nil || !c.Serves(p) {
			continue
		}
		if use.Template != "" && c.MadeForAnother(p) {
			continue
		}
		for _, d := range c.Allocation.Devices {
			all = append(all, Held{AllocatedDevice: d, Claim: c, Use: use})
		}
	}
	return all
}
