package explain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// A site is where taints stand in a pod's way: on nodes, on devices, or on a pool, which has neither.
// Wherever they are, there are three things to do: investigate, remove them, or tolerate them.
type site struct {
	nodes []string
	// taints are those of the nodes or the pool. The fresh among them came shortly before the trouble.
	taints []*taint.Applied
	fresh  []taint.Taint
	// readyAgain says that the node has recovered, so that the taint which marks it as down is only left over.
	readyAgain bool

	devices []taintedDevice
}

// taintedDevice is a taint on a device that a request of a claim has, or would get.
type taintedDevice struct {
	id          record.DeviceID
	taint       *device.Taint
	claim       record.PodDeviceClaim
	request     string
	tolerations []corev1.Toleration // the request's
}

// investigate points at whoever set the taints, or should have removed them.
func (s site) investigate() (fixes []Fix) {
	byDriver := func(d taintedDevice) bool { return d.taint.Rule == "" }
	if i := slices.IndexFunc(s.devices, byDriver); i >= 0 {
		fixes = append(fixes, InspectDevice{s.devices[i].id, s.devices[i].taint.Key})
	}
	if len(s.nodes) == 0 {
		return fixes
	}
	node := s.nodes[0]
	overdue := slice.Filter(s.taints, func(t *taint.Applied) bool { return hasRemover(t) && !s.isLeftOver(t) })
	cordoned := slices.ContainsFunc(s.taints, (*taint.Applied).IsCordon)
	switch {
	case len(overdue) > 0:
		fixes = append(fixes, AskRemover{node, overdue})
	case cordoned && slices.ContainsFunc(s.taints, isLasting):
		fixes = append(fixes, AskWhomReserved{node})
	case len(s.fresh) > 0:
		fixes = append(fixes, AskWhoTainted{node, s.fresh})
	}
	return fixes
}

func (s site) isLeftOver(t *taint.Applied) bool { return s.readyAgain && t.MarksDown() }

// hasRemover reports a taint that something else should take away. A cordon and out-of-service are the operator's own to remove.
func hasRemover(t *taint.Applied) bool {
	if t.IsCordon() || t.Key == corev1.TaintNodeOutOfService {
		return false
	}
	return t.FollowsCondition() || t.RemovedBy != "" || isStartup(t)
}

// remove offers nothing where a taint is permanent by design, or its controller would put it back.
func (s site) remove(endsCountdown bool) []Fix {
	if len(s.devices) > 0 {
		return s.deleteRules()
	}
	removable := func(t *taint.Applied) bool {
		comesBack := t.Class == taint.Disruption || t.FollowsCondition() && !s.isLeftOver(t)
		return t.IsCordon() || t.Class != taint.Dedicated && !comesBack
	}
	if len(s.nodes) == 0 || len(s.taints) == 0 || !slice.Every(s.taints, removable) {
		return nil
	}
	nodes := FirstFew(s.nodes)
	// A file can name a node "x:NoExecute", which kubectl taint would take for a taint to put on the nodes before it.
	if !slice.Every(nodes, func(name string) bool { return len(validation.IsDNS1123Subdomain(name)) == 0 }) {
		nodes = nodes[:1]
	}
	return []Fix{RemoveTaints{nodes, len(s.nodes), taint.Shown(s.taints), endsCountdown}}
}

func (s site) deleteRules() []Fix {
	var rules []string
	for _, d := range s.devices {
		if d.taint.Rule != "" {
			rules = slice.AppendNew(rules, d.taint.Rule)
		}
	}
	if len(rules) == 0 {
		return nil
	}
	return []Fix{DeleteRules{rules}}
}

// tolerate offers tolerations for the devices' taints to the pod's claims, and for the others to its template.
func (x *Explainer) tolerate(s site, written []corev1.Toleration, when TolerateWhen) []Fix {
	fixes := x.tolerateDevices(s.devices)
	if list, sound := x.tolerations(s.taints, written); sound {
		fixes = append(fixes, TolerateOnPod{list, when})
	}
	return fixes
}

// tolerateDevices has one fix for each request. The claim behind an extended resource is nobody's to edit.
func (x *Explainer) tolerateDevices(devices []taintedDevice) (fixes []Fix) {
	for i, d := range devices {
		sameRequest := func(other taintedDevice) bool { return other.claim == d.claim && other.request == d.request }
		if d.claim.Extended || slices.ContainsFunc(devices[:i], sameRequest) {
			continue
		}
		var taints []*taint.Applied
		kept := slices.Clone(d.tolerations)
		for _, other := range slice.Filter(devices, sameRequest) {
			t := other.taint
			if !slices.Contains(taint.Shown(taints), t.Taint) {
				taints = append(taints, &t.Applied)
			}
			// On a device the shortest period counts, so an old toleration would undo the new one.
			kept = slices.DeleteFunc(kept, func(old corev1.Toleration) bool {
				return old.Key == t.Key && old.Effect == t.Effect && t.ToleratedBy(old)
			})
		}
		if list, sound := x.tolerations(taints, kept); sound {
			fixes = append(fixes, TolerateOnClaim{list, d.claim, d.request})
		}
	}
	return fixes
}

// tolerations makes every list that is offered. None is sound for a dead node:
// a pod that tolerates its taints is bound to a node that cannot run it, or never leaves one.
func (x *Explainer) tolerations(taints []*taint.Applied, kept []corev1.Toleration) (list Tolerations, sound bool) {
	if len(taints) == 0 || slices.ContainsFunc(taints, marksDead) {
		return Tolerations{}, false
	}
	list.New = slice.Map(taints, (*taint.Applied).Toleration)
	list.Kept = slice.Map(kept, x.shownToleration)
	return list, true
}

func marksDead(t *taint.Applied) bool {
	return t.MarksDown() || t.Key == corev1.TaintNodeOutOfService || t.Key == taint.ShutdownKey
}
