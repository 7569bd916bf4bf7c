package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// addHeldDevices adds the taints of a bound pod's devices.
func (q *Question) addHeldDevices(e *api.PodExplanation, p *record.Pod) {
	for _, h := range device.HeldBy(p, q.Objects) {
		for _, t := range q.Devices.TaintsOf(h.DeviceID) {
			counts := slice.Filter(h.Tolerations.List, func(toleration corev1.Toleration) bool {
				return t.ToleratedBy(toleration) && (!t.Evicts() || toleration.Effect != "")
			})
			shown := api.PodTaint{AgedTaint: aged(&t.Applied), Nodes: 1, Device: h.String(), Tolerated: len(counts) > 0}
			if shown.Tolerated {
				shown.Toleration = q.showToleration(new(slices.MinFunc(counts, byPrecedence)))
			}
			e.Taints = append(e.Taints, shown)
			if p.Live() {
				q.noteHeldTaint(e, p, h, t)
			}
		}
	}
}

// byPrecedence puts first a toleration without seconds, and then the shortest.
func byPrecedence(a, b corev1.Toleration) int {
	if a.TolerationSeconds == nil || b.TolerationSeconds == nil {
		return order.Bools(a.TolerationSeconds != nil, b.TolerationSeconds != nil)
	}
	return cmp.Compare(*a.TolerationSeconds, *b.TolerationSeconds)
}

