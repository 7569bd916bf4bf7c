package terms

import "github.com/taint-exporter/taint-exporter/internal/facts/report"

// Becauses say why a workload does not recover by itself.
var Becauses = Table[report.Because]{
	{Name: report.NotReplaced, Label: "Not replaced",
		Meaning: "Its pods are on dead nodes, and their owner makes no others until they are gone."},
	{Name: report.ToleratesDeadNode, Label: "Tolerates its dead node",
		Meaning: "Its pods are on dead nodes, and tolerate that for ever or for long."},
	{Name: report.EvictionHeldBack, Label: "Eviction held back",
		Meaning: "Its pods are on dead nodes, and the controllers do not evict them."},
	{Name: report.VolumeHeld, Label: "Volume held by a dead node",
		Meaning: "Its replacement waits for a volume that is still attached to a dead node."},
	{Name: report.ReplacementBlocked, Label: "Replacements blocked",
		Meaning: "A taint keeps its replacements Pending."},
	{Name: report.Unschedulable, Label: "Replacements find no node",
		Meaning: "Its replacements have found no node for over ten minutes."},
	{Name: report.DeadNodes, Label: "Members on dead nodes",
		Meaning: "Some of its pods are on dead nodes."},
}
