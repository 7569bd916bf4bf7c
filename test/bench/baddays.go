package main

import (
	"fmt"
	"math/rand/v2"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// badDay changes a quiet cluster, in proportion to its size.
type badDay struct {
	name string
	// watched days begin while the exporter runs. On the others it starts in the midst of the trouble.
	watched bool
	// events has a second exporter run with --events, to see that its scrapes are no slower.
	events bool
	// strike makes the change, and describes it.
	strike func(*cluster) string
}

func (d badDay) String() string { return d.name }

// Each undoes the one before, so the largest change comes last.
var badDays = []badDay{
	{name: "lost", watched: true, events: true, strike: loseNodes},
	{name: "devices", strike: addDevices},
	{name: "values", strike: giveOwnValues},
	{name: "pinned", strike: pinDaemonSet},
	{name: "pending", strike: addPendingShapes},
}

// loseNodes goes on until a third of the pods count down. That takes over a third of the nodes, since agents stay.
func loseNodes(c *cluster) string {
	evictable := map[string]int{}
	for _, p := range c.pods {
		if !p.wildcard {
			evictable[p.node]++
		}
	}
	var lost, countdowns int
	for _, index := range rand.New(rand.NewPCG(2, 0)).Perm(len(c.nodes)) {
		if n := &c.nodes[index]; !n.down() && (lost < len(c.nodes)/3 || countdowns < len(c.pods)/3) {
			n.lost = time.Now()
			lost++
			countdowns += evictable[n.name]
		}
	}
	return fmt.Sprintf("%s nodes lost at once, starting %s countdowns", count(lost), count(countdowns))
}

const ownValueKey = "example.com/machine"

func giveOwnValues(c *cluster) string {
	for i := range c.nodes {
		c.nodes[i].extra = corev1.Taint{Key: ownValueKey, Value: fmt.Sprintf("m-%08x", i), Effect: corev1.TaintEffectNoSchedule}
	}
	return fmt.Sprintf("%s nodes, each with its own taint value", count(len(c.nodes)))
}

func pinDaemonSet(c *cluster) string {
	for _, n := range c.nodes {
		p := pod{
			namespace: metav1.NamespaceSystem,
			workload:  "scanner",
			kind:      daemon,
			pinnedTo:  n.name,
			memoryMi:  64,
			verdict:   "undetermined",
		}
		if len(n.taints()) > 0 {
			p.verdict = "blocked"
		}
		p.blamesPool = reserved(n.pool())
		c.add(p)
	}
	return fmt.Sprintf("%s pending pods, each pinned to its node", count(len(c.nodes)))
}

// addPendingShapes gives each shape its own requests and tolerations. Half of them have every node looked at.
func addPendingShapes(c *cluster) string {
	const podsPerShape = 10
	kinds := len(c.nodes) * 2 / 5
	for shape := range kinds {
		name := fmt.Sprintf("batch-%d", shape)
		p := pod{namespace: team(shape / 4), workload: name, tolerates: name, memoryMi: 64 + shape}
		switch shape % 4 {
		case 0:
			p.pool = poolName((shape/2)%pools | 1)
			p.verdict = "blocked"
			p.blamesPool = true
		case 1:
			p.avoids = c.nodes[shape].name
			p.verdict = "blocked"
			p.blamesPool = true
		case 2:
			p.memoryMi = nodeMemoryMi + shape
			p.verdict = "no_room"
		case 3:
			p.pool = name
			p.verdict = "no_matching_node"
		}
		for range podsPerShape {
			c.add(p)
		}
	}
	return fmt.Sprintf("%s pending pods in %s shapes", count(kinds*podsPerShape), count(kinds))
}

func addDevices(c *cluster) string {
	for i := range c.nodes {
		c.nodes[i].hasDevices = true
	}
	return fmt.Sprintf("%s nodes with %d devices each", count(len(c.nodes)), devicesPerNode)
}
