package record

import (
	"hash/maphash"
	"reflect"
	"slices"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/ephemeral"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
)

// Pod is what the analysis reads of a pod, in 64 bytes.
type Pod struct {
	Name string
	*Template
	*Details

	node    unique.Handle[string]
	uid     UID
	traits  Traits
	created seconds
	since   seconds // the binding, or for an unbound pod the start of its wait
	deleted seconds // when deletion began
	// readyChanged is the last transition of its Ready condition.
	readyChanged seconds
}

// Details is what few pods have. Those with none share the empty value.
type Details struct {
	OwnLabels Labels
	Claims    []PodClaim
	// InlineDrivers are the CSI drivers of its volumes that have no claim, until it has started.
	InlineDrivers []string
	// Waiting is nil unless the scheduler has refused the pod or nominated a node for it.
	Waiting *Waiting

	resourceClaims *[]PodDeviceClaim
	holds          *holds
}

// PodClaim is a volume claim that a pod mounts.
type PodClaim struct {
	Name string
	// Template is the claim that would be made for a new pod, if the volume is ephemeral.
	Template *Claim
}

// Waiting is what the scheduler has said of a pending pod.
type Waiting struct{ Message, NominatedNode string }

var noDetails = &Details{}

// Traits are a pod's yes-or-no facts.
type Traits uint32

// The traits.
const (
	Finished Traits = 1 << iota
	Terminating
	Gated
	Mirror
	// TaintEvicted: a taint eviction controller has marked it for deletion. With DeviceEvicted that is the devices'.
	TaintEvicted
	DeviceEvicted
	// Preempted: the scheduler has marked it as a victim.
	Preempted
	// Unschedulable: the scheduler has tried it, and found no node.
	Unschedulable
	// Rejected: the kubelet refused it over a taint.
	Rejected
	// Pinned: whoever made it wrote its nodeName, so no scheduler had a say.
	Pinned
	// Started: its phase is beyond Pending.
	Started
	Ready
	// Unready: its status says that it is not ready. A hand-written pod may be neither.
	Unready
	// Crashing: a container of it keeps failing.
	Crashing
	// Proposed: it does not exist, and neither do the claims that would be made with it.
	Proposed
	// RunsToCompletion: it is a Job's, or its restart policy lets it end.
	RunsToCompletion
	// StableName: its owner makes no replacement until it is gone, since that would have the same name.
	StableName
	// CustomOwner: its owner is a custom resource, whatever its kind is called.
	CustomOwner
	// DoNotDisrupt: Karpenter's annotation of that name is "true".
	DoNotDisrupt
	// IsSafeToEvict and NotSafeToEvict are the two values of cluster-autoscaler's annotation.
	IsSafeToEvict
	NotSafeToEvict
)

// UID is the hash of an object's UID, which is enough to tell it from a namesake.
type UID uint32

var uidSeed = maphash.MakeSeed()

func hashUID(uid types.UID) UID { return UID(maphash.String(uidSeed, string(uid))) }

// NewPod trims a pod.
func NewPod(pod *corev1.Pod) *Pod {
	p := &Pod{
		Name: pod.Name, Template: newTemplate(pod), node: unique.Make(pod.Spec.NodeName),
		uid: hashUID(pod.UID), created: secondsOf(pod.CreationTimestamp.Time),
	}
	p.since = p.created
	p.traits = ownerTraits(pod, p.Workload)
	phase := pod.Status.Phase
	_, isMirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	p.set(Mirror, isMirror)
	p.set(DoNotDisrupt, pod.Annotations[KarpenterDoNotDisrupt] == "true")
	p.set(IsSafeToEvict, pod.Annotations[SafeToEvict] == "true")
	p.set(NotSafeToEvict, pod.Annotations[SafeToEvict] == "false")
	p.set(Finished, phase == corev1.PodSucceeded || phase == corev1.PodFailed)
	p.set(Rejected, p.Bound() && phase == corev1.PodFailed && pod.Status.Reason == "TaintToleration")
	p.set(Started, phase != corev1.PodPending && phase != "")
	p.set(Unready, phase == corev1.PodPending)
	p.set(Crashing, isCrashing(pod))
	p.set(Gated, len(pod.Spec.SchedulingGates) > 0)
	p.set(Pinned, p.Bound() && slices.ContainsFunc(pod.ManagedFields, func(e metav1.ManagedFieldsEntry) bool {
		return e.Subresource == "" && OwnsInSpec(e, "f:nodeName")
	}))
	if pod.DeletionTimestamp != nil {
		p.traits |= Terminating
		grace := time.Duration(valueOf(pod.DeletionGracePeriodSeconds)) * time.Second
		p.deleted = secondsOf(pod.DeletionTimestamp.Add(-grace))
	}
	message := p.readConditions(pod.Status.Conditions)
	p.Details = newDetails(pod, message)
	return p
}

