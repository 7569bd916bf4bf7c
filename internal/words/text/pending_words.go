package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// has returns the first group that an obstacle rules out, or nil.
func (x *pending) has(obstacles ...schedule.Obstacle) *schedule.Group {
	if i := slices.IndexFunc(x.Groups, func(g schedule.Group) bool { return slices.Contains(obstacles, g.Obstacle) }); i >= 0 {
		return &x.Groups[i]
	}
	return nil
}

func (x *pending) summary() string {
	switch x.Verdict {
	case schedule.Blocked:
		if pools := x.out.Cures[0].Pools; len(pools) > 0 {
			return fmt.Sprintf("No node suits it. The pool %s could add one, but gives its nodes a taint that the pod does not tolerate.", names(pools))
		}
		if x.HonorHelps {
			return "Tainted nodes count in its topology spread though it cannot use them, so the open nodes may take no more of its replicas."
		}
		if x.blamesDevices() {
			return "The devices that would do have a taint that its claim does not tolerate."
		}
		const summary = "Every node that suits it has a taint that it does not tolerate."
		if open := x.reasons(true, schedule.Volume, schedule.HostPort, schedule.PodAffinity, schedule.Spread); open != "" {
			return summary + " What rules out open nodes: " + open + "."
		}
		return summary
	case schedule.PartlyBlocked:
		if x.blamesDevices() {
			return "The devices open to it are in use or on full nodes, and the free ones have a taint that its claim does not tolerate."
		}
		return "The nodes open to it are full, and those with room have a taint that it does not tolerate."
	case schedule.NoMatchingNode:
		return x.unmatchedSummary()
	case schedule.NoRoom:
		return x.noRoomSummary()
	case schedule.Preempting:
		return fmt.Sprintf("It has preempted pods on %s, and waits for %s to go.", x.pod.NominatedNode(), Plural(len(x.Awaited), "pod"))
	case schedule.Fits:
		return "A node that is open to it passes every check. The scheduler has yet to act."
	case schedule.Undetermined:
		return x.undeterminedSummary()
	}
	obstacle := map[schedule.Verdict]schedule.Obstacle{
		schedule.UnmetVolume: schedule.Volume, schedule.UnmetSpread: schedule.Spread, schedule.UnmetPodAffinity: schedule.PodAffinity,
		schedule.UnmetHostPort: schedule.HostPort, schedule.UnmetDevice: schedule.Device,
	}[x.Verdict]
	if x.HonorHelps {
		return "Its topology spread rules out the open nodes, because tainted nodes count in it. Tolerating their taints would not help."
	}
	if reasons := cmp.Or(x.reasons(true, obstacle), x.reasons(false, obstacle)); reasons != "" {
		return fmt.Sprintf("What rules out the last nodes that it could use: %s.%s", reasons, x.acquittal())
	}
	return "No node that is open to it suits it." + x.acquittal()
}

// reasons lists why some obstacles rule nodes out: those that are open to the pod, or else the others.
func (x *pending) reasons(open bool, obstacles ...schedule.Obstacle) string {
	groups := slice.Filter(x.Groups, func(g schedule.Group) bool { return g.AnyOpen == open && slices.Contains(obstacles, g.Obstacle) })
	return strings.Join(slice.Map(firstFew(groups), func(g schedule.Group) string { return g.Reason }), "; ")
}

// acquittal is said only if everything was checked.
func (x *pending) acquittal() string {
	if len(x.Unknowns) > 0 {
		return ""
	}
	return " No taint is to blame."
}

func (x *pending) unmatchedSummary() string {
	if len(x.Groups) == 0 {
		return "There are no nodes."
	}
	const summary = "No node matches its node selector and affinity."
	_, ruledOut := x.suspectAgents(x.Groups[0].Nodes, "the label")
	if len(x.Snapshot.Pools) == 0 {
		x.out.Notes = append(x.out.Notes, "An autoscaler's pool may be at zero nodes, and its taints cannot be seen from here. Look at the pool's settings, and at "+
			"kubectl get events --namespace "+shellWord(x.pod.Namespace())+" --field-selector involvedObject.name="+shellWord(x.pod.Name))
		return summary
	}
	if ruledOut && len(x.Pools) == 0 {
		return summary + " Neither does any pool that is described in the cluster."
	}
	return summary
}

func (x *pending) noRoomSummary() string {
	small := x.has(schedule.TooSmall)
	switch {
	case x.has(schedule.Full) != nil:
		return "The nodes open to it are full." + x.acquittal()
	case small == nil && x.has(schedule.Tainted) != nil && len(x.Groups) == 1:
		return "No node is open to it."
	case small == nil || x.reasons(true, schedule.Volume, schedule.Device, schedule.HostPort, schedule.PodAffinity, schedule.Spread) != "":
		return "No node that is open to it both suits it and has room." + x.acquittal()
	}
	var lacking []int
	resource := ""
	for _, g := range x.Groups {
		if i := slices.IndexFunc(g.Lacks, record.Amount.Extended); i >= 0 && g.Obstacle == schedule.TooSmall {
			resource, lacking = string(g.Lacks[i].Name), append(lacking, g.Nodes...)
		}
	}
	summary := "Every node that it selects is too small for it."
	if x.has(schedule.Tainted) != nil {
		return "Every node that is open to it is too small for it."
	}
	if resource != "" {
		found, ruledOut := x.suspectAgents(lacking, resource)
		summary = fmt.Sprintf("No node that it selects offers enough %s.", resource)
		if found {
			return summary + " A taint keeps a DaemonSet off a node, which may be why."
		}
		if !ruledOut {
			return summary
		}
	}
	if slices.ContainsFunc(x.Groups, func(g schedule.Group) bool {
		return g.Obstacle != schedule.TooSmall && g.Obstacle != schedule.NotSelected
	}) {
		return "The nodes open to it are too small, or ruled out otherwise." + x.acquittal()
	}
	return summary + " Taints are not the cause."
}

