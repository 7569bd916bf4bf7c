package analysis

import (
	"cmp"
	"slices"
	"time"
)

// Summary is the cluster at a glance.
type Summary struct {
	Answer
	Nodes        int `json:"nodes"`
	TaintedNodes int `json:"taintedNodes"`
	// Pods counts the unfinished ones.
	Pods int `json:"pods"`
	// Findings counts the pods that taints block, the countdowns and stranded
	// pods that are not planned, the stuck taints and the risky tolerations.
	Findings int `json:"findings"`
	// Verdicts counts all of Pending, whatever the limit.
	Verdicts map[Verdict]int `json:"verdicts"`

	Countdowns         []SummaryCountdown `json:"countdowns"`
	Workloads          []SummaryWorkload  `json:"workloadsLosingAllReplicas"`
	Pending            []SummaryPending   `json:"pendingPods"`
	Stranded           []SummaryStranded  `json:"strandedPods"`
	StuckTaints        []StuckTaint       `json:"stuckTaints"`
	RiskyTolerations   []RiskyToleration  `json:"riskyTolerations"`
	ExcludedDaemonSets []SummaryExclusion `json:"excludedDaemonSets"`
	Taints             []SummaryTaint     `json:"taints"`
	// UntoleratedTaints are the lasting, blocking taints that no pod tolerates by key.
	UntoleratedTaints []SummaryTaint    `json:"untoleratedTaints"`
	Capacity          []SummaryCapacity `json:"capacity"`
}

// SummaryCountdown is a pod that will be evicted.
type SummaryCountdown struct {
	PodRef
	Node string `json:"node"`
	Eviction
	Planned bool `json:"planned"`
}

// SummaryWorkload is a workload whose replicas, two or more, are all counting down.
type SummaryWorkload struct {
	DoomedWorkload
	Planned bool `json:"planned"`
}

// SummaryPending is a pod that waits for a node, and the taints to blame.
type SummaryPending struct {
	PodRef
	Verdict Verdict   `json:"verdict"`
	Since   time.Time `json:"since,omitzero"`
	// Taints holds the first few; the pod's explanation has all.
	Taints     []Taint `json:"taints"`
	MoreTaints int     `json:"moreTaints"`
}

// SummaryStranded is a pod that will not leave a dead node.
type SummaryStranded struct {
	PodRef
	Node    string       `json:"node"`
	Reason  StrandReason `json:"reason"`
	Planned bool         `json:"planned"`
}

// StuckTaint is a passing taint that has stayed too long.
type StuckTaint struct {
	Node string `json:"node"`
	AgedTaint
}

// DefaultStuckAfter returns the ages at which the alerts fire by default.
func DefaultStuckAfter() map[Class]time.Duration {
	return map[Class]time.Duration{Startup: 10 * time.Minute, Disruption: time.Hour, Cordon: 24 * time.Hour}
}

// SummaryExclusion counts the nodes that a lasting taint denies to a DaemonSet.
type SummaryExclusion struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Taint     Taint  `json:"taint"`
	Nodes     int    `json:"nodes"`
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
	Resource string  `json:"resource"`
	Class    Class   `json:"class"`
	Amount   float64 `json:"amount"`
}

// Summary is the Report for people, with the risky tolerations.
func (v View) Summary(limit int) (*Summary, error) {
	answer, err := v.answer(limit)
	if err != nil {
		return nil, err
	}
	m := &Summary{Answer: answer, Verdicts: map[Verdict]int{Blocked: 0, PartlyBlocked: 0, NoMatchingNode: 0, NoRoom: 0, Undetermined: 0}}
	r, risks, pods := v.survey()
	m.Nodes, m.Pods = len(r.Nodes), pods
	m.addPods(r)
	m.addTaints(r, v.State.options.StuckAfter)
	m.Findings += len(risks)
	m.RiskyTolerations = cut(&m.Answer, "riskyTolerations", risks)
	lasting := slices.DeleteFunc(r.Exclusions, func(e Exclusion) bool { return e.Taint.Class.Passing() })
	m.ExcludedDaemonSets = mapped(cut(&m.Answer, "excludedDaemonSets", lasting), func(e Exclusion) SummaryExclusion {
		return SummaryExclusion{e.DaemonSet.Namespace, e.DaemonSet.Name, e.Taint, e.Nodes}
	})
	m.Capacity = mapped(r.Capacity, func(c Capacity) SummaryCapacity { return SummaryCapacity{string(c.Resource), c.Class, c.Amount} })
	return m, nil
}

