package text

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// daemon is a DaemonSet that selects a node.
type daemon struct {
	*record.DaemonSet
	keptOffBy []*taint.Applied
	running   *record.Pod // its pod on the node, or nil
}

func (d daemon) excluded() bool { return len(d.keptOffBy) > 0 && d.running == nil }

func (q *Question) daemonsOf(s *schedule.Scheduler, n *state.Node) (all []daemon) {
	node, _ := s.Index(n.Name)
	for _, ds := range q.DaemonSets() {
		if covered, keptOff := s.Coverage(ds); covered.Has(node) || keptOff.Has(node) {
			all = append(all, daemon{ds, ds.Pod.Tolerations.Untolerated(n.Taints), n.PodOf(ds)})
		}
	}
	return all
}

// startupNote says how the agents that could remove a startup taint are doing.
func (q *Question) startupNote(n *state.Node, daemons []daemon) string {
	awaited := func(d daemon) bool {
		return slices.ContainsFunc(n.Taints, func(t taint.Applied) bool { return t.Awaits(d.Name) })
	}
	hasAgent := func(t taint.Applied) bool {
		return slices.ContainsFunc(daemons, func(d daemon) bool { return t.Awaits(d.Name) })
	}
	// Once the agents are known, keeping the other DaemonSets off is no news: it is what the taint is for.
	allKnown := !slices.ContainsFunc(n.Taints, func(t taint.Applied) bool { return t.Class == taint.Startup && !hasAgent(t) })
	var keptOff, missing, unready []string
	for _, d := range daemons {
		switch {
		case d.excluded() && allKnown && !awaited(d):
		case d.excluded():
			keptOff = append(keptOff, d.String())
		case d.running == nil:
			missing = append(missing, d.String())
		}
	}
	for _, p := range n.Pods {
		if p.Workload.Type == "daemonset" && p.Live() && !p.Is(record.Ready) && q.Reports(p.Namespace()) {
			unready = append(unready, p.Namespace()+"/"+p.Name)
		}
	}
	var facts []string
	for _, fact := range []struct {
		text  string
		names []string
	}{{"not ready", unready}, {"missing", missing}, {"missing, as a taint keeps them off", keptOff}} {
		if len(fact.names) > 0 {
			facts = append(facts, fact.text+": "+names(fact.names))
		}
	}
	note := fmt.Sprintf("A DaemonSet's pod usually removes a startup taint. On %s, ", n.Name)
	_, known := record.DaemonSets.In(q.Objects)
	switch known = known && !q.Filtered(); {
	case len(facts) > 0:
		note += "these are " + strings.Join(facts, "; ") + "."
	case !known:
		note += "none that is shown is unready, but not every DaemonSet can be seen."
	default:
		note += "none is missing or unready, so look at the log of whatever should remove it."
	}
	for _, t := range n.Taints {
		// The other agents are controllers, which may run outside the cluster.
		perNode := t.Agent() != "" && strings.HasSuffix(t.Key, "not-ready")
		if perNode && known && !hasAgent(t) {
			note += fmt.Sprintf(" No DaemonSet with %s in its name selects the node: is that installed?", t.Agent())
		}
	}
	return note
}

// advertisers knows the names of the agents that give nodes extended resources and labels.
var advertisers = regexp.MustCompile(`device-plugin|gpu|nvidia|feature-discovery|nfd|label`)

// suspectAgents notes the DaemonSets that may be why nodes lack a resource or a label that the pod needs, with a fix for the likeliest.
// ruledOut says that no DaemonSet is kept off any of those nodes.
func (x *pending) suspectAgents(nodes []int, lacking string) (found, ruledOut bool) {
	type suspect struct {
		*record.DaemonSet
		node *state.Node
	}
	var named, others []suspect
	_, ruledOut = record.DaemonSets.In(x.Objects)
	for _, ds := range x.DaemonSets() {
		_, keptOff := x.scheduler.Coverage(ds)
		missed := slice.Filter(nodes, func(node int) bool { return keptOff.Has(node) && x.Nodes[node].PodOf(ds) == nil })
		if len(missed) == 0 {
			continue
		}
		ruledOut = false
		// A tainted node that the pod tolerates is probably one that it is meant for.
		i := slices.IndexFunc(missed, func(node int) bool { return len(x.pod.Tolerations.Untolerated(x.Nodes[node].Taints)) == 0 })
		if s := (suspect{ds, x.Nodes[missed[max(i, 0)]]}); advertisers.MatchString(ds.Name) {
			named = append(named, s)
		} else if i >= 0 {
			others = append(others, s)
		}
	}
	for i, s := range firstFew(append(named, others...)) {
		taints := s.Pod.Tolerations.Untolerated(s.node.Taints)
		x.out.Notes = append(x.out.Notes, fmt.Sprintf("The DaemonSet %s is kept off node %s by %s. If it is what gives nodes %s, it needs that toleration.",
			s.DaemonSet, s.node.Name, names(slice.Map(taints, (*taint.Applied).String)), lacking))
		if i == 0 && !slices.ContainsFunc(taints, func(t *taint.Applied) bool { return t.Class.Passing() }) {
			x.out.Fixes = append(x.out.Fixes, x.tolerationFix(api.TolerateDaemonSet, taint.NewTolerations(s.Written()), taints,
				fmt.Sprintf("If the DaemonSet %s is what gives nodes %s, give its template these tolerations.", s.DaemonSet, lacking)))
		}
	}
	return len(named)+len(others) > 0, ruledOut && !x.Filtered()
}

// names lists the first few.
func names(all []string) string {
	list := strings.Join(firstFew(all), ", ")
	if len(all) > examples {
		list += fmt.Sprintf(" and %d more", len(all)-examples)
	}
	return list
}
