package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Sizes, in nodes. Below minSize a pool could run out of open nodes, which would change verdicts.
const (
	minSize   = 120
	smallSize = 500
	fullSize  = 5000
)

const (
	podsPerNode = 30
	namespaces  = 200
	pools       = 40
	zones       = 3
	replicas    = 15
	// One node in a hundred is unreachable, and one workload in a hundred lacks its pool's toleration.
	unlucky = 100

	dedicatedKey = "dedicated"
)

// agents are the DaemonSets, which tolerate everything.
var agents = []string{"cni", "kube-proxy", "log-agent"}

// cluster describes nodes and pods in a few bytes each. objects.go makes the real things from it,
// and counts.go what the exporter must say of it.
type cluster struct {
	nodes []node
	pods  []pod
}

func (c cluster) clone() cluster { return cluster{slices.Clone(c.nodes), slices.Clone(c.pods)} }

type node struct {
	name  string
	index int
	lost  time.Time    // zero while it is reachable
	extra corev1.Taint // if it has a key
	// touches counts the changes to one of its labels.
	touches    int
	hasDevices bool
}

func nodeName(index int) string { return fmt.Sprintf("node-%05d.compute.internal", index) }

func zoneOf(index int) string { return fmt.Sprintf("zone-%d", index%zones) }

func (n node) pool() int { return n.index % pools }

func (n node) down() bool { return !n.lost.IsZero() }

func poolName(pool int) string { return fmt.Sprintf("pool-%d", pool) }

// reserved reports whether the pool has a dedicated taint, as every second one does.
func reserved(pool int) bool { return pool%2 == 1 }

func (n node) taints() (taints []corev1.Taint) {
	if reserved(n.pool()) {
		taints = append(taints, corev1.Taint{Key: dedicatedKey, Value: poolName(n.pool()), Effect: corev1.TaintEffectNoSchedule})
	}
	if n.down() {
		for _, effect := range []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute} {
			taints = append(taints, corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: effect, TimeAdded: &metav1.Time{Time: n.lost}})
		}
	}
	if n.extra.Key != "" {
		taints = append(taints, n.extra)
	}
	return taints
}

type workloadKind int

const (
	deployment workloadKind = iota
	daemon
	stateful
	job // of one pod, so that each has labels of its own
)

// mix is the workloads that come in turn. With the agents, a tenth of all pods belong to StatefulSets
// and a tenth to Jobs, and half have spread or anti-affinity.
var mix = []pod{
	{kind: stateful, apart: true}, {kind: job}, {apart: true}, {spread: true}, {spread: true}, {spread: true}, {}, {}, {},
}

type pod struct {
	namespace, workload string
	serial              int
	kind                workloadKind
	ordinal             int    // in its workload
	node                string // empty while it is pending

	// What it asks for. The zero values ask for any node, the default tolerations and the usual requests.
	pool      string
	pinnedTo  string
	avoids    string // a node; the pod then also keeps to the reserved pools
	tolerates string // a value of the dedicated taint
	wildcard  bool
	spread    bool // over zones
	apart     bool // on hosts
	diskZone  string
	memoryMi  int // its only request, so that nodes short of CPU have room

	restarts int
	evicted  bool

	// What the exporter must say while it is pending.
	verdict    string
	blamesPool bool // once, since more than three pools are blamed as their key
}

// generate returns the cluster of a quiet day. The same size always gives the same cluster.
func generate(size int) (c cluster) {
	random := rand.New(rand.NewPCG(1, uint64(size)))
	for index := range size {
		c.nodes = append(c.nodes, node{name: nodeName(index), index: index})
	}
	for _, index := range random.Perm(size)[:size/unlucky] {
		c.nodes[index].lost = time.Now()
	}
	for _, agent := range agents {
		for _, n := range c.nodes {
			c.add(pod{namespace: metav1.NamespaceSystem, workload: agent, kind: daemon, wildcard: true, node: n.name})
		}
	}
	for workload := 0; len(c.pods) < size*podsPerNode; workload++ {
		pool := random.IntN(pools)
		p := mix[workload%len(mix)]
		p.namespace = team(workload)
		p.workload = fmt.Sprintf("service-%d", workload)
		p.pool = poolName(pool)
		if workload%unlucky == workload/unlucky%unlucky { // which spreads them over namespaces
			p.pool = poolName(pool | 1)
			p.verdict = "blocked"
			p.blamesPool = true
		} else if reserved(pool) {
			p.tolerates = p.pool
		}
		// Neighbours in a pool are in different zones, so a run of them keeps both constraints where the pool is large enough.
		poolSize := (size - pool + pools - 1) / pools
		first := random.IntN(max(1, poolSize-replicas+1))
		for p.ordinal = range min(replicas, size*podsPerNode-len(c.pods)) {
			index := pool + pools*random.IntN(poolSize)
			if p.spread || p.apart {
				index = pool + pools*((first+p.ordinal)%poolSize)
			}
			if p.verdict == "" {
				p.node = nodeName(index)
			}
			if p.kind == stateful {
				p.diskZone = zoneOf(index)
			}
			c.add(p)
		}
	}
	return c
}

func team(workload int) string { return fmt.Sprintf("team-%d", workload%namespaces) }

func (c *cluster) add(p pod) {
	p.serial = len(c.pods)
	c.pods = append(c.pods, p)
}
