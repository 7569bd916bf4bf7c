package explain

import (
	"time"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Note is something worth knowing beside a verdict. It is one of the types in this file.
type Note interface{ isNote() }

// Notes on a pending pod.
type (
	// OtherScheduler is the pod's scheduler, whose own rules are not known.
	OtherScheduler struct{ Name string }
	// AwaitsVictim is a preempted pod that is still terminating.
	AwaitsVictim struct {
		Victim *record.Pod
		Stuck  bool
	}
	// MayPreempt says that an open node would do once pods of lower priority have gone.
	MayPreempt struct{}
	// PoolSuits is a pool whose nodes would take the pod.
	PoolSuits struct{ Pool blame.PoolFit }
	// PoolRefuses is a pool that nearly suits the pod.
	PoolRefuses struct{ Pool blame.PoolMiss }
	// PoolsTakeOnly says that the pools' limits leave room for fewer pods than would wait.
	PoolsTakeOnly struct{ Pods, Waiting int }
	// InGang is the pod's gang. With OfStuckMember the rest of the explanation is about the member that gets no node.
	InGang struct {
		*blame.Gang
		OfStuckMember bool
	}
	// PoolMayBeEmpty says that no pool is described, so one with no node at present cannot be seen.
	PoolMayBeEmpty struct{}
	// UnblamedRoom is tainted nodes that have room, and are not blamed.
	UnblamedRoom struct {
		Nodes   int
		Taints  []taint.Taint
		Because NotBlamedBecause
	}
	// SeveralCures says that the fixes are for the likeliest of several sets of taints.
	SeveralCures struct {
		Count     int
		Likeliest []taint.Taint
	}
	// AlsoFull says that the blamed nodes have no room either.
	AlsoFull struct{}
	// Unchecked is a demand that could not be checked. Doubt says why, for device claims.
	Unchecked struct {
		schedule.Unknown
		Doubt device.Doubt
	}
	// SuspectAgent is a DaemonSet that a taint keeps off a node, and that may be what gives it a Resource or a CSI Driver.
	// With neither, the pod misses a label.
	SuspectAgent struct {
		DaemonSet        record.Key
		Node             string
		Taints           []taint.Taint
		Resource, Driver string
	}
	// PortHolder is who has a host port on a node. Pod is nil if its namespace is left out.
	PortHolder struct {
		Port record.HostPort
		Node string
		Pod  *record.Pod
	}
)

// NotBlamedBecause says why a tainted node with room is not blamed.
type NotBlamedBecause uint8

// The reasons for which it is not.
const (
	NodesParked NotBlamedBecause = iota
	NodesReserved
	PoolIsOpen
)

// Notes on a bound pod.
type (
	// NodeUnknown is the pod's node, which is deleted or missing from the source.
	NodeUnknown struct{ Node string }
	// DevicesUnchecked says that a taint on one of its devices would not show, for lack of this kind.
	DevicesUnchecked struct{ Resource string }
	// Overdue says that the deadline has passed, and the pod is still there.
	Overdue struct{ OnDevice bool }
	// DeadlineObserved says that the timer was seen to start.
	DeadlineObserved struct{}
	// DeadlineEstimated says that it was not.
	DeadlineEstimated struct{ AgeUnknown bool }
	// TimerOutdated says that the taints or tolerations have changed under a running timer.
	TimerOutdated struct{}
	// LaterDeadline is the other timer of a pod that both controllers count down.
	LaterDeadline struct{ Timer *eviction.Timer }
	// EvictionFreesNothing says that the pod will linger on its dead node, and that its owner makes no other meanwhile.
	EvictionFreesNothing struct{}
	// ReturnsByNodeName says that each replacement comes back to the node, since the template names it.
	ReturnsByNodeName struct{}
	// MayReturn says that a replacement may be scheduled on the node again.
	// A NoSchedule taint with the key StoppedBy, if any, would prevent it.
	MayReturn struct{ StoppedBy string }
	// MayGetDeviceAgain says that a replacement may be allocated the device that evicts the pod.
	MayGetDeviceAgain struct{}
	// RuleWouldEvict is a DeviceTaintRule with the effect None, which would evict the pod with NoExecute.
	RuleWouldEvict struct {
		Rule  string
		After time.Duration
	}
	// ExtendedResourceTainted is a tainted device that the pod holds as an extended resource.
	ExtendedResourceTainted struct {
		Device string
		Taint  taint.Taint
	}
	// TolerationNotCopied is a claim that tolerates a key in its spec, but not in its allocation.
	TolerationNotCopied struct{ Claim, Key string }
)

// Notes on a node or a workload.
type (
	// StartupAgents says how the DaemonSets that could remove a node's startup taint are doing.
	StartupAgents struct {
		Node string
		// NotReady has pods. Missing and KeptOff have the DaemonSets with no pod there.
		NotReady, Missing, KeptOff []record.Key
		// AllSeen says that every DaemonSet can be read, and is reported.
		AllSeen bool
		// NotInstalled has part of the name of each agent that a taint waits for, and that no DaemonSet seems to be.
		NotInstalled []string
	}
	// AgeUnknown is the taints whose age matters, and that the files do not date.
	AgeUnknown struct{ Taints []taint.Taint }
	// RegisteredByKubelet is the taints that a kubelet gave its node as it joined. No kubelet removes one.
	RegisteredByKubelet struct{ Taints []taint.Taint }
	// DaemonSetsUnreadable says that all DaemonSets are known only by their pods.
	DaemonSetsUnreadable struct{}
	// ControllerFailing is a pod of the controller that should remove a startup taint, none of whose pods is ready.
	ControllerFailing struct {
		Key string
		Pod *record.Pod
	}
	// ReadyAgain says that a node is Ready, and still has the NoExecute taint from when it was not.
	ReadyAgain struct{ Node string }
	// Parked says that the node is shut down on purpose.
	Parked struct{}
	// Suspended says that a Job makes no pod until it is resumed.
	Suspended struct{}
	// NoPods says that a workload has none of the Replicas that it wants, which may be 0.
	NoPods struct{ Replicas int }
	// PodNotReplaced says that a DaemonSet still has a pod on a node that it is kept off.
	PodNotReplaced struct{}
	// DaemonSetUnreadable says that a DaemonSet is known only by its pods.
	DaemonSetUnreadable struct{}
)

func (OtherScheduler) isNote()          {}
func (AwaitsVictim) isNote()            {}
func (MayPreempt) isNote()              {}
func (PoolSuits) isNote()               {}
func (PoolRefuses) isNote()             {}
func (PoolsTakeOnly) isNote()           {}
func (InGang) isNote()                  {}
func (PoolMayBeEmpty) isNote()          {}
func (UnblamedRoom) isNote()            {}
func (SeveralCures) isNote()            {}
func (AlsoFull) isNote()                {}
func (Unchecked) isNote()               {}
func (SuspectAgent) isNote()            {}
func (DevicesUnchecked) isNote()        {}
func (NodeUnknown) isNote()             {}
func (Overdue) isNote()                 {}
func (DeadlineObserved) isNote()        {}
func (DeadlineEstimated) isNote()       {}
func (TimerOutdated) isNote()           {}
func (LaterDeadline) isNote()           {}
func (ReturnsByNodeName) isNote()       {}
func (MayReturn) isNote()               {}
func (MayGetDeviceAgain) isNote()       {}
func (RuleWouldEvict) isNote()          {}
func (ExtendedResourceTainted) isNote() {}
func (TolerationNotCopied) isNote()     {}
func (StartupAgents) isNote()           {}
func (AgeUnknown) isNote()              {}
func (EvictionFreesNothing) isNote()    {}
func (RegisteredByKubelet) isNote()     {}
func (DaemonSetsUnreadable) isNote()    {}
func (PortHolder) isNote()              {}
func (ControllerFailing) isNote()       {}
func (ReadyAgain) isNote()              {}
func (Suspended) isNote()               {}
func (NoPods) isNote()                  {}
func (Parked) isNote()                  {}
func (PodNotReplaced) isNote()          {}
func (DaemonSetUnreadable) isNote()     {}
