package explain

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// Fix is one thing that somebody can do. It is one of the types in this file.
type Fix interface{ isFix() }

// Fixes that edit a manifest.
type (
	// TolerateOnPod adds tolerations to the template of the pod or DaemonSet that was asked about.
	TolerateOnPod struct {
		Tolerations
		When TolerateWhen
	}
	// TolerateOnAgent adds them to a DaemonSet that the pod may depend on.
	TolerateOnAgent struct {
		Tolerations
		Agent SuspectAgent
	}
	// TolerateOnClaim adds them to a request of the pod's device claim.
	TolerateOnClaim struct {
		Tolerations
		Claim   record.PodDeviceClaim
		Request string
	}
	// HonorTaints sets nodeTaintsPolicy: Honor on the pod's topology spread.
	HonorTaints struct{}
	// AvoidVirtualNodes adds a node affinity against the label that marks them.
	AvoidVirtualNodes struct{ Label record.Label }
	// UseScheduler sets schedulerName to the one that was probably meant.
	UseScheduler struct{ Name string }
)

// Tolerations is a whole list, since pasting one replaces what was there. The new ones go first, where they count.
type Tolerations struct{ New, Kept []corev1.Toleration }

// TolerateWhen is the condition under which tolerating is the right thing to do.
type TolerateWhen uint8

// The conditions.
const (
	BelongsOnNodes TolerateWhen = iota
	BelongsOnPool
	BelongsOnItsNode
	// BelongsBesideDevices: the node of the tainted devices has taints of its own.
	BelongsBesideDevices
	// BelongsOnMoreNodes: a DaemonSet should cover the nodes that it is kept off.
	BelongsOnMoreNodes
	IsStartupAgent
	MayBeStartupAgent
	// AgentNeedsIt: the agent that a startup taint waits for may be failing for want of this very pod.
	AgentNeedsIt
	InStaticManifest
	ShouldStay
	LastResort

	// TolerateWhens is how many conditions there are.
	TolerateWhens
)

// Fixes that change the cluster.
type (
	// RemoveTaints takes taints off Nodes, which are the first few of Total.
	RemoveTaints struct {
		Nodes  []string
		Total  int
		Taints []taint.Taint
		// EndsCountdown says that the purpose is to keep a pod, rather than to let one in.
		EndsCountdown bool
	}
	// DeleteRules deletes DeviceTaintRules.
	DeleteRules struct{ Rules []string }
	// MarkOutOfService frees the pods of a dead node.
	MarkOutOfService struct {
		Node  string
		Taint corev1.Taint
	}
	// DeleteNode does so for pods that would tolerate that mark.
	DeleteNode struct{ Node string }
	// Cordon keeps a pod from being bound to a node that evicts it.
	Cordon struct{ Node string }
)

// Fixes that only look.
type (
	// AskRemover is to find out why taints that something should have removed are still there.
	AskRemover struct {
		Node   string
		Taints []*taint.Applied
	}
	// AskWhoTainted is to find out who has just added taints, and why.
	AskWhoTainted struct {
		Node   string
		Taints []taint.Taint
	}
	// AskWhomReserved is to find out what the other taints of a cordoned node are for.
	AskWhomReserved struct{ Node string }
	// InspectDeadNode is to find out whether it will come back.
	InspectDeadNode struct{ Node string }
	// InspectDevice is to find out why its driver has tainted it.
	InspectDevice struct {
		Device record.DeviceID
		Key    string
	}
	// InspectVictim is to find out what keeps a preempted pod from going.
	InspectVictim struct{ Victim *record.Pod }
	// ReadEvents is to find out what an autoscaler says about a pod.
	ReadEvents struct{ Pod *record.Pod }
	// InspectPod is to find out what its node says about it.
	InspectPod struct{ Pod *record.Pod }
	// InspectController is to find out why a pod of the controller that should remove a startup taint is not ready.
	InspectController struct{ Pod *record.Pod }
	// InspectDriver is to find out why a CSI driver has not registered on a node.
	InspectDriver struct{ Node, Driver string }
	// FindScheduler is to find out whether a scheduler is installed.
	FindScheduler struct{ Name string }
	// RaisePriority is to choose a PriorityClass with which a DaemonSet's pod can preempt.
	RaisePriority struct{}
	// MakeRoom is to choose a pod to move off a node.
	MakeRoom struct{ Node string }
)

func (TolerateOnPod) isFix()     {}
func (TolerateOnAgent) isFix()   {}
func (TolerateOnClaim) isFix()   {}
func (HonorTaints) isFix()       {}
func (RemoveTaints) isFix()      {}
func (DeleteRules) isFix()       {}
func (MarkOutOfService) isFix()  {}
func (DeleteNode) isFix()        {}
func (AskRemover) isFix()        {}
func (AskWhoTainted) isFix()     {}
func (AskWhomReserved) isFix()   {}
func (InspectDeadNode) isFix()   {}
func (InspectDevice) isFix()     {}
func (InspectVictim) isFix()     {}
func (AvoidVirtualNodes) isFix() {}
func (UseScheduler) isFix()      {}
func (Cordon) isFix()            {}
func (InspectPod) isFix()        {}
func (InspectController) isFix() {}
func (InspectDriver) isFix()     {}
func (FindScheduler) isFix()     {}
func (RaisePriority) isFix()     {}
func (MakeRoom) isFix()          {}
func (ReadEvents) isFix()        {}
