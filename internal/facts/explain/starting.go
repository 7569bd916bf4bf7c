package explain

import (
	"slices"
	"strings"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// slowStart is how long a virtual node may take to start a pod that it will start.
const slowStart = 5 * time.Minute

// startObstacle is what keeps a bound pod from starting. Its Kind says which other fields are set.
type startObstacle struct {
	Cause
	// holder keeps the pod's volume on a dead node.
	holder *record.Pod
}

// obstacleToStart returns nil if the pod has started, or if nothing is known to keep it from that.
func (x *Explainer) obstacleToStart(p *record.Pod, n *state.Node) *startObstacle {
	if !p.NotStarted() || n.Record == nil || n.IsDown() {
		return nil
	}
	for _, claim := range p.Claims {
		if holder := x.volumeHolders()[record.Key{Namespace: p.Namespace(), Name: claim.Name}]; holder != nil {
			return &startObstacle{Cause{Kind: VolumeOnDeadNode, Node: holder.Node()}, holder}
		}
	}
	if _, isVirtual := n.Record.Virtual(); isVirtual {
		if p.Scheduler == schedule.FargateScheduler || x.now.Sub(p.Since()) < slowStart {
			return nil
		}
		return &startObstacle{Cause: Cause{Kind: OnVirtualNode, Node: n.Name}}
	}
	if driver := x.missingDriver(p); driver != "" {
		return &startObstacle{Cause: Cause{Kind: DriverMissing, Node: n.Name, Driver: driver}}
	}
	return nil
}

// volumeHolders has, for each claim whose volume stays attached to a dead node, the pod that has it there.
func (x *Explainer) volumeHolders() map[record.Key]*record.Pod {
	if x.holders != nil {
		return x.holders
	}
	x.holders = map[record.Key]*record.Pod{}
	for _, n := range x.snapshot.Nodes {
		if !n.IsDown() {
			continue
		}
		for _, p := range n.Pods {
			if p.Is(record.Finished) {
				continue
			}
			for _, claim := range report.HeldVolumes(x.snapshot.Objects, p) {
				x.holders[record.Key{Namespace: p.Namespace(), Name: claim}] = p
			}
		}
	}
	return x.holders
}

// missingDriver returns a CSI driver that the pod's volumes need and that has not registered on its node, or "".
func (x *Explainer) missingDriver(p *record.Pod) string {
	csiNodes, _ := record.CSINodes.In(x.snapshot.Objects)
	registered := csiNodes[record.Key{Name: p.Node()}]
	if registered == nil {
		return ""
	}
	needed := slices.Clone(p.InlineDrivers)
	for _, mounted := range p.Claims {
		if _, volume := report.BoundVolume(x.snapshot.Objects, p, mounted.Name); volume != nil && volume.Driver != "" {
			needed = append(needed, volume.Driver)
		}
	}
	for _, driver := range needed {
		if !slices.Contains(registered.Drivers, driver) {
			return driver
		}
	}
	return ""
}

func (x *Explainer) explainStart(e *Pod, n *state.Node) {
	obstacle := x.obstacleToStart(e.Pod, n)
	e.Cause = obstacle.Cause
	switch obstacle.Kind {
	case VolumeOnDeadNode:
		e.Fixes = strandedFixes(obstacle.holder, obstacle.Node)
	case OnVirtualNode:
		label, _ := n.Record.Virtual()
		e.Fixes = []Fix{InspectPod{e.Pod}, AvoidVirtualNodes{label}}
	default:
		x.suspectDriverAgent(e, n, obstacle.Driver)
	}
}

// suspectDriverAgent looks among the DaemonSets that are kept off a node for the one that runs a driver. Only its name tells.
func (x *Explainer) suspectDriverAgent(e *Pod, n *state.Node, driver string) {
	vendor, _, _ := strings.Cut(driver, ".")
	likeness := func(d Daemon) int {
		return slice.Count([]string{vendor, "csi"}, func(hint string) bool { return strings.Contains(d.Name, hint) })
	}
	daemons := x.daemonsOf(&n.Node)
	suspects := slice.Filter(daemons, func(d Daemon) bool { return d.excluded() && likeness(d) > 0 })
	if len(suspects) == 0 {
		e.Fixes = []Fix{InspectDriver{n.Name, driver}}
		return
	}
	likeliest := slices.MaxFunc(suspects, func(a, b Daemon) int { return likeness(a) - likeness(b) })
	agent := SuspectAgent{DaemonSet: likeliest.Key, Node: n.Name, Taints: taint.Shown(likeliest.KeptOffBy), Driver: driver}
	e.note(agent)
	if list, sound := x.tolerations(likeliest.KeptOffBy, likeliest.Written()); sound && slice.Every(likeliest.KeptOffBy, isLasting) {
		e.Fixes = append(e.Fixes, TolerateOnAgent{list, agent})
	}
	e.Fixes = append(e.Fixes, InspectDriver{n.Name, driver})
}

// explainMirror is for a static pod that a taint evicts, which does nothing to its containers.
func (x *Explainer) explainMirror(e *Pod, n *state.Node) {
	e.Cause = Cause{Kind: MirrorEvicted}
	evicting := evictingSite(e.Pod, n)
	e.note(registeredAmong(evicting.taints)...)
	e.Fixes = slices.Concat(x.tolerate(evicting, e.Pod.Tolerations.List, InStaticManifest), evicting.investigate(), evicting.remove(false))
}
