package report

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

const (
	// defaultToleration is how long Kubernetes itself leaves a pod on a dead node.
	defaultToleration = 5 * time.Minute
	// autoscalerTime is how long pods may wait for a node when no taint is to blame.
	autoscalerTime = 10 * time.Minute
	// plannedTime is how much later an outage begins when its cause is planned.
	plannedTime = 5 * time.Minute
)

// Because says why a workload does not recover by itself.
type Because string

// The causes of outages.
const (
	// NotReplaced: its pods are on dead nodes, and their owner makes no other until they are gone.
	NotReplaced Because = "not_replaced"
	// ToleratesDeadNode: its pods are on dead nodes, and tolerate that for ever or for long.
	ToleratesDeadNode Because = "tolerates_dead_node"
	// EvictionHeldBack: its pods are on dead nodes, and the controllers do not evict them.
	EvictionHeldBack Because = "eviction_held_back"
	// VolumeHeld: its replacement waits for a volume that a dead node holds.
	VolumeHeld Because = "volume_held"
	// ReplacementBlocked: a taint keeps its replacements Pending.
	ReplacementBlocked Because = "blocked"
	// Unschedulable: its replacements have long been Pending for another reason.
	Unschedulable Because = "unschedulable"
	// DeadNodes is only for a quorum: members are on dead nodes.
	DeadNodes Because = "dead_nodes"
)

// Outage is a workload that is down. It stays down until a pod serves, and keeps its first cause and its first time.
type Outage struct {
	Workload record.Workload
	Cause
	// Since is zero if the files do not date it.
	Since time.Time
	// Node is where it lost a pod, if that is known.
	Node string
	// Pod is the one to ask about.
	Pod *record.Pod
}

// OutageOf returns the outage of a workload, or nil.
func (r *Report) OutageOf(w record.Workload) *Outage {
	i, found := slices.BinarySearchFunc(r.Outages, w, func(o Outage, w record.Workload) int { return o.Workload.Compare(w) })
	if !found {
		return nil
	}
	return &r.Outages[i]
}

// addOutage returns the outage that it has added, or nil.
func (b *builder) addOutage(w *workload) *Outage {
	if w.serving > 0 {
		return nil
	}
	outage := w.before.outage
	if servedMeanwhile := !w.seenLossAt().Equal(w.before.lossAt); outage == nil || servedMeanwhile {
		outage = b.newOutage(w)
	}
	isDue := outage != nil && b.isDue(WorkloadDown, outage.Since)
	if !isDue && w.seenLoss == nil {
		b.undecided(WorkloadDown, w)
		b.undecided(LosingAllReplicas, w)
	}
	if outage == nil {
		b.addUncheckedOutage(w)
		return nil
	}
	current := *outage
	current.updatePods(w, max(w.size(), 1))
	b.Outages = append(b.Outages, current)
	return &current
}

// updatePods sets what may change while an outage lasts. size is how many pods the workload should have.
func (o *Outage) updatePods(w *workload, size int) {
	o.Pod = w.example()
	o.PodLabels = o.Pod.Labels
	o.Of = size
	o.Affected = size - w.serving
}

// newOutage judges a workload in which no pod serves by the present objects. Of several causes the earliest counts.
func (b *builder) newOutage(w *workload) *Outage {
	if !w.hasRun() {
		return nil
	}
	loss := w.lastLoss()
	var first *Outage
	for _, c := range slices.Concat(b.deadNodeCauses(w), b.volumeCauses(w), b.waitingCauses(w, loss)) {
		since := order.Later(c.from, loss.At)
		if c.planned {
			since = after(since, plannedTime)
		}
		if !b.clock.passed(since) || first != nil && !since.Before(first.Since) {
			continue
		}
		first = &Outage{
			Workload: w.Workload,
			Cause:    Cause{Because: c.because, LostTo: cmp.Or(c.lostTo, loss.Key), BlockedBy: c.blockedBy},
			Since:    since,
			Node:     cmp.Or(c.node, loss.Node),
		}
	}
	return first
}

// possibleCause takes a workload down once no pod serves and its time has come.
type possibleCause struct {
	because Because
	from    time.Time
	planned bool

	node, lostTo, blockedBy string
}

// onDeadNode returns a cause that lies in a dead node.
func onDeadNode(n *state.Node, because Because, from time.Time) possibleCause {
	return possibleCause{
		because: because,
		from:    from,
		planned: n.DownSince().Before(n.PlannedUntil("")),
		node:    n.Name,
		lostTo:  n.DownTaint().Key,
	}
}

func (b *builder) deadNodeCauses(w *workload) (causes []possibleCause) {
	// Without its owner, a workload that would have replaced its pods at once looks as if it had been deleted.
	lacksReplacements := w.livePods() == 0 && (w.owner != nil || !w.ReplacesAtOnce())
	for _, p := range w.bound {
		if !b.isDead(p.node) {
			continue
		}
		timer := p.node.Timers[p.Pod]
		switch because, from := WhyNotReplaced(p.Pod, p.node); {
		case because != "":
			causes = append(causes, onDeadNode(p.node, because, from))
		case timer != nil:
			causes = append(causes, onDeadNode(p.node, EvictionHeldBack, timer.Due().Add(b.Thresholds.Overdue)))
		case lacksReplacements && p.Is(record.TaintEvicted):
			causes = append(causes, onDeadNode(p.node, NotReplaced, after(p.Deleted(), record.Replacing)))
		}
	}
	return causes
}

