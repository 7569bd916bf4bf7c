package explain

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// addHeldDevices adds the taints of a bound pod's devices.
func (x *Explainer) addHeldDevices(e *Pod) {
	x.noteUnreadableDevices(e)
	for _, held := range device.HeldBy(e.Pod, x.snapshot.Objects) {
		for _, t := range x.snapshot.Devices.TaintsOf(held.DeviceID) {
			shown := PodTaint{Applied: t.Applied, Nodes: 1, Device: held.String()}
			counting := slice.Filter(held.Tolerations.List, func(toleration corev1.Toleration) bool {
				return t.ToleratedBy(toleration) && (!t.Evicts() || toleration.Effect != "")
			})
			if len(counting) > 0 {
				shown.Toleration = new(x.shownToleration(slices.MinFunc(counting, byPrecedence)))
			}
			e.Taints = append(e.Taints, shown)
			if e.Pod.Live() {
				x.noteHeldTaint(e, held, t)
			}
		}
	}
}

// holdsEvictingDevice is for a pod with no timer, which then has that device as an extended resource.
func (x *Explainer) holdsEvictingDevice(p *record.Pod) bool {
	held := device.HeldBy(p, x.snapshot.Objects)
	return p.Bound() && eviction.DeviceTimer(held, x.snapshot.Devices.TaintsOf) != nil
}

// byPrecedence puts first a toleration without seconds, and then the shortest.
func byPrecedence(a, b corev1.Toleration) int {
	if a.TolerationSeconds == nil || b.TolerationSeconds == nil {
		return order.Bools(a.TolerationSeconds != nil, b.TolerationSeconds != nil)
	}
	return cmp.Compare(*a.TolerationSeconds, *b.TolerationSeconds)
}

// noteHeldTaint is for a taint that evicts the pod, or would if its rule had the effect NoExecute.
func (x *Explainer) noteHeldTaint(e *Pod, held device.Held, t *device.Taint) {
	period, untolerated, evicts := eviction.DeviceGrace(held.Tolerations, t)
	dryRun := t.Rule != "" && !t.Blocks()
	if !evicts || !t.Evicts() && !dryRun {
		return
	}
	asked := held.Asked().List
	var note Note
	switch {
	case dryRun:
		note = RuleWouldEvict{t.Rule, period}
	case held.Use.Extended:
		note = ExtendedResourceTainted{held.String(), t.Taint}
	case len(held.Tolerations.List) == 0 && slices.ContainsFunc(asked, t.ToleratedBy):
		note = TolerationNotCopied{held.Claim.Name, t.Key}
	}
	// Several devices of one claim often have the same taint.
	if note != nil && !slices.Contains(e.Notes, note) {
		e.note(note)
	}
	if untolerated {
		e.addNearMisses(x.deviceNearMisses(e.Pod.Tolerations.List, asked, t.Evicting()))
	}
}

func (x *Explainer) addDeviceCountdown(e *Pod) {
	held := e.Timer.Device.Held
	cause := e.Timer.Device.Taint
	if x.overdue(e.Timer) {
		e.note(Overdue{OnDevice: true})
	}
	if !cause.Bars(held.Asked()) && e.Pod.Workload.Name != "" {
		e.note(MayGetDeviceAgain{})
	}
	e.Fixes = x.countdownFixes(e.Pod, site{devices: []taintedDevice{
		{id: held.DeviceID, taint: cause, claim: held.Use, request: held.Request, tolerations: held.Asked().List},
	}})
}

// noteUnreadableDevices keeps "no taint evicts it" from speaking for devices that were not looked at.
func (x *Explainer) noteUnreadableDevices(e *Pod) {
	if !e.Pod.Live() || !e.Pod.Bound() || len(e.Pod.ResourceClaims()) == 0 {
		return
	}
	for _, kind := range []string{string(record.ResourceClaims), string(record.ResourceSlices), string(record.DeviceTaintRules)} {
		if _, known := x.snapshot.Objects[kind]; !known {
			e.note(DevicesUnchecked{Resource: kind})
			return
		}
	}
}
