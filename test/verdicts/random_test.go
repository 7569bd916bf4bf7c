package verdicts

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

const (
	gpu          = "nvidia.com/gpu"
	controlPlane = "node-role.kubernetes.io/control-plane"
	shutdown     = "node.cloudprovider.kubernetes.io/shutdown"
	workloads    = 24
)

var zones = []string{"1", "2", "3"}

// generator makes a small production cluster on a bad day. It is small so that nodes fill up and constraints meet.
type generator struct {
	*rand.Rand
	sample.Cluster
	now  time.Time
	free map[string]int64 // millicores, by node
}

func randomCluster(seed uint64) sample.Cluster {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), now: time.Now(), free: map[string]int64{}}
	g.addNodes()
	for range 1 + g.IntN(3) {
		g.addTrouble()
	}
	if g.oneIn(8) {
		g.node().Cordon() // Its taint is yet to come.
	}
	g.add(sample.Namespace("shop", "tier=front"), sample.Namespace("data", "tier=back"),
		class("zonal").InZone(pick(g, "1", "2")).InZone(pick(g, "3", "4")), class("any"), class("local").Static(), class("now").Immediate(),
		measured("lvm", map[string]string{g.node().Name: "100Gi", g.node().Name: pick(g, "5Gi", "10Gi")}))
	for i := range g.IntN(4) {
		g.add(volume(fmt.Sprint("spare-", i)).Class("local").LocalTo(g.node().Name).Size(pick(g, "5Gi", "10Gi", "50Gi")))
	}
	if g.oneIn(3) {
		g.addPreemptor()
	}
	for i := range workloads {
		g.addWorkload(fmt.Sprint("app-", i))
	}
	if g.oneIn(3) {
		g.fillOpenNodes()
	}
	// Which of two equal pods is preempted depends on when they started.
	for i, place := range g.Perm(len(g.Pods)) {
		if p := (sample.PodBuilder{Pod: g.Pods[i]}); p.Spec.NodeName != "" {
			started(time.Duration(place+1)*time.Minute, p)
		}
	}
	return g.Cluster
}

