package simulate

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// TriedLoss is what the loss of a zone or of one node would do. Its lists leave out the namespaces that are filtered out.
type TriedLoss struct {
	// Name is that of the zone or the pool. It is empty for the nodes that are in no pool.
	Name  string
	Nodes []string
	Down  []DownWorkload
	// LostQuorums are the sets that are left without a majority.
	LostQuorums []record.Workload
	// Pending counts the replacements that get no node, and NeedNode those that a pool may add one for.
	Pending, NeedNode int
	// LackRoom counts those of Pending for which the other nodes are merely full.
	LackRoom int
	// Unchecked counts the replacements and the quorums that depend on a kind which cannot be read.
	Unchecked int
}

// Survives reports that every workload would serve again, with its quorum, without help, and that the other nodes have room.
// A replica that its own spread, anti-affinity or volume keeps Pending while others serve is as its owner meant it.
func (l TriedLoss) Survives() bool {
	return l.Unchecked == 0 && !l.DoesHarm()
}

// DoesHarm reports a loss that the cluster is known not to survive.
func (l TriedLoss) DoesHarm() bool {
	return l.LackRoom+len(l.LostQuorums) > 0 || slices.ContainsFunc(l.Down, DownWorkload.isOutage)
}

// rankedNode is a node, and the harm that its loss would do. The first number weighs most.
type rankedNode struct {
	*state.Node
	harm []int
}

// rank keeps the worst node of each pool. Only the loss of a node that has some workload's last replica needs a trial:
// for the others, their drain has shown whether the pods find room.
func (p *preflight) rank(n *state.Node, drained NodeDrain, worst map[string]rankedNode) {
	if n.IsDown() {
		return
	}
	lastReplicas, majorities := p.atStake([]*state.Node{n})
	outages := 0
	if lastReplicas > 0 {
		p.playLoss([]*state.Node{n}, func(trial *simulator, _ []*state.Node) {
			outages = slice.Count(p.downAmong(trial), DownWorkload.isOutage)
		})
	}
	ranked := rankedNode{n, []int{outages + majorities, drained.Pending, lastReplicas, len(n.Pods)}}
	pool := p.poolOf(n)
	if other, found := worst[pool]; !found || slices.Compare(ranked.harm, other.harm) > 0 {
		worst[pool] = ranked
	}
}

// poolOf tells pools apart even under redaction, which takes their keys out of the options.
func (p *preflight) poolOf(n *state.Node) string {
	if p.RedactValues {
		return n.Record.Labels.First(usualPoolKeys)
	}
	return n.Record.Labels.First(p.NodeLabels["pool"])
}

var usualPoolKeys = state.DefaultNodeLabels()["pool"]

// atStake counts the workloads that serve only from the nodes, and the sets with stable names that have no majority elsewhere.
func (p *preflight) atStake(nodes []*state.Node) (lastReplicas, majorities int) {
	here := map[record.Workload]int{}
	isSet := map[record.Workload]bool{}
	for _, n := range nodes {
		for _, pod := range state.Reported(p.Snapshot, n.Pods) {
			if pod.RunsForGood() && state.Serves(pod, n) {
				here[pod.Workload]++
				isSet[pod.Workload] = pod.Is(record.StableName)
			}
		}
	}
	for workload, pods := range here {
		left := p.serving[workload] - pods
		size := max(p.serving[workload], p.setSize(workload))
		if left == 0 {
			lastReplicas++
		}
		if isSet[workload] && report.LacksQuorum(left, size) {
			majorities++
		}
	}
	return lastReplicas, majorities
}

// setSize returns how many pods a StatefulSet should have, or 0.
func (p *preflight) setSize(w record.Workload) int {
	sets, _ := record.StatefulSets.In(p.Objects)
	if set := sets[record.Key{Namespace: w.Namespace, Name: w.Name}]; set != nil && w.Type == "statefulset" {
		return int(set.Replicas)
	}
	return 0
}

// tryLosingZones loses, one by one, the zones that any of the nodes are in.
func (p *preflight) tryLosingZones(nodes []*state.Node) (losses []TriedLoss) {
	byZone := map[string][]*state.Node{}
	for _, n := range p.Nodes {
		if zone := report.ZoneOf(p.Snapshot, n); zone != "" {
			byZone[zone] = append(byZone[zone], n)
		}
	}
	if len(byZone) < 2 {
		return nil
	}
	asked := map[string]bool{}
	for _, n := range nodes {
		asked[report.ZoneOf(p.Snapshot, n)] = true
	}
	for _, zone := range slices.Sorted(maps.Keys(byZone)) {
		if asked[zone] {
			loss := p.tryLosing(byZone[zone])
			loss.Name = zone
			losses = append(losses, loss)
		}
	}
	return losses
}

// tryLosing also adds the findings.
func (p *preflight) tryLosing(nodes []*state.Node) TriedLoss {
	out := TriedLoss{Nodes: slice.Map(nodes, func(n *state.Node) string { return n.Name })}
	p.playLoss(nodes, func(trial *simulator, dead []*state.Node) {
		out.Down = p.downAmong(trial)
		for _, w := range slice.Filter(out.Down, DownWorkload.isOutage) {
			p.found.addPod(report.WorkloadDown, w.Best.Pod, corev1.TaintNodeUnreachable)
		}
		for _, o := range state.Reported(p.Snapshot, trial.followed) {
			switch {
			case o.Then == Nowhere && o.NoNode.Verdict == blame.NoRoom:
				out.Pending++
				out.LackRoom++
				p.found.addPod(report.CannotReschedule, o.Pod, corev1.TaintNodeUnreachable)
			case o.Then == Nowhere:
				out.Pending++
			case o.dependsOnUnreadable:
				out.Unchecked++
				p.found.addPod(report.Undetermined, o.Pod, corev1.TaintNodeUnreachable)
			case o.Then == NeedsNode:
				out.NeedNode++
			}
		}
		if _, majorities := p.atStake(nodes); majorities > 0 {
			p.addLostQuorums(&out, dead)
		}
	})
	return out
}

// playLoss is Lose on the preflight's own simulator. look sees the end of it.
func (p *preflight) playLoss(nodes []*state.Node, look func(trial *simulator, dead []*state.Node)) {
	dead := p.lost(nodes, p.zones.after(nodes))
	p.trial(func(trial *simulator) {
		var pods []*Outcome
		for i, n := range dead {
			node := p.nodeIndex(n.Name)
			p.Nodes[node] = n
			p.scheduler.SetTaints(node, n.Taints)
			for _, o := range trial.livePodsOn(node) {
				o.served = state.Serves(o.Pod, nodes[i])
				o.Changed = true
				pods = append(pods, o)
			}
		}
		due := countingDown(pods)
		for _, o := range due {
			trial.evict(o)
		}
		for _, o := range due {
			trial.replace(o)
		}
		trial.scheduleQueue()
		look(trial, dead)
	})
	for _, n := range nodes {
		p.Nodes[p.nodeIndex(n.Name)] = n
	}
}

func (p *preflight) addLostQuorums(loss *TriedLoss, dead []*state.Node) {
	for _, f := range p.newOutages(dead) {
		switch f.Kind {
		case report.QuorumLost:
			p.found.addOnce(f)
			loss.LostQuorums = append(loss.LostQuorums, f.Workload)
		case report.Undetermined:
			p.found.addOnce(f)
			p.unreadable[f.Unchecked.Resource] = true
			loss.Unchecked++
		}
	}
}
