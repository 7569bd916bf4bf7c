package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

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
	// Cause is set for ZoneDown, WorkloadDown, QuorumLost and LosingAllReplicas.
	Cause Cause
	// Unchecked is set for Undetermined, unless that is about the verdict on a Pending pod.
	Unchecked *Unchecked
	// Holder is set for DrainStuck and BlocksDrains, and for DisruptionStuck if something holds the node.
	Holder *Holder
	// Violation is set for UnexpectedToleration.
	Violation *Violation

	rank int
}

// Subject is what a finding is about. What does not apply is empty.
type Subject struct {
	Workload       record.Workload
	Pod, Node, Key string
	Zone           string
}

// Cause says what is behind a finding about a whole workload or zone.
type Cause struct {
	// Because is set for WorkloadDown and QuorumLost.
	Because Because
	// LostTo is the key of the taint that took the pods or marks the nodes, and BlockedBy that of
	// the one which keeps replacements Pending. Either may be empty.
	LostTo, BlockedBy string
	// Affected of Of: the pods that do not serve or are counting down, or the zone's nodes that are down.
	Affected, Of int
	// PodLabels are those of one of the workload's pods.
	PodLabels record.Labels
}

// PodSubject returns the subject of a finding about a pod and the taint with that key.
func PodSubject(p *record.Pod, key string) Subject {
	return Subject{Workload: p.Workload, Pod: p.Name, Node: p.Node(), Key: key}
}

// Counts reports a finding that is neither planned nor accepted.
func (f *Finding) Counts() bool { return !f.Planned && !f.Accepted }

// CountBySeverity adds up the findings that count. Each stands for as many as were gathered into it.
func CountBySeverity(findings []Finding) map[KindInfo]int {
	counts := map[KindInfo]int{}
	for i := range findings {
		if f := &findings[i]; f.Counts() {
			counts[KindInfo{f.Kind, f.Severity}] += f.Count
		}
	}
	return counts
}

// CountByKind is CountBySeverity for all severities together.
func CountByKind(findings []Finding) map[Kind]int {
	counts := map[Kind]int{}
	for k, count := range CountBySeverity(findings) {
		counts[k.Kind] += count
	}
	return counts
}

// Accepts reports whether an entry of the configuration covers a finding. A bare pod goes by its own name.
func Accepts(a state.Acceptance, kind Kind, s Subject) bool {
	matches := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	return Kind(a.Kind) == kind &&
		matches(a.Namespace, s.Workload.Namespace) &&
		matches(a.Workload, cmp.Or(s.Workload.Name, s.Pod)) &&
		matches(a.Node, s.Node) &&
		matches(a.Key, s.Key)
}

// findings gathers a report's findings.
type findings struct {
	kinds []KindInfo
	all   []*Finding
	// groups has the one that stands for each workload's like findings.
	groups map[findingGroup]*Finding
	accept []state.Acceptance
	// used says of each acceptance whether it has matched.
	used []bool
}

func newFindings(kinds []KindInfo, accept []state.Acceptance) *findings {
	return &findings{
		kinds:  kinds,
		groups: map[findingGroup]*Finding{},
		accept: accept,
		used:   make([]bool, len(accept)),
	}
}

type findingGroup struct {
	workload          record.Workload
	rank              int
	planned, accepted bool
}

// add takes a workload's findings of one kind in order of urgency. due says that the kind's threshold is passed.
// It returns the finding with its severity, and whether it is accepted.
func (fs *findings) add(f Finding, due bool) Finding {
	place := slices.IndexFunc(fs.kinds, func(k KindInfo) bool { return k.Kind == f.Kind })
	f.Severity = Info
	if due {
		f.Severity = fs.kinds[place].Severity
	}
	f.Count = 1
	f.rank = slices.Index(Severities, f.Severity)*len(fs.kinds) + place
	for i, a := range fs.accept {
		if Accepts(a, f.Kind, f.Subject) {
			f.Accepted = true
			fs.used[i] = true
		}
	}
	group := findingGroup{f.Workload, f.rank, f.Planned, f.Accepted}
	if first := fs.groups[group]; first != nil {
		first.Count++
		return f
	}
	kept := new(f)
	fs.all = append(fs.all, kept)
	if f.Workload.Name != "" {
		fs.groups[group] = kept
	}
	return f
}

// ranked keeps the order within a kind and a severity.
func (fs *findings) ranked() []Finding {
	slices.SortStableFunc(fs.all, func(a, b *Finding) int { return cmp.Or(order.Bools(b.Counts(), a.Counts()), a.rank-b.rank) })
	return slice.Map(fs.all, func(f *Finding) Finding { return *f })
}