// WhyNotReplaced says why nothing takes the place of a pod on a dead node, and from when that is an outage.
// It returns "" for a pod that is replaced after the usual five minutes.
func WhyNotReplaced(p *record.Pod, n *state.Node) (Because, time.Time) {
	down := n.DownSince()
	if !down.IsZero() {
		down = order.Later(down, p.Since())
	}
	timer := n.Timers[p]
	switch {
	case p.Is(record.StableName):
		return NotReplaced, down
	case !p.Live():
		return "", time.Time{}
	case toleratesForGood(p.Tolerations, n.DownTaint().Key) && timer == nil:
		return ToleratesDeadNode, down
	case timer == nil:
		return EvictionHeldBack, after(down, defaultToleration)
	case timer.Deadline().Sub(n.Down) < 2*defaultToleration:
		// The node controller taints one node at a time, so an eviction that is a little late still mends itself.
		return "", time.Time{}
	case timer.Period > defaultToleration:
		return ToleratesDeadNode, after(down, defaultToleration)
	}
	return EvictionHeldBack, after(down, defaultToleration)
}

// toleratesForGood reports whether a NoExecute taint with the key and no value would never evict a pod.
func toleratesForGood(ts *taint.Tolerations, key string) bool {
	evicting := taint.Applied{
		Taint:  taint.Taint{Key: key, Effect: corev1.TaintEffectNoExecute},
		Actual: corev1.Taint{Key: key, Effect: corev1.TaintEffectNoExecute},
	}
	return eviction.GraceOf(ts, []taint.Applied{evicting}).Taint == nil
}

// volumeCauses finds replacements that are bound, and cannot start while an old pod keeps their volume on a dead node.
func (b *builder) volumeCauses(w *workload) (causes []possibleCause) {
	holders := map[string]*state.Node{}
	for _, p := range w.bound {
		if len(p.Claims) > 0 && b.isDead(p.node) {
			for _, claim := range HeldVolumes(b.Objects, p.Pod) {
				holders[claim] = p.node
			}
		}
	}
	for _, p := range w.bound {
		if !p.Live() || p.Is(record.Started) {
			continue
		}
		for _, claim := range p.Claims {
			if holder := holders[claim.Name]; holder != nil && holder != p.node {
				causes = append(causes, onDeadNode(holder, VolumeHeld, p.Since()))
			}
		}
	}
	return causes
}

// HeldVolumes names the claims that stay attached to a pod's node if that dies, and that no other node can have meanwhile.
// A claim or a volume that cannot be read is not among them.
func HeldVolumes(objects record.Objects, p *record.Pod) (held []string) {
	drivers, _ := record.CSIDrivers.In(objects)
	for _, mounted := range p.Claims {
		claim, volume := BoundVolume(objects, p, mounted.Name)
		if mounted.Template != nil || volume == nil || claim.SharedAccess || volume.NeverAttached {
			continue
		}
		if driver := drivers[record.Key{Name: volume.Driver}]; driver == nil || !driver.SkipsAttach {
			held = append(held, mounted.Name)
		}
	}
	return held
}

// BoundVolume returns a claim of a pod and its volume. The volume is nil if either is missing or cannot be read.
func BoundVolume(objects record.Objects, p *record.Pod, claimName string) (*record.Claim, *record.Volume) {
	claims, _ := record.Claims.In(objects)
	volumes, _ := record.Volumes.In(objects)
	claim := claims[record.Key{Namespace: p.Namespace(), Name: claimName}]
	if claim == nil {
		return nil, nil
	}
	return claim, volumes[record.Key{Name: claim.Volume}]
}

// waitingCauses finds replacements that wait for a node, or have waited too long for the one that they have.
func (b *builder) waitingCauses(w *workload, loss state.Loss) (causes []possibleCause) {
	for _, p := range w.pending {
		for _, block := range b.hardBlocks(p) {
			cause := possibleCause{because: ReplacementBlocked, from: block.since, blockedBy: block.Key}
			// Where a taint took the last pod, that is the cause, and it does not matter whether the taints of other nodes are planned.
			cause.planned = loss.Planned || loss.Key == "" && block.planned
			causes = append(causes, cause)
		}
		if !p.Since().IsZero() {
			causes = append(causes, possibleCause{because: Unschedulable, from: p.Since().Add(autoscalerTime)})
		}
	}
	for _, p := range w.bound {
		tooLong := after(p.Created(), autoscalerTime)
		waitedTooLong := !tooLong.IsZero() && p.Since().After(order.Later(tooLong, loss.At))
		if waitedTooLong && p.Live() && !p.hasRun() {
			causes = append(causes, possibleCause{because: Unschedulable, from: tooLong})
		}
	}
	return causes
}

// after adds to a time that may be unknown, which is the zero time.
func after(t time.Time, d time.Duration) time.Time {
	if t.IsZero() {
		return t
	}
	return t.Add(d)
}
