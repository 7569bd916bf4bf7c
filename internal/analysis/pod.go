package analysis

import (
	"hash/maphash"
	"slices"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
)

// Pod is what the analysis reads of a pod, in under a hundred bytes. A State
// that is given a record owns it.
type Pod struct {
	name     string
	uid      uint64 // a hash: it is only ever compared with a namesake's
	workload unique.Handle[Workload]
	node     unique.Handle[string]
	shape
	since   unixTime // the binding, or for an unbound pod the start of its wait
	deleted unixTime // when deletion began

	timer *timer // kept by the State
	slot  int32  // kept by the State: the index among the host's pods

	unchecked constraints
	traits    traits
}

// shape is all that a verdict depends on. Its parts are interned, so equal shapes compare equal.
type shape struct {
	tolerations *tolerations
	placement   *placement
	requests    *requests
}

type traits uint8

const (
	finished traits = 1 << iota
	terminating
	gated
	mirror
	condemned // the taint controller has marked it for deletion
	ungated   // kept by the State: its wait began when its last gate was seen to go
	unlisted  // kept by the State: the list being applied has not named it yet
)

// unixTime is a third of the size of a time.Time, and API times are whole seconds.
type unixTime int64

func (t unixTime) time() time.Time { return time.Unix(int64(t), 0) }

var uidSeed = maphash.MakeSeed()

// NewPod trims a pod. The record keeps no reference to it.
func NewPod(pod *corev1.Pod) *Pod {
	workload := workloadOf(&pod.ObjectMeta)
	p := &Pod{
		name: pod.Name, uid: maphash.String(uidSeed, string(pod.UID)),
		workload: unique.Make(workload), node: unique.Make(pod.Spec.NodeName),
		since:     unixTime(pod.CreationTimestamp.Unix()),
		unchecked: uncheckedConstraints(&pod.Spec),
	}
	affinity := pod.Spec.Affinity
	if workload.Type == "daemonset" && p.bound() {
		affinity = nil // it names the pod's own node, so no two could share it
	}
	p.shape = shape{internTolerations(pod.Spec.Tolerations), internPlacement(pod.Spec.NodeSelector, affinity), internRequests(pod)}

	_, isMirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	p.set(mirror, isMirror)
	p.set(finished, pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed)
	p.set(gated, len(pod.Spec.SchedulingGates) > 0)
	if pod.DeletionTimestamp != nil {
		p.traits |= terminating
		p.deleted = unixTime(pod.DeletionTimestamp.Unix())
		if grace := pod.DeletionGracePeriodSeconds; grace != nil {
			p.deleted -= unixTime(*grace)
		}
	}
	for _, c := range pod.Status.Conditions {
		holds := c.Status == corev1.ConditionTrue
		if c.Type == corev1.PodScheduled && holds == p.bound() && !c.LastTransitionTime.IsZero() {
			p.since = unixTime(c.LastTransitionTime.Unix())
		}
		p.set(condemned, c.Type == corev1.DisruptionTarget && holds && c.Reason == "DeletionByTaintManager")
	}
	return p
}

func (p *Pod) set(t traits, on bool) {
	if on {
		p.traits |= t
	}
}

// is reports whether the pod has any of the traits.
func (p *Pod) is(t traits) bool { return p.traits&t != 0 }

func (p *Pod) namespace() string { return p.workload.Value().Namespace }
func (p *Pod) bound() bool       { return p.node.Value() != "" }
func (p *Pod) live() bool        { return !p.is(finished | terminating) }
func (p *Pod) pending() bool     { return !p.bound() && p.live() && !p.is(gated) }

// perNode reports a pod that belongs to its node, and would not move to another.
func (p *Pod) perNode() bool { return p.is(mirror) || p.workload.Value().Type == "daemonset" }

// constraints are those of a pod's demands that verdicts do not check.
type constraints uint8

const (
	volumeClaims constraints = 1 << iota
	deviceClaims
	podAffinity
	topologySpread
	hostPorts
	otherScheduler
)

func uncheckedConstraints(spec *corev1.PodSpec) (found constraints) {
	note := func(c constraints, has bool) {
		if has {
			found |= c
		}
	}
	usesHostPort := func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, func(p corev1.ContainerPort) bool { return p.HostPort != 0 })
	}
	note(volumeClaims, slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil || v.Ephemeral != nil
	}))
	note(deviceClaims, len(spec.ResourceClaims) > 0)
	if a := spec.Affinity; a != nil {
		note(podAffinity, a.PodAffinity != nil && len(a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0)
		note(podAffinity, a.PodAntiAffinity != nil && len(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0)
	}
	note(topologySpread, slices.ContainsFunc(spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable == corev1.DoNotSchedule
	}))
	note(hostPorts, slices.ContainsFunc(spec.Containers, usesHostPort) || slices.ContainsFunc(spec.InitContainers, usesHostPort))
	note(otherScheduler, spec.SchedulerName != "" && spec.SchedulerName != corev1.DefaultSchedulerName)
	return found
}
