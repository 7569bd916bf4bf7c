package api

import (
	"time"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Summary is the cluster at a glance.
type Summary struct {
	Answer
	Nodes        int `json:"nodes"`
	TaintedNodes int `json:"taintedNodes"`
	// Pods counts the unfinished ones.
	Pods int `json:"pods"`
	// Findings counts those that are neither planned nor accepted, and FindingKinds counts them by kind, whatever the limit.
	Findings     int                 `json:"findings"`
	FindingKinds map[report.Kind]int `json:"findingKinds"`
	// FindingList has the planned and the accepted too, at its end.
	FindingList []Finding `json:"findingList"`
	// LeadingFindings has the most urgent of each kind in FindingKinds, in the same order, whatever the limit.
	LeadingFindings []Finding `json:"leadingFindings"`
	// AcceptedFindings are those that the configuration's accept covers.
	AcceptedFindings []Finding `json:"acceptedFindings"`
	// UnusedAccepts are the entries of the configuration's accept that match nothing.
	UnusedAccepts []Accept `json:"unusedAccepts"`
	// Verdicts counts all of Pending, whatever the limit.
	Verdicts map[blame.Verdict]int `json:"verdicts"`
	// EvictedWithinSeconds is how far back Evicted goes.
	EvictedWithinSeconds int64 `json:"evictedWithinSeconds"`

	DownZones     []DownZone `json:"downZones"`
	DownWorkloads []Outage   `json:"downWorkloads"`
	LostQuorums   []Outage   `json:"lostQuorums"`

	Countdowns         []SummaryCountdown `json:"countdowns"`
	Workloads          []SummaryWorkload  `json:"workloadsLosingAllReplicas"`
	Evicted            []PastEviction     `json:"evictedPods"`
	Pending            []SummaryPending   `json:"pendingPods"`
	Stranded           []SummaryStranded  `json:"strandedPods"`
	Rejected           []SummaryRejected  `json:"rejectedPods"`
	StuckTaints        []StuckTaint       `json:"stuckTaints"`
	RiskyTolerations   []RiskyToleration  `json:"riskyTolerations"`
	ExcludedDaemonSets []SummaryExclusion `json:"excludedDaemonSets"`
	Taints             []SummaryTaint     `json:"taints"`
	// UntoleratedTaints are the lasting, blocking taints that no pod tolerates by key.
	UntoleratedTaints []SummaryTaint    `json:"untoleratedTaints"`
	Capacity          []SummaryCapacity `json:"capacity"`

	DeviceTaints       []DeviceTaint       `json:"deviceTaints"`
	DeviceTaintRules   []DeviceTaintRule   `json:"deviceTaintRules"`
	RehearsedEvictions []RehearsedEviction `json:"rehearsedEvictions"`

	// Notes say what could not be told.
	Notes []string `json:"notes"`
}

// Finding is something that needs attention, unless it is planned or accepted.
// One about several pods of a workload names the most urgent.
type Finding struct {
	Kind     report.Kind     `json:"kind"`
	Severity report.Severity `json:"severity"`
	Subject  Subject         `json:"subject"`
	// Message says it in a sentence or two. The findings of a what-if have none.
	Message string `json:"message,omitempty"`
	// HeldBy is set for the findings about drains.
	HeldBy *FindingHolder `json:"heldBy,omitempty"`
	// Because is the cause of an outage.
	Because  report.Because `json:"because,omitempty"`
	Planned  bool           `json:"planned"`
	Accepted bool           `json:"accepted"`
	Count    int            `json:"count"`
	// At is its deadline, or since when it is so.
	At time.Time `json:"at,omitzero"`
}

// FindingHolder is what keeps a pod on a node that is being emptied.
type FindingHolder struct {
	Kind report.HolderKind `json:"kind"`
	// Name is that of the finalizer or the annotation, or of the budget as namespace/name.
	Name string `json:"name,omitempty"`
}

// Subject is what a finding is about.
type Subject struct {
	Namespace    string `json:"namespace,omitempty"`
	Workload     string `json:"workload,omitempty"`
	WorkloadType string `json:"workloadType,omitempty"`
	Pod          string `json:"pod,omitempty"`
	Node         string `json:"node,omitempty"`
	Key          string `json:"key,omitempty"`
	Zone         string `json:"zone,omitempty"`
}

// Accept is an entry of the configuration's accept.
type Accept struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Workload  string `json:"workload,omitempty"`
	Node      string `json:"node,omitempty"`
	Key       string `json:"key,omitempty"`
}

