package analysis

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// StrandReason says why a pod will not leave a dead node.
type StrandReason string

// The reasons for which pods are stranded.
const (
	ToleratesForever StrandReason = "tolerates_forever"
	// NoEvictionTaint: when most nodes die at once, the node controller holds the NoExecute taint back.
	NoEvictionTaint StrandReason = "no_eviction_taint"
	// StuckTerminating: no kubelet is there to confirm the deletion.
	StuckTerminating StrandReason = "stuck_terminating"
)

// Stranding is a dead node and the pods that will not leave it.
type Stranding struct {
	Node    string
	Planned bool
	Since   time.Time
	Pods    []StrandedPod // by namespace, reason and name
}

// StrandedPod is one of those pods.
type StrandedPod struct {
	PodID
	Reason StrandReason
}

// death returns since when the node has been unreachable or not ready, zero if
// it is neither, and whether that evicts.
func (h *host) death() (since time.Time, evicts bool) {
	for _, t := range h.taints {
		if t.Blocks() && (t.Key == corev1.TaintNodeUnreachable || t.Key == corev1.TaintNodeNotReady) {
			since, evicts = earlier(since, t.Since), evicts || t.Effect == corev1.TaintEffectNoExecute
		}
	}
	return since, evicts
}

// stranded returns why and since when a pod will not leave its node, or "".
func (h *host) stranded(p *Pod) (StrandReason, time.Time) {
	died, evicts := h.death()
	switch {
	case died.IsZero() || p.timer != nil || p.is(finished) || p.perNode():
		return "", time.Time{}
	case p.is(terminating):
		return StuckTerminating, later(died, p.deleted.time())
	case evicts:
		return ToleratesForever, later(died, p.since.time())
	}
	return NoEvictionTaint, later(died, p.since.time())
}

func (s *State) strandings(f *fleet, now time.Time) (all []Stranding) {
	for _, n := range f.sites {
		if died, _ := n.death(); died.IsZero() {
			continue
		}
		found := Stranding{Node: n.name, Planned: n.planned(now)}
		for _, p := range n.pods {
			if reason, since := n.stranded(p); reason != "" && s.reports(p) {
				found.Pods, found.Since = append(found.Pods, StrandedPod{p.id(), reason}), earlier(found.Since, since)
			}
		}
		slices.SortFunc(found.Pods, func(a, b StrandedPod) int {
			return cmp.Or(cmp.Compare(a.Workload.Namespace, b.Workload.Namespace), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Name, b.Name))
		})
		if len(found.Pods) > 0 {
			all = append(all, found)
		}
	}
	return all
}
