package text

import (
	"cmp"
	"fmt"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// why explains a refusal. stuck are the evicted pods under the budget whose replacements do not start.
func (b *budget) why(others []*budget, stuck []*fate) api.HeldBy {
	held := func(reason api.HoldReason, fix, format string, args ...any) api.HeldBy {
		return api.HeldBy{Reason: reason, Fix: fix, Message: fmt.Sprintf(format, args...)}
	}
	switch {
	case len(others) > 0:
		names := nameFew(slice.Map(others, func(other *budget) string { return other.Name }))
		return held(api.Overlapping, "Delete one of the budgets, or narrow its selector.",
			"It covers the same pods as %s, and a pod under two budgets cannot be evicted.", names)
	case b.Failed:
		return held(api.SyncFailed, "Give it a number as minAvailable, or narrow its selector.",
			"It cannot count its pods: a percentage or maxUnavailable needs a controller that can be scaled.")
	case b.Expected == 0:
		return held(api.AllowsNone, "Give it a number as minAvailable, or delete it.", "It expects no pods, and so allows no eviction.")
	case b.Desired >= b.Expected:
		return held(api.AllowsNone, "Let it allow one pod to be away, as with maxUnavailable: 1.",
			"It wants %d healthy of %s, and so never allows an eviction.", b.Desired, Plural(b.Expected, "pod"))
	}
	count := fmt.Sprintf("It wants %d healthy and would have %d of %d", b.Desired, max(0, b.Healthy), b.Expected)
	if len(stuck) == 0 {
		fix := "Get them ready first."
		if b.holdsUnready {
			fix = "Get them ready first, or set unhealthyPodEvictionPolicy: AlwaysAllow."
		}
		return held(api.PodsNotReady, fix, "%s: the others are not ready.", count)
	}
	f := stuck[0]
	switch f.then {
	case api.Nowhere:
		fix := cmp.Or(placementFixes[f.noNode.Verdict], "Add a node that suits the pod, or relax the budget.")
		return held(api.ReplacementPending, fix, "%s: the replacement of %s has nowhere to go, since %s.", count, f.Name, f.noNode.Why)
	case api.Unmanaged:
		return held(api.ReplacementPending, "Create that pod anew, or relax the budget.", "%s: no controller replaces %s.", count, f.Name)
	default:
		return held(api.ReplacementPending, "If that node is off, delete it or give it the taint node.kubernetes.io/out-of-service.",
			"%s: the replacement of %s cannot start while its old node is unreachable.", count, f.Name)
	}
}

var placementFixes = map[schedule.Verdict]string{
	schedule.NoRoom:      "Add a node or free some room first.",
	schedule.Blocked:     "Add a node that the pod selects, or drain fewer at a time.",
	schedule.UnmetSpread: "Add a node in that domain first, or set nodeTaintsPolicy: Honor, so that a cordoned domain does not count.",
	schedule.UnmetVolume: "Add a node where the volume is, or relax the budget.",
}
