package report

import (
	"cmp"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// DaemonSetExcluded is a kind of Condition that no Finding has, since most exclusions are meant.
const DaemonSetExcluded Kind = "daemonset_excluded"

// Condition is the findings that one alert stands for, such as all the countdowns on a node. It is listed before
// its threshold too, since Prometheus applies its own. What is planned is left out. What is accepted is not.
type Condition struct {
	Kind  Kind
	About About
	// At is a deadline, or since when it is so. A kind that is Untimed has a Size instead.
	At   time.Time
	Size float64
	// Due is true if it is past the configured threshold.
	Due bool
	Detail

	nodeLabels, namespaceLabels, podLabels record.Labels
}

// About tells one condition of a kind from another. What does not apply is empty.
type About struct {
	// Workload has only a namespace for the kinds that count a namespace's pods.
	Workload  record.Workload
	DaemonSet string
	Node      string
	Zone      string
	Taint     taint.Taint
}

// Detail is what a description says beyond About. It may change while an alert fires.
type Detail struct {
	// Affected of Of are pods, or nodes for the kinds about a zone, a DaemonSet or the cluster. Of may be zero.
	Affected, Of int
	// Key is that of the taint behind it. It is empty if there is none, or none was seen.
	Key      string
	OnDevice bool
	// Because and BlockedBy are as in Cause.
	Because   Because
	BlockedBy string
	// SetBy and RemovedBy are set for a stuck taint, where they are known.
	SetBy, RemovedBy string
	// Holder is what keeps a node from being drained, or nil.
	Holder *Holder
	// Example is the case that matters most.
	Example Example
}

// Example is one workload, and the node or else the pool where it is in trouble. Any of it may be empty.
type Example struct {
	Workload         record.Workload
	Node, Zone, Pool string
}

// RoutingLabel returns the value that the options give a label for the condition, or "".
// A workload's own label wins over its namespace's.
func (c *Condition) RoutingLabel(options *state.Options, name string) string {
	return cmp.Or(
		c.podLabels.First(options.WorkloadLabels[name]),
		c.namespaceLabels.First(options.NamespaceLabels[name]),
		c.nodeLabels.First(options.NodeLabels[name]),
	)
}
