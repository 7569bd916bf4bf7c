// Package demo plays the sample incidents through the real analysis, in a loop.
package demo

import (
	"cmp"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// round lets the sample's shortest countdown run out before it starts over.
const round = 4*time.Minute + 10*time.Second

// Demo is a made-up cluster. It moves only when it is looked at.
type Demo struct {
	options state.Options

	mu      sync.Mutex
	started time.Time
	state   *state.State
	pods    []*corev1.Pod
}

// New returns a demo whose first round begins with the first look.
func New(options state.Options) *Demo { return &Demo{options: options} }

// Reconfigure changes the options, for this round and those to come.
func (d *Demo) Reconfigure(options state.Options) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.options = options
	if d.state != nil {
		d.state.Reconfigure(options)
	}
}

// View returns the cluster at the given time.
func (d *Demo) View(now time.Time) state.View {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.state == nil || now.Sub(d.started) >= round {
		d.start(now.Truncate(time.Second))
	}
	view := state.View{State: d.state, Now: now, Source: state.SourceDemo, Synced: true, LastContact: map[string]time.Time{}}
	for _, r := range kinds.Resources() {
		view.LastContact[r.Name()] = now
		r.SetAvailability(&view, state.Available)
	}
	d.evictDue(view)
	return view
}

func (d *Demo) start(now time.Time) {
	incidents := sample.Incidents(now)
	d.started = now
	d.state = state.New(d.options)
	d.pods = incidents.Pods
	kinds.Load(d.state, incidents.All(), now)

	// Two minutes ago a taint came and went within 100 ms, and took a pod with it.
	at := now.Add(-2 * time.Minute)
	node := func() sample.NodeBuilder { return sample.PoolNode("general-2", "general") }
	pod := sample.Pod("shop/recommender-1").OwnedBy("Deployment", "recommender").Admitted().On("general-2")
	state.Pods.Set(d.state, record.NewPod(pod.Pod), state.Live(at))
	state.Nodes.Set(d.state, record.NewNode(node().Taint("node.cilium.io/agent-not-ready:NoExecute").Node), state.Live(at))
	state.Pods.Delete(d.state, record.NewPod(pod.Evicted(at).Pod), state.Live(at.Add(50*time.Millisecond)))
	state.Nodes.Set(d.state, record.NewNode(node().Node), state.Live(at.Add(100*time.Millisecond)))
}

// evictDue stands in for the taint controller.
func (d *Demo) evictDue(view state.View) {
	type eviction struct {
		pod *record.Pod
		at  time.Time
	}
	var due []eviction
	for pod, node := range view.Snapshot().Pods() {
		if node == nil {
			continue
		}
		if timer := node.Timers[pod]; timer != nil && !timer.Deadline().After(view.Now) {
			due = append(due, eviction{pod, timer.Deadline()})
		}
	}
	slices.SortFunc(due, func(x, y eviction) int { return cmp.Or(x.at.Compare(y.at), x.pod.Compare(y.pod)) })
	for _, e := range due {
		i := slices.IndexFunc(d.pods, func(p *corev1.Pod) bool { return p.Namespace == e.pod.Namespace() && p.Name == e.pod.Name })
		evicted := sample.PodBuilder{Pod: d.pods[i]}.Evicted(e.at)
		state.Pods.Set(d.state, record.NewPod(evicted.Pod), state.Live(e.at))
	}
}
