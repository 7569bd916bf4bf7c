// Package demo plays the sample incidents through the real analysis, in a loop.
package demo

import (
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/analysis"
	"github.com/taint-exporter/taint-exporter/internal/sample"
)

// round lets the sample's shortest countdown run out before it starts over.
const round = 4*time.Minute + 10*time.Second

// Demo is a made-up cluster. It moves only when it is looked at.
type Demo struct {
	options analysis.Options

	mu      sync.Mutex
	started time.Time
	state   *analysis.State
	pods    []*corev1.Pod
}

// New returns a demo whose first round begins with the first look.
func New(options analysis.Options) *Demo { return &Demo{options: options} }

// View returns the cluster at the given time.
func (d *Demo) View(now time.Time) analysis.View {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.state == nil || now.Sub(d.started) >= round {
		d.start(now.Truncate(time.Second))
	}
	view := analysis.View{
		State: d.state, Now: now, Source: analysis.SourceDemo, Synced: true,
		LastContact: map[string]time.Time{"nodes": now, "pods": now, "daemonsets": now, "leases": now},
	}
	d.evictDue(view)
	return view
}

func (d *Demo) start(now time.Time) {
	cluster := sample.Incidents(now)
	d.started, d.state, d.pods = now, analysis.NewState(d.options), cluster.Pods
	d.state.Load(cluster.Nodes, cluster.Pods, cluster.DaemonSets, now)

	// Two minutes ago a taint came and went within 100 ms, and took a pod with it.
	at := now.Add(-2 * time.Minute)
	node := func() sample.NodeBuilder { return sample.Node("general-2").Label("pool", "general") }
	pod := sample.Pod("shop/recommender-1").OwnedBy("Deployment", "recommender").Admitted().On("general-2")
	d.state.SetPod(analysis.NewPod(pod.Pod), analysis.Live(at))
	d.state.SetNode(analysis.NewNode(node().Taint("node.cilium.io/agent-not-ready:NoExecute").Node), analysis.Live(at))
	d.state.DeletePod(analysis.NewPod(pod.Evicted(at).Pod), analysis.Live(at.Add(50*time.Millisecond)))
	d.state.SetNode(analysis.NewNode(node().Node), analysis.Live(at.Add(100*time.Millisecond)))
}

// evictDue stands in for the taint controller.
func (d *Demo) evictDue(view analysis.View) {
	for _, c := range view.Report().Countdowns {
		if c.Deadline.After(view.Now) {
			return
		}
		i := slices.IndexFunc(d.pods, func(p *corev1.Pod) bool { return p.Namespace == c.Workload.Namespace && p.Name == c.Name })
		d.state.SetPod(analysis.NewPod(sample.PodBuilder{Pod: d.pods[i]}.Evicted(c.Deadline).Pod), analysis.Live(c.Deadline))
	}
}