func (x *pending) undeterminedSummary() string {
	const passes = "A node that is open to it passes every check"
	switch {
	case x.pod.Scheduler == schedule.FargateScheduler:
		return "It is for " + schedule.FargateScheduler + ", which has a node made for each pod, so the nodes that exist say nothing about it."
	case len(x.out.Unreadable) > 0:
		lack := "the exporter cannot read"
		if x.Head.Source == state.SourceFile {
			lack = "the files have no"
		}
		return fmt.Sprintf("%s that can be made, but %s %s.", passes, lack, strings.Join(x.out.Unreadable, " or "))
	case len(x.Unknowns) > 0:
		return passes + " that can be made. The cause may be one of its constraints that are not checked here."
	}
	return passes + ", yet the scheduler has refused it. It may not have tried again, or the cause is nothing that is checked here."
}

// stuckTerminating is ten times the default grace period.
const stuckTerminating = 5 * time.Minute

func (x *pending) stuck(victim *record.Pod) bool {
	return x.Reports(victim.Namespace()) && x.Now.Sub(victim.Deleted()) > stuckTerminating
}

func (x *pending) addNotes() {
	note := func(format string, args ...any) { x.out.Notes = append(x.out.Notes, fmt.Sprintf(format, args...)) }
	if s := x.pod.Scheduler; s != "" {
		if x.out.Unchecked = append(x.out.Unchecked, "other_scheduler"); s != schedule.FargateScheduler {
			note("It is for the scheduler %s, and is judged here by the default scheduler's rules.", s)
		}
	}
	for _, p := range x.Awaited {
		if x.Reports(p.Namespace()) {
			state := "terminating"
			if x.stuck(p) {
				state = "stuck terminating, or very slow to stop,"
			}
			note("It waits for %s/%s, which has been %s since %s.", p.Namespace(), p.Name, state, Stamp(p.Deleted()).Format(time.RFC3339))
		}
	}
	if x.MayPreempt {
		note("It outranks enough pods on an open node, so the scheduler may yet preempt them.")
	}
	for _, p := range firstFew(slice.Filter(x.Pools, func(p schedule.PoolFit) bool { return len(p.Untolerated) == 0 })) {
		note(map[record.Growth]string{
			record.MayGrow:  "The pool %s may add a node for it. Instance types and their stock are not known here.",
			record.AtLimit:  "The pool %s would suit it, but is at its limit.",
			record.NotReady: "The pool %s would suit it, but is not ready.",
		}[p.Growth], p)
	}
	if len(x.Cures) == 0 {
		for _, g := range firstFew(slice.Filter(x.Groups, func(g schedule.Group) bool { return g.Obstacle == schedule.Tainted && len(g.Lacks) == 0 })) {
			nodes, taints := Plural(len(g.Nodes), "node"), names(slice.Map(g.Taints, taint.Taint.String))
			switch {
			case g.Parked:
				note("It could use %s that an autoscaler has parked: shut down on purpose, to be started when needed.", nodes)
			case x.has(schedule.NoObstacle) != nil || x.pod.Scheduler == schedule.FargateScheduler:
			case slices.ContainsFunc(g.Taints, func(t taint.Taint) bool { return t.Class == taint.Dedicated }):
				note("There is room on %s behind %s. That is reserved for other pods: this one does not ask to be there.", nodes, taints)
			case slices.ContainsFunc(x.Pools, func(p schedule.PoolFit) bool { return len(p.Untolerated) == 0 }):
				note("There is room on %s behind %s. That is not blamed, since it is not new and a pool is open to the pod.", nodes, taints)
			}
		}
		return
	}
	if len(x.Cures) > 1 && !x.blamesDevices() && len(x.Cures[0].Nodes) > 0 {
		note("There are %d ways in, and any one would do. The fixes are for %s, the likeliest.",
			len(x.Cures), names(slice.Map(x.Cures[0].Taints, schedule.Blamed.String)))
	}
	if !slices.ContainsFunc(x.Groups, func(g schedule.Group) bool { return g.Blamed && len(g.Lacks) == 0 }) && len(x.Cures[0].Nodes) > 0 {
		note("These nodes are also full, so the pod needs room on one as well.")
	}
	if c := x.Cures[0]; len(c.Nodes) > 0 && slices.ContainsFunc(c.Taints, func(t schedule.Blamed) bool { return t.Class == taint.Startup }) {
		n := x.Nodes[c.Nodes[0]]
		note("%s", x.startupNote(n, x.daemonsOf(x.scheduler, n)))
	}
}
