package report

import (
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Kind says what a finding is about.
type Kind string

// The kinds of findings.
const (
	ClusterMostlyClosed Kind = "cluster_mostly_closed"
	ZoneDown            Kind = "zone_down"
	WorkloadDown        Kind = "workload_down"
	QuorumLost          Kind = "quorum_lost"
	LosingAllReplicas   Kind = "losing_all_replicas"
	EvictionOverdue     Kind = "eviction_overdue"
	CountingDown        Kind = "counting_down"
	PodsEvicted         Kind = "evicted"
	PodsBlocked         Kind = "blocked"
	PodsPartlyBlocked   Kind = "partly_blocked"
	PodsStranded        Kind = "stranded"
	PodsRejected        Kind = "rejected"
	StartupStuck        Kind = "startup_stuck"
	DisruptionStuck     Kind = "disruption_stuck"
	CordonedLong        Kind = "cordoned_long"
	DrainStuck          Kind = "drain_stuck"
	// BlocksDrains is a workload whose disruption budgets can never allow an eviction.
	BlocksDrains Kind = "blocks_drains"
	// UnexpectedToleration is a workload that tolerates a taint which is reserved for other namespaces.
	UnexpectedToleration Kind = "unexpected_toleration"
	// Undetermined: the answer depends on something that could not be checked, and a gate must not pass for that.
	Undetermined Kind = "undetermined"
	// TaintsEveryDevice is a DeviceTaintRule whose selector is empty.
	TaintsEveryDevice Kind = "taints_every_device"
	// ToleratesAll stands in for the next two, which it implies or comes close to.
	ToleratesAll        Kind = "tolerates_all"
	NeverLeavesDeadNode Kind = "never_leaves_dead_node"
	ToleratesCordon     Kind = "tolerates_cordon"
	OnGPUNodeWithoutGPU Kind = "on_gpu_node_without_gpu"
)

// Severity says how soon a finding needs someone.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	Warning  Severity = "warning"
	Info     Severity = "info"
)

// Severities lists them, the most urgent first.
var Severities = []Severity{Critical, Warning, Info}

// Timing says how a finding's time and its kind's threshold make it due.
type Timing uint8

// The timings.
const (
	// Untimed: the finding has no threshold in time.
	Untimed Timing = iota
	// OlderThan: due once At is the threshold ago.
	OlderThan
	// DueWithin: At is a deadline, and the finding is due from the threshold before it.
	DueWithin
	// NewerThan: due until At is the threshold ago.
	NewerThan
)

type kindRow struct {
	kind      Kind
	severity  Severity
	timing    Timing
	threshold func(*state.Thresholds) time.Duration
}

// kindTable describes every kind that a report finds, the most urgent first.
var kindTable = []kindRow{
	{ClusterMostlyClosed, Critical, Untimed, nil},
	{ZoneDown, Critical, OlderThan, func(t *state.Thresholds) time.Duration { return t.Zone }},
	{WorkloadDown, Critical, OlderThan, func(t *state.Thresholds) time.Duration { return t.Down }},
	{QuorumLost, Critical, OlderThan, func(t *state.Thresholds) time.Duration { return t.Quorum }},
	{LosingAllReplicas, Critical, DueWithin, func(t *state.Thresholds) time.Duration { return t.LosingAll }},
	{CountingDown, Warning, DueWithin, func(t *state.Thresholds) time.Duration { return t.Imminent }},
	{EvictionOverdue, Warning, OlderThan, func(t *state.Thresholds) time.Duration { return t.Overdue }},
	{PodsBlocked, Warning, OlderThan, func(t *state.Thresholds) time.Duration { return t.Blocked }},
	{PodsPartlyBlocked, Warning, OlderThan, func(t *state.Thresholds) time.Duration { return t.Blocked }},
	{PodsStranded, Warning, OlderThan, func(t *state.Thresholds) time.Duration { return t.Stranded }},
	{PodsEvicted, Warning, NewerThan, func(t *state.Thresholds) time.Duration { return t.Evicted }},
	{StartupStuck, Warning, OlderThan, func(t *state.Thresholds) time.Duration { return t.Stuck[taint.Startup] }},
	{DisruptionStuck, Warning, OlderThan, func(t *state.Thresholds) time.Duration { return t.Stuck[taint.Disruption] }},
	{DrainStuck, Warning, OlderThan, func(t *state.Thresholds) time.Duration { return t.Drain }},
	{PodsRejected, Warning, Untimed, nil},
	{UnexpectedToleration, Warning, Untimed, nil},
	{TaintsEveryDevice, Warning, Untimed, nil},
	{Undetermined, Warning, Untimed, nil},
	{CordonedLong, Info, OlderThan, func(t *state.Thresholds) time.Duration { return t.Stuck[taint.Cordon] }},
	{BlocksDrains, Info, Untimed, nil},
	{ToleratesAll, Info, Untimed, nil},
	{NeverLeavesDeadNode, Info, Untimed, nil},
	{ToleratesCordon, Info, Untimed, nil},
	{OnGPUNodeWithoutGPU, Info, Untimed, nil},
}

func (k Kind) row() kindRow {
	for _, row := range kindTable {
		if row.kind == k {
			return row
		}
	}
	return kindRow{}
}

// Timing returns how the kind's findings become due.
func (k Kind) Timing() Timing { return k.row().timing }

// Threshold returns the kind's threshold, or 0 if it is Untimed.
func (k Kind) Threshold(thresholds *state.Thresholds) time.Duration {
	if threshold := k.row().threshold; threshold != nil {
		return threshold(thresholds)
	}
	return 0
}

// isDue reports whether a finding of the kind, with the given time, is past its threshold.
func (b *builder) isDue(k Kind, at time.Time) bool {
	threshold := k.Threshold(b.Thresholds)
	switch k.Timing() {
	case OlderThan:
		return b.clock.passed(at.Add(threshold))
	case DueWithin:
		return b.clock.passed(at.Add(-threshold))
	case NewerThan:
		return !b.clock.passed(at.Add(threshold))
	}
	return true
}

// KindInfo is a kind, and its severity from its threshold on. Until then a finding is Info.
type KindInfo struct {
	Kind     Kind
	Severity Severity
}

// Kinds lists every kind that a report finds, the most urgent first.
var Kinds = slice.Map(kindTable, func(row kindRow) KindInfo { return KindInfo{row.kind, row.severity} })