// SummaryCountdown is a pod that will be evicted.
type SummaryCountdown struct {
	PodRef
	Node string `json:"node"`
	Eviction
	Planned  bool `json:"planned"`
	Accepted bool `json:"accepted"`
	// Severity is that of its finding: info until the alert's threshold is reached.
	Severity report.Severity `json:"severity"`
}

// SummaryWorkload is a workload whose replicas, two or more, are all counting down.
type SummaryWorkload struct {
	EvictedWorkload
	// Basis is estimated if that of any replica's deadline is.
	Basis    eviction.Basis `json:"basis"`
	Planned  bool           `json:"planned"`
	Accepted bool           `json:"accepted"`
	// Severity is that of its finding: info until the alert's threshold is reached.
	Severity report.Severity `json:"severity"`
	// Deadline is when the last one goes, or should have gone.
	Deadline time.Time `json:"deadline"`
}

// SummaryPending is a pod that waits for a node, and the taints to blame.
type SummaryPending struct {
	PodRef
	Verdict blame.Verdict `json:"verdict"`
	Since   time.Time     `json:"since,omitzero"`
	// Taints holds the first few; the pod's explanation has all.
	Taints     []taint.Taint `json:"taints"`
	MoreTaints int           `json:"moreTaints"`
	// Pools are those with no node for the pod that refuse it over these taints.
	Pools    []string `json:"pools,omitempty"`
	Accepted bool     `json:"accepted"`
}

// SummaryStranded is a pod that will not leave a dead node.
type SummaryStranded struct {
	PodRef
	Node     string              `json:"node"`
	Reason   report.StrandReason `json:"reason"`
	Planned  bool                `json:"planned"`
	Accepted bool                `json:"accepted"`
}

// SummaryRejected is a pod that its kubelet refused over a taint.
type SummaryRejected struct {
	PodRef
	Node string `json:"node"`
	// Taints are those that would refuse it still.
	Taints []taint.Taint `json:"taints"`
}

// StuckTaint is a passing taint that has stayed too long.
type StuckTaint struct {
	Node string `json:"node"`
	AgedTaint
	Accepted bool `json:"accepted"`
}

// SummaryExclusion counts the nodes that a lasting taint denies to a DaemonSet.
type SummaryExclusion struct {
	Namespace string      `json:"namespace"`
	Name      string      `json:"name"`
	Taint     taint.Taint `json:"taint"`
	Nodes     int         `json:"nodes"`
	// Pools are those whose next nodes it would miss.
	Pools []string `json:"pools,omitempty"`
}

// SummaryTaint is a taint across the cluster. Its age is that on the node that has had it longest.
type SummaryTaint struct {
	AgedTaint
	Nodes        int      `json:"nodes"`
	ExampleNodes []string `json:"exampleNodes"`
	// ToleratingPods do so by its key, WildcardPods only by an empty key.
	ToleratingPods int `json:"toleratingPods"`
	WildcardPods   int `json:"wildcardPods"`
	BlockedPods    int `json:"blockedPods"`
}

// SummaryCapacity is how much of a resource lies on the nodes of a class, in cores, bytes or pieces.
type SummaryCapacity struct {
	Resource string      `json:"resource"`
	Class    taint.Class `json:"class"`
	Amount   float64     `json:"amount"`
}

// RiskyToleration is a workload, or a bare pod, that runs a risk.
type RiskyToleration struct {
	WorkloadRef
	Risk       report.Kind `json:"risk"`
	Pods       int         `json:"pods"`
	ExamplePod string      `json:"examplePod"`
	// Accepted says that the configuration's accept covers it.
	Accepted bool `json:"accepted"`
}
