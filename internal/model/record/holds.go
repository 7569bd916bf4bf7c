package record

import (
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
)

// The annotations with which an autoscaler is told to leave a pod or a node alone.
const (
	KarpenterDoNotDisrupt = "karpenter.sh/do-not-disrupt"
	// SafeToEvict is cluster-autoscaler's, and holds with the value "false".
	SafeToEvict       = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	ScaleDownDisabled = "cluster-autoscaler.kubernetes.io/scale-down-disabled"
)

// holds is what may keep a pod on a node that is being emptied, beyond its traits.
type holds struct {
	finalizers []string
	// protectedFor is the duration in its do-not-disrupt annotation.
	protectedFor time.Duration
}

// ownFinalizers are those that Kubernetes itself removes in good time.
var ownFinalizers = []string{batchv1.JobTrackingFinalizer, metav1.FinalizerDeleteDependents, metav1.FinalizerOrphanDependents}

// newHolds returns nil for most pods.
func newHolds(pod *corev1.Pod) *holds {
	var h holds
	for _, name := range pod.Finalizers {
		if !slices.Contains(ownFinalizers, name) {
			h.finalizers = append(h.finalizers, intern.String(name))
		}
	}
	if value := pod.Annotations[KarpenterDoNotDisrupt]; value != "" {
		h.protectedFor, _ = time.ParseDuration(value) // 0 for anything else
	}
	if h.finalizers == nil && h.protectedFor <= 0 {
		return nil
	}
	return &h
}

// Finalizers returns those that somebody other than Kubernetes must remove before the pod can go.
func (p *Pod) Finalizers() []string {
	if p.holds == nil {
		return nil
	}
	return p.holds.finalizers
}

// ProtectedUntil returns when a duration in the pod's do-not-disrupt annotation runs out, or zero.
// Karpenter counts from the pod's start, which follows its binding by moments.
func (p *Pod) ProtectedUntil() time.Time {
	if p.holds == nil || p.holds.protectedFor <= 0 {
		return time.Time{}
	}
	return p.Since().Add(p.holds.protectedFor)
}

// isCustom reports an owner that is a custom resource. The groups of the kinds that own pods and budgets in Kubernetes itself have no dot.
func isCustom(owner metav1.OwnerReference) bool {
	group, _, _ := strings.Cut(owner.APIVersion, "/")
	return strings.Contains(group, ".")
}
