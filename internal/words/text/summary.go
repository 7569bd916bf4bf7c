package text

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// Summary is the report for people.
func Summary(v state.View, limit int) (*api.Summary, error) {
	q, err := begin(v, limit)
	if err != nil {
		return nil, err
	}
	r := report.Of(q.Snapshot, q.Now)
	m := &api.Summary{Nodes: len(r.Nodes), Pods: r.Pods}
	q.addFindings(m, r)
	q.addOutages(m, r)
	q.addEvictions(m, r)
	q.addPending(m, r)
	q.addTaints(m, r)
	q.addDevices(m, &r.Devices)
	m.RiskyTolerations = slice.Map(cut(q, "riskyTolerations", r.Risks), q.riskyToleration)
	lasting := slice.Filter(r.Exclusions, func(e report.Exclusion) bool { return !e.Class.Transient() })
	m.ExcludedDaemonSets = slice.Map(cut(q, "excludedDaemonSets", lasting), summaryExclusion)
	m.Capacity = slice.Map(r.Capacity, func(c report.Capacity) api.SummaryCapacity {
		return api.SummaryCapacity{Resource: string(c.Resource), Class: c.Class, Amount: c.Amount}
	})
	m.Notes = q.summaryNotes(r)
	m.Answer = q.head
	return m, nil
}

func (q *question) riskyToleration(r report.RiskyToleration) api.RiskyToleration {
	return api.RiskyToleration{
		WorkloadRef: workloadRef(r.Example.Workload),
		Risk:        r.Risk,
		Pods:        r.Pods,
		ExamplePod:  r.Example.Name,
		Accepted:    q.accepts(r.Risk, report.Subject{Workload: r.Example.Workload, Pod: r.Example.Name}),
	}
}

func summaryExclusion(e report.Exclusion) api.SummaryExclusion {
	return api.SummaryExclusion{Namespace: e.DaemonSet.Namespace, Name: e.DaemonSet.Name, Taint: *e.Taint, Nodes: e.Nodes, Pools: e.Pools}
}

func (q *question) addFindings(m *api.Summary, r *report.Report) {
	m.FindingKinds = report.CountByKind(r.Findings)
	m.LeadingFindings = []api.Finding{}
	led := map[report.Kind]bool{}
	for _, f := range r.Findings {
		if !f.Counts() {
			continue
		}
		m.Findings += f.Count
		if !led[f.Kind] {
			led[f.Kind] = true
			m.LeadingFindings = append(m.LeadingFindings, presentFinding(f))
		}
	}
	m.FindingList = q.presentFindings(r.Findings)
	accepted := slice.Filter(r.Findings, func(f report.Finding) bool { return f.Accepted })
	m.AcceptedFindings = slice.Map(cut(q, "acceptedFindings", accepted), presentFinding)
	m.UnusedAccepts = slice.Map(r.UnusedAcceptances, func(a state.Acceptance) api.Accept { return api.Accept(a) })
}

func (q *question) addEvictions(m *api.Summary, r *report.Report) {
	countdowns := putLast(r.Countdowns, func(c report.Countdown) bool { return c.Planned || c.Accepted })
	m.Countdowns = slice.Map(cut(q, "countdowns", countdowns), func(c report.Countdown) api.SummaryCountdown {
		return api.SummaryCountdown{
			PodRef:   podRef(c.Pod),
			Node:     c.Node(),
			Eviction: q.eviction(c.Timer),
			Planned:  c.Planned,
			Accepted: c.Accepted,
			Severity: c.Severity,
		}
	})
	m.Workloads = cut(q, "workloadsLosingAllReplicas", q.losingAllReplicas(r))
	m.EvictedWithinSeconds = int64(q.Thresholds.Evicted.Seconds())
	m.Evicted = cut(q, "evictedPods", q.evictedPods(r))
	m.Stranded = cut(q, "strandedPods", q.strandedPods(r))
}

func (q *question) addPending(m *api.Summary, r *report.Report) {
	m.Verdicts = map[blame.Verdict]int{}
	for _, v := range blame.Verdicts {
		m.Verdicts[v] = 0
	}
	for _, p := range r.Pending {
		m.Verdicts[p.Verdict]++
	}
	pending := putLast(r.Pending, func(p report.PendingPod) bool { return p.Accepted })
	m.Pending = slice.Map(cut(q, "pendingPods", pending), summaryPending)
	m.Rejected = slice.Map(cut(q, "rejectedPods", r.Rejected), func(p *record.Pod) api.SummaryRejected {
		return api.SummaryRejected{PodRef: podRef(p), Node: p.Node(), Taints: taint.Shown(report.Refusing(p, q.Node(p.Node())))}
	})
}

