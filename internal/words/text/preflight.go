package text

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// PreflightOptions say which nodes a preflight tries, and how.
type PreflightOptions struct {
	// Selector picks the nodes. If it is empty, all are tried.
	Selector string
	// Force is kubectl drain's flag.
	Force bool
	// Progress, if set, is told how many of the nodes are done.
	Progress func(done, total int)
}

// Validate finds what is wrong with the options for any cluster, as an InputError.
func (o PreflightOptions) Validate() error {
	_, err := parseNodeSelector(o.Selector)
	return err
}

// AnswerPreflight works out which nodes can be drained, and which nodes and zones can be lost. It changes nothing.
func AnswerPreflight(ctx context.Context, v state.View, options PreflightOptions, limit int) (*api.Preflight, error) {
	selector, err := parseNodeSelector(options.Selector)
	if err != nil {
		return nil, err
	}
	q, err := begin(v, limit)
	if err != nil {
		return nil, err
	}
	if err := q.refuseValues(selector, nil); err != nil {
		return nil, err
	}
	if len(q.Nodes) == 0 {
		return nil, &NotFoundError{Message: "there is no node"}
	}
	nodes, err := q.pickNodes(selector)
	if err != nil {
		return nil, err
	}
	r, err := simulate.Preflight(ctx, q.cluster(), nodes, options.Force, func(done int) {
		if options.Progress != nil {
			options.Progress(done, len(nodes))
		}
	})
	if err != nil {
		return nil, err
	}
	out := q.describePreflight(r)
	out.Selector = strings.TrimSpace(options.Selector)
	out.Command = drainCommand(options.Force, "NODE")
	out.Answer = q.head
	return out, nil
}

func (q *question) describePreflight(r *simulate.PreflightResult) *api.Preflight {
	outcomes := map[simulate.DrainOutcome]int{}
	for _, n := range r.Nodes {
		outcomes[n.Outcome]++
	}
	return &api.Preflight{
		Summary:      sentences(drainsSummary(outcomes, len(r.Nodes)), harmSummary(r.Nodes), lossesSummary(r)),
		Outcomes:     outcomes,
		Nodes:        slice.Map(cut(q, "nodes", worstNodesFirst(r.Nodes)), q.preflightNode),
		Blockers:     slice.Map(cut(q, "blockers", r.Blockers), q.blocker),
		Zones:        slice.Map(cut(q, "zones", putLast(r.Zones, simulate.TriedLoss.Survives)), q.triedLoss),
		Pools:        slice.Map(cut(q, "pools", putLast(r.Pools, simulate.TriedLoss.Survives)), q.triedLoss),
		Findings:     r.Findings.Failing,
		FindingKinds: r.Findings.Kinds,
		FindingList:  q.findingList(r.Findings.List),
		Notes:        q.preflightNotes(r),
	}
}

func worstNodesFirst(nodes []simulate.NodeDrain) []simulate.NodeDrain {
	slices.SortStableFunc(nodes, func(a, b simulate.NodeDrain) int {
		return cmp.Or(
			slices.Index(simulate.DrainOutcomes, a.Outcome)-slices.Index(simulate.DrainOutcomes, b.Outcome),
			b.Pending-a.Pending,
			len(b.FailedJobs)-len(a.FailedJobs),
			len(b.Emptied)-len(a.Emptied),
			b.NeedNode-a.NeedNode,
		)
	})
	return nodes
}

func (q *question) preflightNode(n simulate.NodeDrain) api.PreflightNode {
	return api.PreflightNode{
		Name:         n.Name,
		Drain:        n.Outcome,
		ByChance:     n.ByChance,
		HeldBy:       slice.Map(n.HeldBy, q.heldBy),
		NeedNode:     n.NeedNode,
		DrainEffects: drainEffects(n.DrainEffects),
	}
}

func (q *question) blocker(b simulate.Blocker) api.Blocker {
	return api.Blocker{HeldBy: q.heldBy(b.Hold), Nodes: len(b.Nodes), ExampleNodes: explain.FirstFew(b.Nodes)}
}