// survey reads all that a summary needs at one moment.
func (v View) survey() (r *Report, risks []RiskyToleration, pods int) {
	s := v.State
	defer s.lock(v.Now)()
	for _, n := range s.tolerating {
		pods += n
	}
	return v.report(), s.risks(), pods
}

func (m *Summary) addPods(r *Report) {
	for i := range r.Countdowns {
		if !r.Countdowns[i].Planned {
			m.Findings++
		}
	}
	m.Countdowns = mapped(cut(&m.Answer, "countdowns", r.Countdowns), func(c Countdown) SummaryCountdown {
		return SummaryCountdown{c.ref(), c.Node, newEviction(c.Deadline, c.Key, c.Basis, r.At), c.Planned}
	})
	slices.SortStableFunc(r.LastReplicas, func(a, b LastReplica) int { return a.Deadline.Compare(b.Deadline) })
	m.Workloads = mapped(cut(&m.Answer, "workloadsLosingAllReplicas", r.LastReplicas), func(w LastReplica) SummaryWorkload {
		return SummaryWorkload{DoomedWorkload{w.Workload.ref(), w.Replicas, secondsUntil(w.Deadline, r.At)}, w.Planned}
	})

	for i := range r.Pending {
		m.Verdicts[r.Pending[i].Verdict]++
	}
	m.Findings += m.Verdicts[Blocked] + m.Verdicts[PartlyBlocked]
	m.Pending = mapped(cut(&m.Answer, "pendingPods", r.Pending), func(p PendingPod) SummaryPending {
		taints := mapped(p.Blame[:min(len(p.Blame), examples)], func(b Blame) Taint { return b.Taint })
		return SummaryPending{p.ref(), p.Verdict, stamp(p.Waiting), taints, len(p.Blame) - len(taints)}
	})

	slices.SortStableFunc(r.Strandings, func(a, b Stranding) int { return compareBools(a.Planned, b.Planned) })
	for _, node := range r.Strandings {
		for _, p := range node.Pods {
			m.Stranded = append(m.Stranded, SummaryStranded{p.ref(), node.Node, p.Reason, node.Planned})
		}
		if !node.Planned {
			m.Findings += len(node.Pods)
		}
	}
	m.Stranded = cut(&m.Answer, "strandedPods", m.Stranded)
}

func (m *Summary) addTaints(r *Report, stuckAfter map[Class]time.Duration) {
	taints := mapped(r.Taints, func(t TaintReport) SummaryTaint {
		return SummaryTaint{AgedTaint: AgedTaint{Taint: t.Taint}, Nodes: t.Nodes, ToleratingPods: t.Explicit, WildcardPods: t.Wildcard}
	})
	byTaint := make(map[Taint]*SummaryTaint, len(taints))
	for i := range taints {
		byTaint[taints[i].Taint] = &taints[i]
	}
	for _, node := range r.Nodes {
		m.TaintedNodes += min(len(node.Taints), 1)
		for _, t := range node.Taints {
			sum := byTaint[t.Taint]
			if len(sum.ExampleNodes) == 0 || t.Since.Before(sum.Since) {
				sum.AgedTaint = t.aged()
			}
			if len(sum.ExampleNodes) < examples {
				sum.ExampleNodes = append(sum.ExampleNodes, node.Name)
			}
			if after, passes := stuckAfter[t.Class]; passes && t.Blocks() && r.At.Sub(t.Since) >= after {
				m.StuckTaints = append(m.StuckTaints, StuckTaint{node.Name, t.aged()})
			}
		}
	}
	for _, b := range r.Blockages {
		if sum := byTaint[b.Taint]; sum != nil {
			sum.BlockedPods += b.Pods
		}
	}
	slices.SortStableFunc(taints, func(a, b SummaryTaint) int {
		return cmp.Or(slices.Index(Classes, a.Class)-slices.Index(Classes, b.Class), b.BlockedPods-a.BlockedPods, b.Nodes-a.Nodes)
	})
	slices.SortStableFunc(m.StuckTaints, func(a, b StuckTaint) int {
		return cmp.Or(cmp.Compare(stuckAfter[a.Class], stuckAfter[b.Class]), a.Since.Compare(b.Since))
	})
	m.Findings += len(m.StuckTaints)
	m.StuckTaints = cut(&m.Answer, "stuckTaints", m.StuckTaints)
	m.Taints = cut(&m.Answer, "taints", taints)
	m.UntoleratedTaints = cut(&m.Answer, "untoleratedTaints", slices.DeleteFunc(slices.Clone(taints), func(t SummaryTaint) bool {
		return t.ToleratingPods > 0 || !t.Blocks() || t.Class.Passing()
	}))
}
