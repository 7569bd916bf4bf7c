package terms

import (
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// grey is a hue that Grafana has no name for.
const grey = "#8e8e8e"

// Classes say what a taint is for. A node counts under the first class that closes it.
var Classes = Table[taint.Class]{
	{Name: taint.Condition, Label: "The node is unwell", Tone: Bad, Hue: "red"},
	{Name: taint.Disruption, Label: "The node is being taken away", Tone: Warn, Hue: "orange", Runbook: "TaintDisruptionStuck"},
	{Name: taint.Cordon, Label: "The node is cordoned", Tone: Warn, Hue: "yellow", Runbook: "TaintNodeCordonedLong"},
	{Name: taint.Startup, Label: "The node is not ready for work yet", Hue: "purple", Runbook: "TaintStartupStuck"},
	{Name: taint.Dedicated, Label: "The node is reserved", Hue: "blue"},
	{Name: taint.Custom, Label: "Not a well-known key", Hue: grey},
	{Name: taint.Device, Label: "The taint is on a device", Hue: "super-light-purple"},
	{Name: taint.Open, Label: "No taint blocks the node", Tone: Good, Hue: "green"},
}

// AgeSources say how the time of a taint's arrival is known, the best first.
var AgeSources = Table[taint.AgeSource]{
	{Name: taint.FromTimeAdded, Label: "The taint's own timeAdded"},
	{Name: taint.FromValue, Label: "The taint's value, which is a time"},
	{Name: taint.FromObservation, Label: "The exporter saw it come"},
	{Name: taint.FromManagedFields, Label: "The last write of the node's taints, so it may be older"},
	{Name: taint.FromFirstSight, Label: "When the exporter first looked, so it may be older"},
	{Name: taint.Undated, Label: "Age unknown: the files do not date it"},
}

// MissKinds say how a toleration falls short of a taint that it looks meant for.
var MissKinds = Table[taint.MissKind]{
	{Name: taint.WrongKey, Label: "The key is not quite the same"},
	{Name: taint.WrongValue, Label: "The values differ"},
	{Name: taint.WrongCase, Label: "The keys or the values differ in case"},
	{Name: taint.WrongEffect, Label: "The effects differ"},
	{Name: taint.Shadowed, Label: "An earlier toleration matches too, and only the first counts"},
	{Name: taint.EmptyEffect, Label: "It has no effect, and so stops no eviction from a device"},
	{Name: taint.OnPod, Label: "It is the pod's, and for a device only the claim's count"},
}

// Changes are the kinds of entries in the timeline.
var Changes = Table[state.ChangeKind]{
	{Name: state.Added, Label: "Taint added", Tone: Warn},
	{Name: state.Removed, Label: "Taint removed"},
	{Name: state.Evicted, Label: "Pod evicted", Tone: Bad},
}
