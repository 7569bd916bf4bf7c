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
)

func (TolerateOnPod) isFix()    {}
func (TolerateOnAgent) isFix()  {}
func (TolerateOnClaim) isFix()  {}
func (HonorTaints) isFix()      {}
func (RemoveTaints) isFix()     {}
func (DeleteRules) isFix()      {}
func (MarkOutOfService) isFix() {}
func (DeleteNode) isFix()       {}
func (AskRemover) isFix()       {}
func (AskWhoTainted) isFix()    {}
func (AskWhomReserved) isFix()  {}
func (InspectDeadNode) isFix()  {}
func (InspectDevice) isFix()    {}
func (InspectVictim) isFix()    {}
func (ReadEvents) isFix()       {}
