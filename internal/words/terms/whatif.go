package terms

import (
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
)

// Replacements say what becomes of an evicted pod's replacement.
var Replacements = Table[simulate.Replacement]{
	{Name: simulate.Fits, Label: "Has room", Tone: Good},
	{Name: simulate.Preempts, Label: "Preempts", Tone: Warn},
	{Name: simulate.NeedsNode, Label: "Needs a new node", Tone: Warn},
	{Name: simulate.Unknown, Label: "Is not known to fit", Tone: Warn},
	{Name: simulate.Returns, Label: "May return to a drained node", Tone: Warn},
	{Name: simulate.VolumeHeld, Label: "Waits for its volume", Tone: Bad},
	{Name: simulate.NotReplaced, Label: "None while the old pod lingers", Tone: Bad},
	{Name: simulate.EvictedAgain, Label: "Is evicted again", Tone: Bad},
	{Name: simulate.Nowhere, Label: "Has nowhere to go", Tone: Bad},
	{Name: simulate.Unmanaged, Label: "None: no controller", Tone: Bad},
	{Name: simulate.JobFails, Label: "None: its Job fails", Tone: Bad},
	{Name: simulate.AlreadyReplaced, Label: "Is replaced already", Tone: Good},
	{Name: simulate.PerNode, Label: "None: tied to the node"},
}

// StayReasons say why a pod stays on a node that is drained or lost.
var StayReasons = Table[simulate.StayReason]{
	{Name: simulate.Held, Label: "Its budget refuses", Tone: Bad},
	{Name: simulate.NeedsForce, Label: "No controller: needs --force", Tone: Bad},
	{Name: simulate.NodeRefused, Label: "kubectl refuses the node"},
	{Name: simulate.NotReached, Label: "The drain hangs before this node"},
	{Name: simulate.StayReason(report.ToleratesForever), Label: "Tolerates unreachable for ever", Tone: Bad},
	{Name: simulate.StayReason(report.NoEvictionTaint), Label: "The node controller evicts nothing here", Tone: Bad},
}

// DrainOutcomes say how kubectl drain would end.
var DrainOutcomes = Table[simulate.DrainOutcome]{
	{Name: simulate.DrainCompletes, Label: "Completes", Tone: Good},
	{Name: simulate.DrainHangs, Label: "Hangs", Tone: Bad},
	{Name: simulate.DrainRefused, Label: "Refused", Tone: Bad},
	{Name: simulate.DrainDepends, Label: "Depends on an operator", Tone: Warn},
	{Name: simulate.DrainUnknown, Label: "Not known", Tone: Warn},
}

// Paces say how fast the node controller lets evictions begin in a zone.
var Paces = Table[simulate.Pace]{
	{Name: simulate.NormalPace, Label: "Normal"},
	{Name: simulate.Slowed, Label: "Slowed", Tone: Warn},
	{Name: simulate.Stopped, Label: "Stopped", Tone: Warn},
}
