package eviction

import (
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// DeviceCause is the taint on a device that sets a pod's deadline.
type DeviceCause struct {
	Held  device.Held
	Taint *device.Taint
}

// DeviceGrace mirrors the device taint controller's claimEvictionTime for one taint, as if its effect were
// NoExecute. Unlike on a node, only tolerations that spell out that effect count, and all of those do.
func DeviceGrace(ts *taint.Tolerations, t *device.Taint) (period time.Duration, untolerated, evicts bool) {
	evicting := t.Evicting()
	seconds := int64(math.MaxInt64)
	untolerated = true
	for _, toleration := range ts.List {
		switch {
		case toleration.Effect != corev1.TaintEffectNoExecute || !evicting.ToleratedBy(toleration):
		case toleration.TolerationSeconds == nil:
			return 0, false, false
		default:
			seconds = min(seconds, max(*toleration.TolerationSeconds, 0))
			untolerated = false
		}
	}
	if untolerated {
		return 0, true, true
	}
	// A huge period overflows, there as here. One that comes out negative has passed already.
	return max(time.Duration(seconds)*time.Second, 0), false, true
}

// DeviceTimer returns the earliest deadline that NoExecute taints set for the holder of some devices, or nil.
// It follows from the objects alone, so it is exact whenever the exporter began to look.
func DeviceTimer(held []device.Held, taintsOf func(record.DeviceID) []*device.Taint) (earliest *Timer) {
	for _, h := range held {
		for _, t := range taintsOf(h.DeviceID) {
			period, untolerated, evicts := DeviceGrace(h.Tolerations, t)
			if !t.Evicts() || !evicts {
				continue
			}
			timer := &Timer{
				Start:       t.Since,
				Period:      period,
				Key:         t.Key,
				Basis:       Observed,
				Untolerated: untolerated,
				Device:      &DeviceCause{h, t},
			}
			if !t.Source.Exact() {
				timer.Basis = Estimated
			}
			earliest = Earliest(earliest, timer)
		}
	}
	return earliest
}

// Earliest returns the timer that runs out first. Either may be nil.
func Earliest(a, b *Timer) *Timer {
	if a == nil || b != nil && b.Deadline().Before(a.Deadline()) {
		return b
	}
	return a
}
