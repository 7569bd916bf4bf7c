package terms

import (
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// Replacements say what becomes of an evicted pod's replacement.
var Replacements = Table[api.Replacement]{
	{Name: api.Fits, Label: "Has room", Tone: Good},
	{Name: api.Preempts, Label: "Preempts", Tone: Warn},
	{Name: api.NeedsNode, Label: "Needs a new node", Tone: Warn},
	{Name: api.Unknown, Label: "Is not known to fit", Tone: Warn},
	{Name: api.Returns, Label: "May return to a drained node", Tone: Warn},
	{Name: api.VolumeHeld, Label: "Waits for its volume", Tone: Bad},
	{Name: api.NotReplaced, Label: "None while the old pod lingers", Tone: Bad},
	{Name: api.EvictedAgain, Label: "Is evicted again", Tone: Bad},
	{Name: api.Nowhere, Label: "Has nowhere to go", Tone: Bad},
	{Name: api.Unmanaged, Label: "None: no controller", Tone: Bad},
	{Name: api.PerNode, Label: "None: tied to the node"},
}

// StayReasons say why a pod stays on a node that is drained or lost.
var StayReasons = Table[api.StayReason]{
	{Name: api.Held, Label: "Its budget refuses", Tone: Bad},
	{Name: api.NeedsForce, Label: "No controller: needs --force", Tone: Bad},
	{Name: api.NodeRefused, Label: "kubectl refuses the node"},
	{Name: api.NotReached, Label: "The drain hangs before this node"},
	{Name: api.StayReason(report.ToleratesForever), Label: "Tolerates unreachable for ever", Tone: Bad},
	{Name: api.StayReason(report.NoEvictionTaint), Label: "The node controller evicts nothing here", Tone: Bad},
}

// DrainOutcomes say how kubectl drain would end.
var DrainOutcomes = Table[api.DrainOutcome]{
	{Name: api.DrainCompletes, Label: "Completes", Tone: Good},
	{Name: api.DrainHangs, Label: "Hangs", Tone: Bad},
	{Name: api.DrainRefused, Label: "Refused", Tone: Bad},
	{Name: api.DrainUnknown, Label: "Not known", Tone: Warn},
}

// Paces say how fast the node controller lets evictions begin in a zone.
var Paces = Table[api.Pace]{
	{Name: api.NormalPace, Label: "Normal"},
	{Name: api.Slowed, Label: "Slowed", Tone: Warn},
	{Name: api.Stopped, Label: "Stopped", Tone: Warn},
}
