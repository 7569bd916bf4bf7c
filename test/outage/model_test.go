package outage_test

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

// step is how often the model's controllers act, and the exporter reports.
const step = 10 * time.Second

const (
	unreachable = corev1.TaintNodeUnreachable
	startup     = "node.cilium.io/agent-not-ready:NoSchedule"
	// podsPerNode is what fits on a node of the model.
	podsPerNode = 8
)

// model is a cluster in simulated time. Its controllers do what the real ones do in TestAZoneOutage, and it
// keeps its own record of which pods serve. Each change reaches the exporter's state as a watch event.
type model struct {
	now   time.Time
	state *state.State
	nodes []*node
	pods  []*pod
	apps  []*app
	// holdsBack has the node controller withhold NoExecute taints.
	holdsBack bool
	made      int
}

type node struct {
	name, zone string
	spot       bool
	created    time.Time
	// These are zero unless the node has the taint.
	booting, cordoned, died, evicting time.Time
	deleted                           time.Time
}

func (n *node) alive() bool { return n.died.IsZero() && n.deleted.IsZero() }
func (n *node) open() bool  { return n.alive() && n.cordoned.IsZero() && n.booting.IsZero() }

func (n *node) build() sample.NodeBuilder {
	built := sample.Node(n.name).InZone(n.zone).Created(n.created).Has("pods", fmt.Sprint(podsPerNode))
	if n.spot {
		built.Label("karpenter.sh/capacity-type", "spot")
	}
	taint := func(since time.Time, specs ...string) {
		if !since.IsZero() {
			built.TaintSince(since, specs...)
		}
	}
	taint(n.booting, startup, corev1.TaintNodeNotReady+":NoSchedule")
	taint(n.cordoned, corev1.TaintNodeUnschedulable+":NoSchedule")
	taint(n.died, unreachable+":NoSchedule")
	taint(n.evicting, unreachable+":NoExecute")
	return built
}

// app is a workload.
type app struct {
	name, kind string
	replicas   int
	// zone is empty if it can run anywhere.
	zone     string
	tolerant bool
	startsIn time.Duration
}

func (a *app) reusesNames() bool { return a.kind != "Deployment" }

func (a *app) owner() sample.Cluster {
	switch template := sample.Pod(a.name); a.kind {
	case "Deployment":
		return sample.Deployment(int32(a.replicas), template).Established(longAgo)
	case "StatefulSet":
		return sample.StatefulSet(int32(a.replicas), template).Established(longAgo)
	}
	return sample.Cluster{}
}

type pod struct {
	name           string
	serial         int
	app            *app
	node           *node
	created, bound time.Time
	// started says that it has been ready, and changed when it last became so or ceased to be.
	started, ready bool
	changed        time.Time
	deleted        time.Time
	evicted        bool
}

func (p *pod) serves() bool { return p.ready && p.deleted.IsZero() && p.node.alive() }

func (p *pod) build() sample.PodBuilder {
	built := sample.Pod(p.name).Created(p.created)
	built.UID = types.UID(fmt.Sprint(p.serial))
	if p.app.kind == "Database" {
		built.OwnedByOperator(p.app.kind, p.app.name)
	} else {
		built.OwnedBy(p.app.kind, p.app.name)
	}
	if p.app.zone != "" {
		built.Select(corev1.LabelTopologyZone, p.app.zone)
	}
	if p.app.tolerant {
		built.Tolerate(unreachable + ":NoExecute")
	}
	built.Admitted()
	switch {
	case p.node == nil:
		return built.Unschedulable("")
	case p.ready:
		built.ReadySince(p.changed)
	default:
		built.NotReadySince(p.changed)
	}
	built.Starting(p.node.name, p.bound)
	if p.started {
		built.Phase(corev1.PodRunning)
	}
	if p.evicted {
		built.Evicted(p.deleted)
	} else if !p.deleted.IsZero() {
		built.Deleted(p.deleted)
	}
	return built
}

var longAgo = story.Second(-30 * 86400)

// newModel has three zones of four nodes, on which the apps have long been running.
func newModel(apps ...*app) *model {
	m := &model{now: longAgo, state: state.New(state.Options{}), apps: apps}
	for range 4 {
		for _, zone := range []string{"a", "b", "c"} {
			m.addNode(zone)
		}
	}
	for range 30 {
		m.advance()
	}
	m.now = story.Opening
	m.restart()
	return m
}

// listed returns the state of an exporter that has just started.
func (m *model) listed() *state.State {
	var all sample.Cluster
	for _, n := range m.nodes {
		if n.deleted.IsZero() {
			all = sample.Of(all, n.build())
		}
	}
	for _, p := range m.pods {
		all = sample.Of(all, p.build())
	}
	for _, a := range m.apps {
		all = sample.Of(all, a.owner())
	}
	fresh := state.New(state.Options{})
	kinds.Load(fresh, all.All(), m.now)
	return fresh
}

func (m *model) restart() { m.state = m.listed() }

func (m *model) reportOn(s *state.State) *report.Report {
	view := state.View{State: s, Now: m.now, Source: state.SourceCluster, Synced: true}
	return report.Of(view.Snapshot(), m.now)
}