func (q *Question) noteHeldTaint(e *api.PodExplanation, p *record.Pod, h device.Held, t *device.Taint) {
	period, untolerated, evicts := eviction.DeviceGrace(h.Tolerations, t)
	rehearsal := t.Rule != "" && !t.Blocks()
	if !evicts || !t.Evicts() && !rehearsal {
		return
	}
	note := func(format string, args ...any) { e.Notes = appendNew(e.Notes, fmt.Sprintf(format, args...)) }
	switch asked := h.Asked(); {
	case rehearsal && period == 0:
		note("The DeviceTaintRule %s has the effect None. With NoExecute it would evict the pod at once.", t.Rule)
	case rehearsal:
		note("The DeviceTaintRule %s has the effect None. With NoExecute it would evict the pod after %ds.", t.Rule, int64(period.Seconds()))
	case h.Use.Extended:
		note("Its device %s has the taint %s. The claim behind an extended resource tolerates nothing, but not every release evicts for it.", h, t.Taint)
	case len(h.Tolerations.List) == 0 && slices.ContainsFunc(asked.List, t.ToleratedBy):
		note("Its claim %s asks to tolerate %s, but eviction reads the copy in the claim's allocation, which the scheduler of Kubernetes 1.34 leaves empty.", h.Claim.Name, t.Key)
	}
	if untolerated {
		q.addDeviceNearMisses(e, p, h.Asked(), t.Evicting())
	}
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// addDeviceNearMisses is for a taint that a request's tolerations do not protect the pod from.
func (q *Question) addDeviceNearMisses(e *api.PodExplanation, p *record.Pod, ts *taint.Tolerations, t *device.Taint) {
	add := func(kind taint.MissKind, toleration corev1.Toleration, problem string) {
		miss := q.nearMiss(kind, &toleration, t.Taint, problem)
		if kind != "" && !slices.ContainsFunc(e.NearMisses, func(m api.NearMiss) bool { return m.Message == miss.Message }) {
			e.NearMisses = append(e.NearMisses, miss)
		}
	}
	for _, toleration := range ts.List {
		if t.Evicts() && toleration.Effect == "" && t.ToleratedBy(toleration) {
			add(taint.EmptyEffect, toleration, "unlike on a node, a toleration stops an eviction from a device only if it has the effect NoExecute")
		} else {
			kind, problem := shortfall(&toleration, &t.Applied)
			add(kind, toleration, problem)
		}
	}
	for _, toleration := range p.Tolerations.List {
		if toleration.Key == t.Key {
			add(taint.OnPod, toleration, "it is the pod's, and for a device only those of the claim count")
		}
	}
}

func deviceCountdownSummary(t *eviction.Timer) string {
	if t.Untolerated {
		return fmt.Sprintf("Its claim does not tolerate the NoExecute taint %s on the device %s, so it is evicted at once.", t.Key, t.Device.Held)
	}
	return fmt.Sprintf("Its claim tolerates the NoExecute taint %s on the device %s for %ds, and it is then evicted. Disruption budgets do not apply.",
		t.Key, t.Device.Held, int64(t.Period.Seconds()))
}

func (q *Question) explainDeviceCountdown(e *api.PodExplanation, p *record.Pod, n *state.Node) {
	t := n.Timers[p]
	held, cause := t.Device.Held, t.Device.Taint
	if q.Head.Synced && q.SecondsUntil(t.Deadline()) == 0 {
		e.Notes = append(e.Notes, "The deadline has passed, and the pod is still there. The controller manager may be behind, down, or running without its device taint eviction controller.")
	}
	if !cause.Bars(held.Asked()) && p.Workload.Name != "" {
		e.Notes = append(e.Notes, "Its claim may still be allocated this device, so a replacement may get it and be evicted again.")
	}
	e.Fixes = append(deviceTaintFixes([]*device.Taint{cause}, held.DeviceID), q.claimFix(held.Use, held.Request, held.Asked(), []*device.Taint{cause}))
}

// laterDeadline is for a pod that both controllers count down.
func laterDeadline(p *record.Pod, n *state.Node) []string {
	later, on := n.NodeTimer(p), "its node"
	if later == n.Timers[p] {
		later, on = n.DeviceTimer(p), "one of its devices"
	}
	if later == nil {
		return nil
	}
	return []string{fmt.Sprintf("The taint %s on %s sets a later deadline, at %s.", later.Key, on, Stamp(later.Deadline()).Format(time.RFC3339))}
}

func (x *pending) noteDeviceDoubt() {
	if why := DeviceDoubt(x.scheduler.DeviceDoubt(x.pod)); why != "" {
		x.out.Notes = append(x.out.Notes, "Its device claims cannot be fully judged: "+why+".")
	}
}

func (x *pending) blamesDevices() bool {
	return slices.ContainsFunc(x.Cures[0].Taints, func(b schedule.Blamed) bool { return b.Class == taint.Device })
}

func (x *pending) addDeviceMisses(blamed *schedule.Blamed) {
	node, _ := x.scheduler.Index(blamed.ExampleNode)
	for _, b := range x.scheduler.BarredDevices(x.pod, node) {
		if b.Taint.Taint == blamed.Taint {
			x.addDeviceNearMisses(x.out, x.pod, b.Request.Tolerations, b.Taint)
		}
	}
}

// deviceFixes are the ways past a cure that has device taints, on its first node.
func (x *pending) deviceFixes(cure schedule.Cure) []api.Fix {
	n, barred := x.scheduler.Nodes[cure.Nodes[0]], x.scheduler.BarredDevices(x.pod, cure.Nodes[0])
	taintOf := func(b schedule.Barred) *device.Taint { return b.Taint }
	fixes := deviceTaintFixes(slice.Map(barred, taintOf), barred[0].Device.ID())
	for len(barred) > 0 {
		first := barred[0]
		same := func(b schedule.Barred) bool { return b.Use == first.Use && b.Request == first.Request }
		if !first.Use.Extended {
			fixes = append(fixes, x.claimFix(first.Use, first.Request.Name, first.Request.Tolerations, slice.Map(slice.Filter(barred, same), taintOf)))
		}
		barred = slices.DeleteFunc(barred, same)
	}
	if own := x.pod.Tolerations.Untolerated(n.Taints); len(own) > 0 {
		fixes = append(fixes, x.TolerationFix(x.pod, own, "Whichever you choose, the node's own taints are in the way too. If the pod belongs there, give its template these tolerations."))
	}
	return fixes
}

// deviceTaintFixes point at where the taints come from.
func deviceTaintFixes(taints []*device.Taint, example record.DeviceID) (fixes []api.Fix) {
	var rules []string
	for _, t := range taints {
		switch {
		case t.Rule != "":
			rules = appendNew(rules, shellWord(t.Rule))
		case fixes == nil:
			fixes = []api.Fix{{
				Kind: api.Investigate, Description: fmt.Sprintf("The driver set %s, and removes it when the device recovers. Find out what is wrong with %s.", t.Key, example),
				Text: "kubectl get resourceslices --output yaml --field-selector " + shellWord("spec.driver="+example.Driver),
			}}
		}
	}
	if rules != nil {
		fixes = append(fixes, api.Fix{
			Kind: api.RunCommand, Description: "If the devices are fit for use, delete the rule that taints them.", Text: "kubectl delete devicetaintrule " + strings.Join(rules, " "),
		})
	}
	return fixes
}

func (q *Question) claimFix(use record.PodDeviceClaim, request string, ts *taint.Tolerations, taints []*device.Taint) api.Fix {
	var distinct []*taint.Applied
	for _, t := range taints {
		if !slices.ContainsFunc(distinct, func(u *taint.Applied) bool { return u.Taint == t.Taint }) {
			distinct = append(distinct, &t.Applied)
		}
	}
	ts = &taint.Tolerations{List: slice.Filter(ts.List, func(old corev1.Toleration) bool { // without those that the new ones replace
		return !slices.ContainsFunc(taints, func(t *device.Taint) bool { return old.Key == t.Key && old.Effect == t.Effect && t.ToleratedBy(old) })
	})}
	where := "ResourceClaim " + use.Name
	if use.Template != "" {
		where = "ResourceClaimTemplate " + use.Template
	}
	return q.tolerationFix(api.TolerateDevice, ts, distinct, fmt.Sprintf(
		"If new pods may use such a device, give the request %s of the %s these tolerations. That object cannot be edited, so create it anew.", request, where))
}