// fillOpenNodes leaves them half a core at most.
func (g *generator) fillOpenNodes() {
	for _, n := range g.Nodes {
		if rest := g.free[n.Name] - 500; len(n.Spec.Taints) == 0 && rest > 0 {
			g.add(pod("data/filler-"+n.Name).Request("cpu", fmt.Sprint(rest, "m")).Priority(pick[int32](g, 0, 500)).On(n.Name))
		}
	}
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool         { return g.IntN(n) == 0 }
func (g *generator) add(parts ...sample.Part) { g.Cluster = of(g.Cluster, of(parts...)) }
func (g *generator) node() sample.NodeBuilder { return sample.NodeBuilder{Node: pick(g, g.Nodes...)} }

func (g *generator) addNodes() {
	pool := func(name string, size int, taints ...string) {
		for i := range size {
			n := node(fmt.Sprint(name, "-", i)).
				Label("pool", name).
				Has("cpu", pick(g, "4", "8", "8", "16")).
				TaintSince(g.now.Add(-720*time.Hour), taints...)
			if !g.oneIn(15) {
				n.InZone(zones[len(g.Nodes)%len(zones)])
			}
			if name == "gpu" {
				n.Has(gpu, "2")
			}
			g.free[n.Name] = n.Status.Allocatable.Cpu().MilliValue()
			g.add(n, sample.CSINode(n.Name, pick[int32](g, 1, 2, 25, 25)))
		}
	}
	pool("general", 2+g.IntN(4))
	pool("control", g.IntN(2), controlPlane+":NoSchedule")
	pool("gpu", g.IntN(3), gpu+"=present:NoSchedule")
	pool("team", g.IntN(3), "team=ml:NoSchedule")
}

// addTrouble taints a node, or a whole zone.
func (g *generator) addTrouble() {
	first := g.node()
	wholeZone := g.oneIn(3)
	since := g.now.Add(-pick(g, time.Minute, 48*time.Hour))
	unreachable := []string{corev1.TaintNodeUnreachable + ":NoSchedule", corev1.TaintNodeUnreachable + ":NoExecute"}
	taints := pick(g, unreachable, unreachable, append(unreachable, shutdown+":NoSchedule"),
		[]string{corev1.TaintNodeUnschedulable + ":NoSchedule"}, []string{corev1.TaintNodeDiskPressure + ":NoSchedule"},
		[]string{"node.cilium.io/agent-not-ready=true:NoSchedule"}, []string{"karpenter.sh/disrupted:NoSchedule"},
		[]string{"repair:NoSchedule"}, []string{"repair=disk:NoExecute"}, []string{"spare:PreferNoSchedule"})
	for _, each := range g.Nodes {
		n := sample.NodeBuilder{Node: each}
		if n != first && (!wholeZone || n.Labels[zone] != first.Labels[zone]) || hasTaint(n.Node, sample.Taint(taints[0]).Key) {
			continue
		}
		n.TaintSince(since, taints...).Spec.Unschedulable = hasTaint(n.Node, corev1.TaintNodeUnschedulable)
	}
}

func hasTaint(n *corev1.Node, key string) bool {
	return slices.ContainsFunc(n.Spec.Taints, func(t corev1.Taint) bool { return t.Key == key })
}

func isDead(n *corev1.Node) bool { return hasTaint(n, corev1.TaintNodeUnreachable) }

// addPreemptor has a pod wait for a victim, on a node that is too small for both.
func (g *generator) addPreemptor() {
	n := g.node()
	if len(n.Spec.Taints) > 0 || n.Spec.Unschedulable {
		return
	}
	cores := g.free[n.Name]
	cpu := func(name string, millicores int64) sample.PodBuilder {
		return pod(name).Label("app", "app-0").Request("cpu", fmt.Sprint(millicores, "m"))
	}
	g.add(preempting(cpu("shop/victim", cores/2), cpu("shop/preemptor", cores*3/4), n.Name))
	g.free[n.Name] = cores / 4
}

// addWorkload adds some running replicas and one that is pending.
func (g *generator) addWorkload(name string) {
	template := g.template(name)
	disks := g.oneIn(3)
	replica := func(i int) sample.PodBuilder {
		p := sample.PodBuilder{Pod: template.DeepCopy()}
		p.Name = fmt.Sprint(name, "-", i)
		return p
	}
	var held []string
	running := g.IntN(5)
	for i := range running {
		p := replica(i)
		n := g.node()
		if len(n.Spec.Taints) > 0 {
			n = g.node() // Most run on open nodes.
		}
		need := p.Spec.Containers[0].Resources.Requests.Cpu().MilliValue()
		gpusWanted := p.Spec.Containers[0].Resources.Requests.Name(gpu, "").Value()
		lacksGPUs := gpusWanted > n.Status.Allocatable.Name(gpu, "").Value()
		if g.free[n.Name] < need || g.holdsPortOf(n.Name, p) || hasTaint(n.Node, shutdown) || lacksGPUs {
			continue
		}
		g.free[n.Name] -= need
		p.On(n.Name)
		switch {
		case isDead(n.Node) && !g.oneIn(4), len(n.Spec.Taints) == 0 && g.oneIn(10):
			p.Deleted(g.now)
		case g.oneIn(12):
			p.Phase(corev1.PodSucceeded)
		case g.oneIn(5):
			p.Label("revision", "1")
		}
		if disks {
			mode := pick(g, corev1.ReadWriteOnce, corev1.ReadWriteOncePod)
			g.add(claim(p.Namespace + "/" + p.Name).Access(mode).BoundTo(volume(p.Name).InZone(n.Labels[zone])))
			held = append(held, p.Mount(p.Name).Name)
		}
		g.add(p)
	}
	if g.oneIn(3) {
		g.add(sample.Budget(template.Namespace+"/"+name, "app="+name).MinAvailable("1").Counted(2, pick[int32](g, 1, 1, 2), 1))
	}
	p := replica(running)
	if disks {
		if len(held) > 0 && g.oneIn(4) {
			p.Mount(held[0])
		} else {
			g.addClaim(p, p.Name)
		}
		if g.oneIn(5) {
			g.addClaim(p, p.Name+"-logs")
		}
	}
	g.add(p)
}

// holdsPortOf keeps out what no kubelet would run: two pods with the same host port.
func (g *generator) holdsPortOf(node string, p sample.PodBuilder) bool {
	ports := p.Spec.Containers[0].Ports
	return len(ports) > 0 && slices.ContainsFunc(g.Pods, func(other *corev1.Pod) bool {
		return other.Spec.NodeName == node && slices.Equal(other.Spec.Containers[0].Ports, ports)
	})
}

func (g *generator) addClaim(p sample.PodBuilder, name string) {
	p.Mount(name)
	c := claim(p.Namespace + "/" + name)
	v := volume(name)
	switch g.IntN(16) {
	case 0: // It is missing.
	case 1:
		g.add(c.Class("now"))
	case 2, 3:
		g.add(c.Class("local"))
	case 4, 5:
		g.add(c.Class(pick(g, "zonal", "any")))
	case 6:
		g.add(c.Class("zonal").SelectedNode(g.node().Name))
	case 7, 8:
		g.add(c.BoundTo(v.LocalTo(g.node().Name)))
	case 9:
		g.add(c.BoundTo(v.Label(zone, pick(g, "1", "2", "1__3"))))
	case 10:
		g.add(c.Class("lvm"))
	case 11:
		class := pick(g, "local", "zonal")
		g.add(c.Class(class), v.Class(class).LocalTo(g.node().Name).ReservedFor(p.Namespace+"/"+name))
	default:
		g.add(c.BoundTo(v.InZone(pick(g, zones...))))
	}
}

func (g *generator) template(name string) sample.PodBuilder {
	p := pod(pick(g, "shop/", "shop/", "data/")+name).
		OwnedBy("Deployment", name).
		Admitted().
		Label("app", name).
		Label("part", pick(g, "web", "cache", "queue")).
		Label("revision", "2").
		Request("cpu", pick(g, "100m", "100m", "250m", "250m", "500m", "1", "1", "2", "3", "6", "12")).
		Request("memory", pick(g, "256Mi", "1Gi", "4Gi"))
	switch g.IntN(14) {
	case 0, 1:
		p.Select("pool", pick(g, "general", "general", "team", "control", "scaled-to-zero"))
	case 2:
		p.Select(zone, pick(g, zones...))
	case 3:
		p.Require(
			sample.NodesWith(zone, corev1.NodeSelectorOpNotIn, pick(g, zones...)),
			sample.NodesWith("pool", corev1.NodeSelectorOpIn, "team"),
		)
	case 4:
		p.Pin(g.node().Name)
	case 5:
		p.Request(gpu, "1")
	}
	if g.oneIn(3) {
		p.Tolerate(pick(g, gpu, "team=ml", "team=ML", controlPlane, "repair", "repair:NoSchedule", corev1.TaintNodeUnschedulable))
	}
	switch g.IntN(10) {
	case 0, 1, 2:
		p.Priority(pick[int32](g, -10, 100, 1000))
	case 3:
		p.PriorityWithoutPreemption(1000)
	}
	if g.oneIn(5) {
		p.HostPortOn(pick(g, "", "", "10.0.0.1", "10.0.0.2"), 443, pick(g, corev1.ProtocolTCP, corev1.ProtocolTCP, corev1.ProtocolUDP))
	}
	kin := func() string {
		return pick(g, "app="+name, "app="+name, "part="+p.Labels["part"], "part in (web,cache)")
	}
	for _, key := range []string{zone, host} {
		if g.oneIn(3) {
			p.Spread(g.vary(sample.Over(key, kin())))
		}
	}
	if g.oneIn(4) {
		p.Avoid(g.scope(sample.Pods(pick(g, host, host, zone), pick(g, "app="+name, "app="+name, "app="+name, kin()))))
	}
	for g.oneIn(7) {
		p.Near(g.scope(sample.Pods(pick(g, host, zone), pick(g, kin(), fmt.Sprint("app=app-", g.IntN(workloads))))))
	}
	return p
}

func (g *generator) vary(c sample.Constraint) sample.Constraint {
	if g.oneIn(10) {
		return c.Anyway()
	}
	sometimes := func(changed sample.Constraint) {
		if g.oneIn(4) {
			c = changed
		}
	}
	sometimes(c.Skew(2))
	sometimes(c.Domains(3))
	sometimes(c.HonorTaints())
	sometimes(c.IgnoreAffinity())
	sometimes(c.Per("revision"))
	return c
}

func (g *generator) scope(t sample.Term) sample.Term {
	return pick(g, t, t, t, t.In("shop", "data"), t.InSelected("tier=back"), t.InSelected(""))
}
