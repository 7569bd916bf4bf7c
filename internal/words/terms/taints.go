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

// Changes are the kinds of entries in the timeline.
var Changes = Table[state.ChangeKind]{
	{Name: state.Added, Label: "Taint added", Tone: Warn},
	{Name: state.Removed, Label: "Taint removed"},
	{Name: state.Evicted, Label: "Pod evicted", Tone: Bad},
}
