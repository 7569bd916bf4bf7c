package rehearsals

import (
	"fmt"
	"math/rand/v2"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

const (
	zone = corev1.LabelTopologyZone
	host = corev1.LabelHostname
)

type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// neverReady gives the pod a readiness gate that nothing opens.
func neverReady(p sample.PodBuilder) sample.PodBuilder {
	p.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "example.com/open"}}
	return p
}

// populate adds nodes, and workloads that fit them. adapt may change each workload's template. It returns the apps.
func (s *scene) populate(d dice, nodes []string, adapt func(sample.PodBuilder)) (apps []string) {
	cpus := 3 + d.IntN(5)
	s.nodes(cpus, nodes...).daemonSet()
	used := map[string]int{}
	for i := range 2 + d.IntN(4) {
		app := fmt.Sprint("app", i)
		size := oneOf(d, 1, 1, 1, 2)
		template := s.pod(app).Request("cpu", fmt.Sprint(size))
		apart := false
		candidates := nodes
		switch d.IntN(10) {
		case 0, 1:
			template.Avoid(sample.Pods(host, "app="+app))
			apart = true
		case 2:
			template.HostPort(int32(8000 + i))
			apart = true
		case 3:
			template.Spread(sample.Over(zone, "app="+app))
		case 4:
			template.Spread(sample.Over(zone, "app="+app).HonorTaints())
		case 5:
			home := oneOf(d, nodes...)[:1]
			template.Select(zone, s.named(home))
			candidates = slice.Filter(nodes, func(node string) bool { return node[:1] == home })
		}
		adapt(template)
		var on []string
		for range 1 + d.IntN(4) {
			fits := func(node string) bool { return used[node]+size <= cpus && (!apart || !slices.Contains(on, node)) }
			if free := slice.Filter(candidates, fits); len(free) > 0 {
				node := oneOf(d, free...)
				on = append(on, node)
				used[node] += size
			}
		}
		switch {
		case len(on) == 0:
			continue
		case d.oneIn(5):
			s.statefulSet(template, on...)
		default:
			s.replicaSet(template, on...)
		}
		apps = append(apps, app)
		s.mixedSizes = s.mixedSizes || size > 1
	}
	return apps
}

func randomDrain(seed uint64, run string) *scene {
	d := newDice(seed)
	s := newScene(fmt.Sprint("drain", seed, run))
	nodes := []string{"a1", "b1", "c1", "a2", "b2"}[:3+d.IntN(3)]
	apps := s.populate(d, nodes, func(p sample.PodBuilder) {
		switch d.IntN(12) {
		case 0:
			p.Tolerate(corev1.TaintNodeUnschedulable)
		case 1:
			neverReady(p)
		case 2:
			p.Priority(100)
		case 3, 4:
			p.Finalizer(finalizer)
		}
	})
	s.randomBudgets(d, apps)
	if d.oneIn(2) {
		job := s.job("batch", oneOf(d, nodes...), d.Int32N(2))
		if d.oneIn(3) {
			job.OnDisruption(oneOf(d, batchv1.PodFailurePolicyActionIgnore, batchv1.PodFailurePolicyActionFailJob))
		}
	}
	if d.oneIn(12) {
		s.budget("shared", "app in (app0, app1)").MaxUnavailable("1")
	}
	if d.oneIn(3) {
		s.place(s.pod("done").Phase(corev1.PodSucceeded), "done", oneOf(d, nodes...))
	}
	if d.oneIn(4) {
		s.place(s.pod("bare").Request("cpu", "0"), "bare", oneOf(d, nodes...))
		s.force = d.oneIn(3)
	}
	d.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	return s.target(nodes[:1+d.IntN(2)]...)
}

func (s *scene) randomBudgets(d dice, apps []string) {
	for _, app := range apps {
		if d.oneIn(4) {
			continue
		}
		b := s.budget(app, "app="+app)
		if d.oneIn(3) {
			b.MinAvailable(oneOf(d, "1", "50%", fmt.Sprint(s.replicas[app]-1)))
		} else {
			b.MaxUnavailable(oneOf(d, "1", "1", "1", "2", "25%", "50%"))
		}
		if d.oneIn(4) {
			b.AlwaysAllow()
		}
	}
}

// randomRoll is a pool with budgets, spread and anti-affinity, all of whose nodes are to go.
func randomRoll(seed uint64, run string) *scene {
	d := newDice(seed)
	s := newScene(fmt.Sprint("pool", seed, run))
	nodes := []string{"a1", "b1", "c1", "a2"}[:3+d.IntN(2)]
	s.randomBudgets(d, s.populate(d, nodes, func(sample.PodBuilder) {}))
	if !d.oneIn(3) {
		s.fill(d, nodes)
	}
	return s.target(nodes...)
}

// fill adds a pod to each node that leaves it one CPU at most.
func (s *scene) fill(d dice, nodes []string) {
	for i, node := range nodes {
		free := s.start.Nodes[i].Status.Allocatable.Cpu().Value() - d.Int64N(2)
		for _, p := range s.start.Pods {
			if p.Spec.NodeName == s.named(node) {
				free -= p.Spec.Containers[0].Resources.Requests.Cpu().Value()
			}
		}
		if free > 0 {
			s.replicaSet(s.pod("filler"+node).Request("cpu", fmt.Sprint(free)), node)
		}
	}
}

// randomLoss takes in turn one node, a whole zone, most of a zone, and two nodes of a zone, which are never too many.
func randomLoss(seed uint64) *scene {
	d := newDice(seed)
	s := newScene(fmt.Sprint("loss", seed))
	layout := []struct {
		nodes []string
		lost  int
	}{
		{[]string{"a1", "b1", "c1"}, 1},
		{[]string{"a1", "a2", "b1", "c1"}, 2},
		{[]string{"a1", "a2", "a3", "a4", "b1"}, 3},
		{[]string{"a1", "a2", "a3", "b1"}, 2},
	}[seed%4]
	s.populate(d, layout.nodes, func(p sample.PodBuilder) {
		if d.oneIn(5) {
			p.Tolerate(corev1.TaintNodeUnreachable + ":NoExecute")
		} else {
			p.TolerateFor(corev1.TaintNodeUnreachable, oneOf[int64](d, 0, 5, 15))
		}
	})
	return s.target(layout.nodes[:layout.lost]...)
}