// readConditions returns the scheduler's reason for refusing the pod.
func (p *Pod) readConditions(conditions []corev1.PodCondition) (refusal string) {
	for i := range conditions {
		c := &conditions[i]
		holds := c.Status == corev1.ConditionTrue
		switch {
		case c.Type == corev1.PodScheduled && holds == p.Bound():
			if !c.LastTransitionTime.IsZero() {
				p.since = secondsOf(c.LastTransitionTime.Time)
			}
			if !holds && c.Reason != corev1.PodReasonSchedulingGated {
				p.traits |= Unschedulable
				refusal = c.Message
			}
		case c.Type == corev1.PodReady:
			p.set(Ready, holds)
			p.set(Unready, !holds)
			p.readyChanged = secondsOf(c.LastTransitionTime.Time)
		case c.Type == corev1.DisruptionTarget && holds:
			p.set(Preempted, c.Reason == corev1.PodReasonPreemptionByScheduler)
			p.set(TaintEvicted, c.Reason == "DeletionByTaintManager")
			p.set(TaintEvicted|DeviceEvicted, c.Reason == "DeletionByDeviceTaintManager")
		}
	}
	return refusal
}

func newDetails(pod *corev1.Pod, refusal string) *Details {
	d := Details{
		OwnLabels:      Labels(appendLabels(nil, pod.Labels, isOwnLabel)),
		InlineDrivers:  inlineDrivers(pod),
		resourceClaims: newPodDeviceClaims(pod),
		holds:          newHolds(pod),
	}
	for i := range pod.Spec.Volumes {
		switch v := &pod.Spec.Volumes[i]; {
		case v.PersistentVolumeClaim != nil:
			d.Claims = append(d.Claims, PodClaim{Name: v.PersistentVolumeClaim.ClaimName})
		case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
			meta := metav1.ObjectMeta{Namespace: pod.Namespace, Name: ephemeral.VolumeClaimName(pod, v)}
			claim := &corev1.PersistentVolumeClaim{ObjectMeta: meta, Spec: v.Ephemeral.VolumeClaimTemplate.Spec}
			d.Claims = append(d.Claims, PodClaim{meta.Name, NewClaim(claim)})
		}
	}
	if nominated := pod.Status.NominatedNodeName; pod.Spec.NodeName == "" && refusal+nominated != "" {
		d.Waiting = &Waiting{intern.String(refusal), nominated}
	}
	hasVolumes := d.Claims != nil || d.InlineDrivers != nil
	if d.OwnLabels == "" && !hasVolumes && d.Waiting == nil && d.resourceClaims == nil && d.holds == nil {
		return noDetails
	}
	return new(d)
}

func (p *Pod) set(t Traits, on bool) {
	if on {
		p.traits |= t
	}
}

// Is reports whether the pod has any of the traits.
func (p *Pod) Is(t Traits) bool { return p.traits&t != 0 }

// ID returns the pod's namespace and name.
func (p *Pod) ID() Key { return Key{p.Namespace(), p.Name} }

// Namespace returns the pod's namespace.
func (p *Pod) Namespace() string { return p.Workload.Namespace }

// Node returns the name of the pod's node, or "".
func (p *Pod) Node() string { return p.node.Value() }

