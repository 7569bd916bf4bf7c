package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Daemon is a DaemonSet that selects a node.
type Daemon struct {
	*record.DaemonSet
	KeptOffBy []*taint.Applied
	hasPod    bool
}

func (d Daemon) excluded() bool { return len(d.KeptOffBy) > 0 && !d.hasPod }

func (x *Explainer) daemonsOf(n *schedule.Node) (all []Daemon) {
	node, _ := x.analyzer().Index(n.Name)
	for _, ds := range x.snapshot.DaemonSets() {
		covered, keptOff := x.analyzer().Coverage(ds)
		if covered.Has(node) || keptOff.Has(node) {
			all = append(all, Daemon{ds, ds.Pod.Tolerations.Untolerated(n.Taints), n.PodOf(ds) != nil})
		}
	}
	return all
}

// allDaemonSetsSeen reports whether a DaemonSet that is not in the snapshot does not exist.
func (x *Explainer) allDaemonSetsSeen() bool {
	_, readable := record.DaemonSets.In(x.snapshot.Objects)
	return readable && !x.snapshot.Filtered()
}

// startupNote is on the controller that should remove a node's startup taint if that is failing, and otherwise on the node's own agents.
func (x *Explainer) startupNote(n *schedule.Node, daemons []Daemon) Note {
	for i := range n.Taints {
		if failing := x.failingController(&n.Taints[i]); failing != nil {
			return *failing
		}
	}
	return x.startupAgents(n, daemons)
}

// awaitsNodeAgent reports a startup taint that each node's own agent removes.
// Those of the other keys are controllers, which run on some other node or outside the cluster.
func awaitsNodeAgent(t *taint.Applied) bool {
	return t.Agent() != "" && strings.HasSuffix(t.Key, "not-ready")
}

// failingController returns nil unless a startup taint waits for a controller that has pods, none of which is ready.
func (x *Explainer) failingController(t *taint.Applied) *ControllerFailing {
	if t.Agent() == "" || awaitsNodeAgent(t) {
		return nil
	}
	var unready []*record.Pod
	for p := range x.snapshot.ReportedPods() {
		// A static pod has no workload of its own, so go by the pod's name too.
		if !p.Live() || !t.Awaits(p.Workload.Name) && !t.Awaits(p.Name) {
			continue
		}
		if p.Bound() && !p.Is(record.Unready) {
			return nil
		}
		unready = append(unready, p)
	}
	if len(unready) == 0 {
		return nil
	}
	mostTelling := func(a, b *record.Pod) int {
		return cmp.Or(order.Bools(b.Is(record.Crashing), a.Is(record.Crashing)), order.Bools(b.Bound(), a.Bound()), a.Compare(b))
	}
	return &ControllerFailing{Key: t.Key, Pod: slices.MinFunc(unready, mostTelling)}
}

// startupAgents says how the agents that could remove a node's startup taint are doing.
func (x *Explainer) startupAgents(n *schedule.Node, daemons []Daemon) StartupAgents {
	note := StartupAgents{Node: n.Name, AllSeen: x.allDaemonSetsSeen()}

	agentsKnown := true
	for _, t := range n.Taints {
		if t.Class != taint.Startup || slices.ContainsFunc(daemons, func(d Daemon) bool { return t.Awaits(d.Name) }) {
			continue
		}
		agentsKnown = false
		if note.AllSeen && awaitsNodeAgent(&t) {
			note.NotInstalled = append(note.NotInstalled, t.Agent())
		}
	}

	for _, d := range daemons {
		awaited := slices.ContainsFunc(n.Taints, func(t taint.Applied) bool { return t.Awaits(d.Name) })
		switch {
		case d.hasPod:
		case !d.excluded():
			note.Missing = append(note.Missing, d.Key)
		case awaited || !agentsKnown: // to keep the other DaemonSets off is what the taint is for
			note.KeptOff = append(note.KeptOff, d.Key)
		}
	}
	for _, p := range state.Reported(x.snapshot, n.Pods) {
		if p.Workload.Type == "daemonset" && p.Live() && !p.Is(record.Ready) {
			note.NotReady = append(note.NotReady, p.ID())
		}
	}
	slices.SortFunc(note.NotReady, record.Key.Compare)
	return note
}

// agentNames knows the names of the agents that give nodes extended resources and labels.
var agentNames = regexp.MustCompile(`device-plugin|gpu|nvidia|feature-discovery|nfd|label`)

// suspectAgents notes the DaemonSets that may be why nodes lack a resource, or with "" a label, and adds a fix for the likeliest.
// cleared says that no DaemonSet is kept off any of those nodes.
func (w *pendingExplainer) suspectAgents(nodes []int, resource string) (suspected, cleared bool) {
	type suspect struct {
		ds   *record.DaemonSet
		node *schedule.Node
	}
	var byName, byNode []suspect
	cleared = w.allDaemonSetsSeen()
	for _, ds := range w.snapshot.DaemonSets() {
		_, keptOff := w.analyzer().Coverage(ds)
		missed := slice.Filter(nodes, func(node int) bool { return keptOff.Has(node) && w.node(node).PodOf(ds) == nil })
		if len(missed) == 0 {
			continue
		}
		cleared = false
		// A tainted node that the pod tolerates is probably one that it is meant for.
		meant := slices.IndexFunc(missed, func(node int) bool { return len(w.pod.Tolerations.Untolerated(w.node(node).Taints)) == 0 })
		s := suspect{ds, w.node(missed[max(meant, 0)])}
		if agentNames.MatchString(ds.Name) {
			byName = append(byName, s)
		} else if meant >= 0 {
			byNode = append(byNode, s)
		}
	}

	suspects := FirstFew(slices.Concat(byName, byNode))
	for i, s := range suspects {
		taints := s.ds.Pod.Tolerations.Untolerated(s.node.Taints)
		if slices.ContainsFunc(taints, marksDead) {
			continue // no toleration brings a dead node's agent back
		}
		agent := SuspectAgent{DaemonSet: s.ds.Key, Node: s.node.Name, Taints: taint.Shown(taints), Resource: resource}
		w.out.note(agent)
		suspected = true
		if list, sound := w.tolerations(taints, s.ds.Written()); sound && i == 0 && slice.Every(taints, isLasting) {
			w.out.Fixes = append(w.out.Fixes, TolerateOnAgent{list, agent})
		}
	}
	return suspected, cleared
}
