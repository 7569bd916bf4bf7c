package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Kind says what a finding is about.
type Kind string

// The kinds of findings.
const (
	ClusterMostlyClosed Kind = "cluster_mostly_closed"
	WorkloadDown        Kind = "workload_down"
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

// KindInfo is a kind, and its severity from its threshold on. Until then a finding is Info.
type KindInfo struct {
	Kind     Kind
	Severity Severity
}

// Kinds lists every kind, the most urgent first.
var Kinds = []KindInfo{
	{ClusterMostlyClosed, Critical}, {WorkloadDown, Critical}, {LosingAllReplicas, Critical},
	{CountingDown, Warning}, {EvictionOverdue, Warning}, {PodsBlocked, Warning}, {PodsPartlyBlocked, Warning},
	{PodsStranded, Warning}, {PodsEvicted, Warning}, {StartupStuck, Warning}, {DisruptionStuck, Warning}, {PodsRejected, Warning},
	{TaintsEveryDevice, Warning},
	{CordonedLong, Info}, {ToleratesAll, Info}, {NeverLeavesDeadNode, Info}, {ToleratesCordon, Info}, {OnGPUNodeWithoutGPU, Info},
}

// Finding is something that needs attention, unless it is planned or accepted.
// The like findings about one workload's pods are one, whose subject is the most urgent pod.
type Finding struct {
	Kind     Kind
	Severity Severity
	Subject
	Planned, Accepted bool
	// Count is how many like findings it stands for.
	Count int
	// At is its deadline, or since when it is so. It may be zero.
	At time.Time

	rank int
}

// Subject is what a finding is about. What does not apply is empty.
type Subject struct {
	Workload       record.Workload
	Pod, Node, Key string
}

func podSubject(p *record.Pod, key string) Subject { return Subject{p.Workload, p.Name, p.Node(), key} }

// Counts reports a finding that is neither planned nor accepted.
func (f *Finding) Counts() bool { return !f.Planned && !f.Accepted }

// Accepts reports whether an entry of the configuration covers a finding. A bare pod goes by its own name.
func Accepts(a state.Acceptance, kind Kind, s Subject) bool {
	is := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	return Kind(a.Kind) == kind && is(a.Namespace, s.Workload.Namespace) && is(a.Workload, cmp.Or(s.Workload.Name, s.Pod)) &&
		is(a.Node, s.Node) && is(a.Key, s.Key)
}

// findings gathers a report's findings.
type findings struct {
	kinds  []KindInfo
	all    []Finding
	places map[findingGroup]int
	accept []state.Acceptance
	used   []bool
}

func newFindings(kinds []KindInfo, accept []state.Acceptance, expected int) *findings {
	return &findings{
		kinds: kinds, all: make([]Finding, 0, expected), places: make(map[findingGroup]int, expected), accept: accept, used: make([]bool, len(accept)),
	}
}

type findingGroup struct {
	workload          record.Workload
	rank              int
	planned, accepted bool
}

// add takes a workload's findings of one kind in order of urgency. due says that the kind's threshold is passed.
func (fs *findings) add(f Finding, due bool) {
	place := slices.IndexFunc(fs.kinds, func(k KindInfo) bool { return k.Kind == f.Kind })
	if f.Severity = Info; due {
		f.Severity = fs.kinds[place].Severity
	}
	f.Count, f.rank = 1, slices.Index(Severities, f.Severity)*len(fs.kinds)+place
	for i, a := range fs.accept {
		if Accepts(a, f.Kind, f.Subject) {
			f.Accepted, fs.used[i] = true, true
		}
	}
	if f.Workload.Name != "" {
		group := findingGroup{f.Workload, f.rank, f.Planned, f.Accepted}
		if at, known := fs.places[group]; known {
			fs.all[at].Count++
			return
		}
		fs.places[group] = len(fs.all)
	}
	fs.all = append(fs.all, f)
}

// ranked keeps the order within a kind and a severity.
func (fs *findings) ranked() []Finding {
	places := make([]int, len(fs.all))
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, func(i, j int) int {
		a, b := &fs.all[i], &fs.all[j]
		return cmp.Or(order.Bools(b.Counts(), a.Counts()), a.rank-b.rank, i-j)
	})
	sorted := make([]Finding, len(places))
	for i, place := range places {
		sorted[i] = fs.all[place]
	}
	return sorted
}