func (q *question) triedLoss(l simulate.TriedLoss) api.TriedLoss {
	out := api.TriedLoss{
		Name:          l.Name,
		Nodes:         len(l.Nodes),
		Survives:      l.Survives(),
		Harms:         l.DoesHarm(),
		Summary:       q.triedLossSummary(&l),
		Down:          explain.FirstFew(q.downWorkloads(l.Down)),
		DownWorkloads: len(l.Down),
		LostQuorums:   slice.Map(l.LostQuorums, workloadRef),
		PendingPods:   l.Pending,
	}
	if len(l.Nodes) == 1 {
		out.Node = l.Nodes[0]
	}
	return out
}

func (q *question) triedLossSummary(l *simulate.TriedLoss) string {
	counted := func(pods int, what string) string {
		if pods == 0 {
			return ""
		}
		return Plural(pods, "pod") + " " + what + "."
	}
	return sentences(
		q.lossSummary(l.Down, len(l.LostQuorums)),
		counted(l.LackRoom, "would find no room"),
		counted(l.Pending-l.LackRoom, "would stay Pending until the nodes are back"),
		counted(l.NeedNode, "would need a new node"),
		counted(l.Unchecked, "could not be checked"),
	)
}

var drainOutcomePhrases = map[simulate.DrainOutcome]string{
	simulate.DrainHangs:   "would hang",
	simulate.DrainRefused: "would be refused without --force",
	simulate.DrainUnknown: "cannot be judged",
	simulate.DrainDepends: "would wait for an operator",
}

func drainsSummary(outcomes map[simulate.DrainOutcome]int, nodes int) string {
	drainable := outcomes[simulate.DrainCompletes]
	if drainable == nodes {
		return agree(nodes, "The node can be drained.", fmt.Sprintf("Each of the %d nodes can be drained.", nodes))
	}
	var others []string
	for _, outcome := range simulate.DrainOutcomes {
		if phrase := drainOutcomePhrases[outcome]; phrase != "" && outcomes[outcome] > 0 {
			others = append(others, fmt.Sprintf("%d %s", outcomes[outcome], phrase))
		}
	}
	return fmt.Sprintf("%d of %s can be drained; %s.", drainable, Plural(nodes, "node"), strings.Join(others, ", "))
}

// harmSummary is about the drains that would complete, and do lasting harm.
func harmSummary(nodes []simulate.NodeDrain) string {
	harmful := slice.Count(nodes, func(n simulate.NodeDrain) bool { return !n.Outcome.Stalls() && n.Pending+len(n.FailedJobs) > 0 })
	if harmful == 0 {
		return ""
	}
	return Plural(harmful, "drain") + " would leave a pod Pending or fail a Job."
}

func lossesSummary(r *simulate.PreflightResult) string {
	var harmful, unknown string
	if losses := lossesText(r, simulate.TriedLoss.DoesHarm); len(losses) > 0 {
		harmful = "The cluster could not bear to lose " + strings.Join(losses, ", nor ") + "."
	}
	if losses := lossesText(r, func(l simulate.TriedLoss) bool { return !l.Survives() && !l.DoesHarm() }); len(losses) > 0 {
		unknown = "It is not known whether the cluster could bear to lose " + strings.Join(losses, ", or ") + "."
	}
	return sentences(harmful, unknown)
}

// lossesText counts the zones and the pools whose loss meets a condition.
func lossesText(r *simulate.PreflightResult, meets func(simulate.TriedLoss) bool) (phrases []string) {
	if zones := slice.Count(r.Zones, meets); zones > 0 {
		phrases = append(phrases, fmt.Sprintf("%d of %s", zones, Plural(len(r.Zones), "zone")))
	}
	if pools := slice.Count(r.Pools, meets); pools > 0 {
		phrases = append(phrases,
			agree(len(r.Pools), "the worst node", fmt.Sprintf("the worst node of %d of %d pools", pools, len(r.Pools))))
	}
	return phrases
}

func (q *question) preflightNotes(r *simulate.PreflightResult) []string {
	notes := []string{"Each node is drained by itself, from the cluster as it is. For one after another, use what-if --roll."}
	if !r.BudgetsKnown {
		notes = append(notes, "A budget may hold any of the drains: "+q.whyBudgetsAreUnknown()+".")
	}
	if len(r.Unreadable) > 0 {
		notes = append(notes, unreadableNote(r.Unreadable))
	}
	if len(r.Zones) == 0 {
		notes = append(notes, "No loss of a zone is tried, since the nodes are not in several.")
	}
	return notes
}