func (m *model) saveNode(n *node) {
	state.Nodes.Set(m.state, record.NewNode(n.build().Node), state.Live(m.now))
}
func (m *model) savePod(p *pod) {
	state.Pods.Set(m.state, record.NewPod(p.build().Pod), state.Live(m.now))
}

func (m *model) addNode(zone string) *node {
	n := &node{name: fmt.Sprint(zone, "-", len(m.nodes)), zone: zone, created: m.now}
	if m.now.After(story.Opening) {
		n.booting = m.now
	}
	m.nodes = append(m.nodes, n)
	m.saveNode(n)
	return n
}

func (m *model) cordon(n *node, at time.Time) {
	n.cordoned = at
	m.saveNode(n)
}

// kill marks the pods first, as the node controller does.
func (m *model) kill(n *node) {
	for _, p := range m.podsOn(n) {
		if p.ready {
			p.ready = false
			p.changed = m.now
			m.savePod(p)
		}
	}
	n.died = m.now
	m.saveNode(n)
}

func (m *model) revive(n *node) {
	n.died = time.Time{}
	n.evicting = time.Time{}
	m.saveNode(n)
}

func (m *model) deleteNode(n *node) {
	n.deleted = m.now
	state.Nodes.Delete(m.state, record.NewNode(n.build().Node), state.Live(m.now))
}

func (m *model) scale(a *app, replicas int) {
	a.replicas = replicas
	deployment, _ := a.owner().Others[0].(*appsv1.Deployment)
	state.TableOf(record.Deployments).Set(m.state, record.NewDeployment(deployment), state.Live(m.now))
	for _, p := range m.podsOf(a)[min(replicas, len(m.podsOf(a))):] {
		m.deletePod(p)
	}
}

func (m *model) deletePod(p *pod) {
	if p.deleted.IsZero() {
		p.deleted = m.now
		m.savePod(p)
	}
}

func (m *model) podsOn(n *node) []*pod {
	return slice.Filter(m.pods, func(p *pod) bool { return p.node == n })
}

func (m *model) podsOf(a *app) []*pod {
	return slice.Filter(m.pods, func(p *pod) bool { return p.app == a })
}

func (m *model) serves(a *app) bool { return slices.ContainsFunc(m.podsOf(a), (*pod).serves) }

// advance lets one step pass.
func (m *model) advance() {
	m.now = m.now.Add(step)
	m.runNodes()
	for _, p := range slices.Clone(m.pods) {
		m.runPod(p)
	}
	for _, a := range m.apps {
		m.reconcile(a)
	}
	for _, p := range m.podsOn(nil) {
		m.schedule(p)
	}
}

func (m *model) elapsed(since time.Time, d time.Duration) bool {
	return !since.IsZero() && m.now.Sub(since) >= d
}

// runNodes opens those that have booted, and gives one dead node its NoExecute taint.
func (m *model) runNodes() {
	mayTaint := !m.holdsBack
	for _, n := range m.nodes {
		switch {
		case !n.deleted.IsZero():
		case m.elapsed(n.booting, 3*time.Minute):
			n.booting = time.Time{}
			m.saveNode(n)
		case mayTaint && !n.died.IsZero() && n.evicting.IsZero():
			mayTaint = false
			n.evicting = m.now
			m.saveNode(n)
		}
	}
}

// runPod is the kubelet, the taint eviction controller and the pod garbage collector.
func (m *model) runPod(p *pod) {
	terminating := !p.deleted.IsZero()
	switch n := p.node; {
	case terminating && (n == nil || n.alive()), n != nil && m.elapsed(n.deleted, time.Minute):
		m.pods = slices.DeleteFunc(m.pods, func(other *pod) bool { return other == p })
		state.Pods.Delete(m.state, record.NewPod(p.build().Pod), state.Live(m.now))
	case n == nil || terminating:
	case !p.app.tolerant && m.elapsed(n.evicting, 5*time.Minute):
		p.evicted = true
		m.deletePod(p)
	case n.alive() && !p.ready && m.elapsed(p.bound, p.app.startsIn):
		p.started = true
		p.ready = true
		p.changed = m.now
		m.savePod(p)
	}
}

func (m *model) reconcile(a *app) {
	pods := m.podsOf(a)
	live := slice.Filter(pods, func(p *pod) bool { return p.deleted.IsZero() })
	for i := range a.replicas {
		m.made++
		name := fmt.Sprint(a.name, "-", m.made)
		exists := i < len(live)
		if a.reusesNames() {
			name = fmt.Sprint(a.name, "-", i)
			exists = slices.ContainsFunc(pods, func(p *pod) bool { return p.name == name })
		}
		if !exists {
			p := &pod{name: name, serial: m.made, app: a, created: m.now}
			m.pods = append(m.pods, p)
			m.savePod(p)
		}
	}
}

// schedule takes the emptiest node that is open to the pod.
func (m *model) schedule(p *pod) {
	feasible := slice.Filter(m.nodes, func(n *node) bool {
		return n.open() && (p.app.zone == "" || p.app.zone == n.zone) && len(m.podsOn(n)) < podsPerNode
	})
	if len(feasible) == 0 {
		return
	}
	p.node = slices.MinFunc(feasible, func(x, y *node) int { return len(m.podsOn(x)) - len(m.podsOn(y)) })
	p.bound = m.now
	p.changed = m.now
	m.savePod(p)
}
