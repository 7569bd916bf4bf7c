package report

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/state"
)

// The kinds of findings that only a change which is tried out can have.
const (
	// CannotReschedule: a pod that is evicted, or that runs on, could not be replaced.
	CannotReschedule Kind = "cannot_reschedule"
	PodsPreempted    Kind = "preempted"
	DrainHangs       Kind = "drain_hangs"
	DrainRefused     Kind = "drain_refused"
	// DrainUnknown: the budgets cannot be read, and a gate must not pass for that.
	DrainUnknown Kind = "drain_unknown"
	// DrainDepends: a drain completes only if an operator does its part.
	DrainDepends Kind = "drain_depends"
	// JobFails: an eviction is one failure more than a Job allows.
	JobFails Kind = "job_fails"
	// PodsRefused: the API server would not create a workload's pods.
	PodsRefused Kind = "refused"
	// RolloutStalls: a Deployment has no node for the extra pod that its rollout waits for.
	RolloutStalls Kind = "rollout_stalls"
	// NotRead: the manifests hold an object of a custom kind with no pod template.
	NotRead Kind = "not_read"
)

// RehearsedKinds lists them, the most urgent first.
var RehearsedKinds = []KindInfo{
	{DrainHangs, Critical}, {DrainRefused, Warning}, {DrainUnknown, Warning}, {CannotReschedule, Warning},
	{JobFails, Warning}, {DrainDepends, Info}, {PodsPreempted, Warning},
	// A check's findings go by their verdicts.
	{PodsRefused, Warning}, {"no_matching_node", Warning}, {"no_room", Warning}, {"unmet_volume", Warning}, {"unmet_spread", Warning},
	{"unmet_pod_affinity", Warning}, {"unmet_host_port", Warning}, {"unmet_device", Warning}, {RolloutStalls, Info},
	{NotRead, Info},
}

// AllKinds lists what accept and --fail-on can name.
func AllKinds() []KindInfo { return slices.Concat(RehearsedKinds, Kinds) }

// FindingList accepts, groups and orders the findings about a change, as a report does its own.
type FindingList struct{ found *findings }

// NewFindingList returns an empty list.
func NewFindingList(accept []state.Acceptance) *FindingList {
	return &FindingList{newFindings(AllKinds(), accept)}
}

// Add takes a finding, and reports whether it is neither planned nor accepted.
func (l *FindingList) Add(f Finding) bool {
	added := l.found.add(f, true)
	return added.Counts()
}

// Ranked returns the findings, the most urgent first.
func (l *FindingList) Ranked() []Finding { return l.found.ranked() }
