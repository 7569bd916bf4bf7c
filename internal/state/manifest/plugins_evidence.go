package manifest

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/utils/ptr"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// podEvidence says whether a plugin was on when some pod was made.
type podEvidence struct {
	on      bool
	created time.Time
}

// evidenceByPlugin keeps the newest for each plugin, since one may have been turned on or off. Of two equally new, off wins.
type evidenceByPlugin map[Plugin]podEvidence

func (e evidenceByPlugin) add(plugin Plugin, on bool, p *record.Pod) {
	known, isKnown := e[plugin]
	isNewer := p.Created().After(known.created)
	winsTie := p.Created().Equal(known.created) && !on
	if !isKnown || isNewer || winsTie {
		e[plugin] = podEvidence{on: on, created: p.Created()}
	}
}

// shownByPods has no evidence for PodNodeSelector: a pod without its namespace's selector may be older than that.
func (a *Admitter) shownByPods(cluster *state.Snapshot) evidenceByPlugin {
	shown := evidenceByPlugin{}
	for p := range cluster.Pods() {
		if slices.ContainsFunc(p.Tolerations.List, func(t corev1.Toleration) bool { return comparesNumbers(&t) }) {
			shown.add(ComparisonOperators, true, p)
		}
		for _, request := range p.Requests.Amounts {
			isCPUOrMemory := request.Name == corev1.ResourceCPU || request.Name == corev1.ResourceMemory
			switch {
			case isExtendedResource(request.Name):
				a.examine(shown, p, ExtendedResourceToleration, noScheduleToleration(string(request.Name)))
			// A DaemonSet's pods have that toleration from their controller.
			case isCPUOrMemory && request.Value > 0 && !p.PerNode():
				a.examine(shown, p, PodTolerationRestriction, noScheduleToleration(corev1.TaintNodeMemoryPressure))
			}
		}
	}
	return shown
}

// examine takes a pod to which the plugin would have added a toleration.
//
// People write such tolerations too. But theirs stand before the default one for
// unreachable nodes, and a plugin's after it. A pod that lacks that one was written by hand.
func (a *Admitter) examine(shown evidenceByPlugin, p *record.Pod, plugin Plugin, added corev1.Toleration) {
	list := p.Tolerations.List
	defaultAt := slices.IndexFunc(list, func(t corev1.Toleration) bool { return t.Key == corev1.TaintNodeUnreachable })
	switch {
	case defaultAt < 0:
	case !anyCovers(list, added):
		shown.add(plugin, false, p)
	case isDefaultToleration(list[defaultAt]) && slices.Index(list, added) > defaultAt && !a.anyRuntimeClassAdds(added):
		shown.add(plugin, true, p)
	}
}

func isDefaultToleration(t corev1.Toleration) bool {
	return ptr.Deref(t.TolerationSeconds, 0) == defaultTolerationPeriod
}

func (a *Admitter) anyRuntimeClassAdds(t corev1.Toleration) bool {
	return slices.ContainsFunc(a.RuntimeClasses.Items, func(class nodev1.RuntimeClass) bool {
		return class.Scheduling != nil && slices.Contains(class.Scheduling.Tolerations, t)
	})
}