// NominatedNode returns the node that the scheduler has set aside for a pending pod, or "".
func (p *Pod) NominatedNode() string {
	if p.Waiting == nil {
		return ""
	}
	return p.Waiting.NominatedNode
}

// Bound reports whether the pod has a node.
func (p *Pod) Bound() bool { return p.Node() != "" }

// Live reports a pod that has not finished and is not being deleted.
func (p *Pod) Live() bool { return !p.Is(Finished | Terminating) }

// Pending reports a pod that waits for the scheduler.
func (p *Pod) Pending() bool { return !p.Bound() && p.Live() && !p.Is(Gated) }

// PerNode reports a pod that belongs to its node, and would not move to another.
func (p *Pod) PerNode() bool { return p.Is(Mirror) || p.Workload.Type == "daemonset" }

// RunsForGood reports a pod of a workload that can go down: one that a controller keeps running, on whichever node.
func (p *Pod) RunsForGood() bool {
	return p.Workload.Name != "" && !p.PerNode() && !p.Is(RunsToCompletion)
}

// HasBeenReady reports a pod that is ready, or has been. A kubelet first writes Ready as false, just after
// the binding, so a later transition to false is from true. A running pod whose status has no dates passes.
func (p *Pod) HasBeenReady() bool {
	switch {
	case !p.Bound():
		return false
	case !p.Is(Unready):
		return true
	case p.readyChanged == 0:
		return p.Is(Started)
	}
	return p.Is(Started) && p.ReadyChanged().Sub(p.Since()) > firstStatusWithin
}

// firstStatusWithin is how long after a pod's binding its kubelet may take to write its first status.
const firstStatusWithin = 15 * time.Second

// Created returns when the pod was made.
func (p *Pod) Created() time.Time { return p.created.time() }

// ReadyChanged returns when the pod last became ready or ceased to be, or zero.
func (p *Pod) ReadyChanged() time.Time { return p.readyChanged.time() }

// Since returns when the pod was bound, or began to wait.
func (p *Pod) Since() time.Time { return p.since.time() }

// Deleted returns when a terminating pod's deletion began.
func (p *Pod) Deleted() time.Time { return p.deleted.time() }

// UID tells the pod from others of its name.
func (p *Pod) UID() UID { return p.uid }

// HasUID reports whether the record is of the pod with that UID.
func (p *Pod) HasUID(uid types.UID) bool { return p.uid == hashUID(uid) }

// SameUID tells a pod's later state from another pod of its name.
func (p *Pod) SameUID(q *Pod) bool { return p.uid == q.uid }

// Equal reports whether the records say the same.
func (p *Pod) Equal(q *Pod) bool {
	other := *q
	other.Details = p.Details
	return *p == other && (p.Details == q.Details || reflect.DeepEqual(p.Details, q.Details))
}

// Compare orders pods by namespace and name.
func (p *Pod) Compare(q *Pod) int { return p.ID().Compare(q.ID()) }

// WithSince returns a copy that began to wait at another time.
func (p *Pod) WithSince(t time.Time) *Pod {
	copied := *p
	copied.since = secondsOf(t)
	return &copied
}

// With returns a copy that has more traits.
func (p *Pod) With(t Traits) *Pod {
	copied := *p
	copied.traits |= t
	return &copied
}

// RunningOn returns a copy of an unbound pod that has been bound, and has started.
func (p *Pod) RunningOn(node string, ready bool) *Pod {
	copied := *p
	copied.node = unique.Make(node)
	copied.traits &^= Unschedulable | Unready
	copied.traits |= Started
	copied.set(Ready, ready)
	copied.set(Unready, !ready)
	return &copied
}

// Replacement returns the pod that a controller would make in this one's place, under the same name.
func (p *Pod) Replacement(at time.Time) *Pod {
	const ofOwner = RunsToCompletion | StableName | CustomOwner
	return &Pod{
		Name: p.Name, Template: p.Template, Details: p.Details, node: unique.Make(""),
		traits: Proposed | p.traits&ofOwner, created: secondsOf(at), since: secondsOf(at),
	}
}