func summaryPending(p report.PendingPod) api.SummaryPending {
	taints := blamedTaints(explain.FirstFew(p.Taints))
	return api.SummaryPending{
		PodRef:     podRef(p.Pod),
		Verdict:    p.Verdict,
		Since:      stamp(p.Since()),
		Accepted:   p.Accepted,
		Taints:     taints,
		MoreTaints: len(p.Taints) - len(taints),
		Pools:      explain.FirstFew(explain.PoolsOf(p.Taints)),
	}
}

// summaryNotes say what the report cannot tell.
func (q *question) summaryNotes(r *report.Report) []string {
	notes := []string{}
	undetermined := map[string]int{}
	for _, p := range r.Pending {
		if p.Verdict != blame.Undetermined {
			continue
		}
		for _, resource := range p.Unreadable {
			undetermined[resource]++
		}
	}
	for _, resource := range slices.Sorted(maps.Keys(undetermined)) {
		pods := undetermined[resource]
		notes = append(notes, fmt.Sprintf("Whether a taint blocks %s cannot be told, because %s.",
			Plural(pods, "pending pod"), q.unreadableKindText(resource)))
	}
	notes = append(notes, q.uncheckedFindingNotes(r.Unchecked)...)
	var ageMatters []*taint.Applied
	for _, t := range r.Taints {
		if t.Class.Transient() || t.Blocked > 0 {
			ageMatters = append(ageMatters, t.Applied)
		}
	}
	return append(notes, slice.Map(explain.UndatedAmong(ageMatters), q.noteText)...)
}

// uncheckedFindingNotes has one example for each kind that cannot be read.
func (q *question) uncheckedFindingNotes(all []report.Unchecked) (notes []string) {
	named := map[string]bool{}
	for _, u := range all {
		if !named[u.Resource] {
			named[u.Resource] = true
			notes = append(notes, fmt.Sprintf("Whether %s cannot be told, because %s.", uncheckedText(&u), q.unreadableKindText(u.Resource)))
		}
	}
	return notes
}

// unreadableKindText names the bad pool, if one object is all that cannot be read of a kind.
func (q *question) unreadableKindText(resource string) string {
	unknown := schedule.Unknown{Resource: resource}
	table, _ := record.Kind[*record.Pool](resource).In(q.Objects)
	for _, key := range slices.SortedFunc(maps.Keys(table), record.Key.Compare) {
		if pool := table[key]; pool.Unreadable != nil {
			unknown.Pool = q.DescribePool(pool).Pool
			break
		}
	}
	return q.unreadableText(unknown)
}

func (q *question) addTaints(m *api.Summary, r *report.Report) {
	for _, n := range r.Nodes {
		if len(n.Taints) > 0 {
			m.TaintedNodes++
		}
	}
	taints := slice.Map(r.Taints, func(t report.TaintReport) api.SummaryTaint {
		return api.SummaryTaint{
			AgedTaint:      aged(t.Applied),
			Nodes:          len(t.Nodes),
			ExampleNodes:   explain.FirstFew(t.Nodes),
			ToleratingPods: t.Explicit,
			WildcardPods:   t.Wildcard,
			BlockedPods:    t.Blocked,
		}
	})
	slices.SortStableFunc(taints, func(a, b api.SummaryTaint) int {
		return cmp.Or(
			slices.Index(taint.Classes, a.Class)-slices.Index(taint.Classes, b.Class),
			b.BlockedPods-a.BlockedPods,
			b.Nodes-a.Nodes,
		)
	})
	m.Taints = cut(q, "taints", taints)
	m.UntoleratedTaints = cut(q, "untoleratedTaints", slice.Filter(taints, func(t api.SummaryTaint) bool {
		return t.ToleratingPods == 0 && t.Blocks() && !t.Class.Transient()
	}))
	stuck := putLast(r.Stuck, func(t report.NodeTaint) bool { return t.Accepted })
	m.StuckTaints = slice.Map(cut(q, "stuckTaints", stuck), func(t report.NodeTaint) api.StuckTaint {
		return api.StuckTaint{Node: t.Node.Name, AgedTaint: aged(t.Applied), Accepted: t.Accepted}
	})
}
