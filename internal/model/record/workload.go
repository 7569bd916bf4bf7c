package record

import (
	"cmp"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Workload is what a pod belongs to. Name and Type are empty for a bare pod.
type Workload struct {
	Namespace string
	Name      string
	Type      string // the owner's kind, in lower case
}

// Compare orders workloads by namespace, name and type.
func (w Workload) Compare(v Workload) int {
	return cmp.Or(cmp.Compare(w.Namespace, v.Namespace), cmp.Compare(w.Name, v.Name), cmp.Compare(w.Type, v.Type))
}

// ReplacesAtOnce reports an owner that is known to make a new pod as soon as the deletion of one begins.
func (w Workload) ReplacesAtOnce() bool {
	return w.Type == "deployment" || w.Type == "replicaset" || w.Type == "replicationcontroller" || w.Type == "rollout"
}

// WorkloadOrPod is what pods are listed by: their workload, or for a bare pod the pod itself.
type WorkloadOrPod struct {
	Workload
	// BarePod is the pod's name if it has no workload.
	BarePod string
}

// OrPod returns what a pod of the workload is listed by.
func (w Workload) OrPod(name string) WorkloadOrPod {
	if w.Name == "" {
		return WorkloadOrPod{Workload: w, BarePod: name}
	}
	return WorkloadOrPod{Workload: w}
}

// namedBy returns the workload that an owner reference names.
// The API server does not check those, and one invalid byte would spoil a whole scrape.
func namedBy(namespace string, owner *metav1.OwnerReference) Workload {
	return Workload{
		Namespace: namespace,
		Name:      strings.ToValidUTF8(owner.Name, "?"),
		Type:      strings.ToLower(strings.ToValidUTF8(owner.Kind, "?")),
	}
}

// ownerTraits reads off a pod how its owner treats it.
func ownerTraits(pod *corev1.Pod, w Workload) (traits Traits) {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return 0
	}
	mayEnd := pod.Spec.RestartPolicy == corev1.RestartPolicyNever || pod.Spec.RestartPolicy == corev1.RestartPolicyOnFailure
	if mayEnd || w.Type == "job" || w.Type == "cronjob" {
		traits |= RunsToCompletion
	}
	// An operator that names its pods itself has one for each name.
	if w.Type == "statefulset" || pod.GenerateName == "" && !w.ReplacesAtOnce() {
		traits |= StableName
	}
	if isCustom(*owner) {
		traits |= CustomOwner
	}
	return traits
}

// workloadOf reads the workload off the pod alone, so that no ReplicaSet or Job need be watched.
func workloadOf(pod *metav1.ObjectMeta) Workload {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return Workload{Namespace: pod.Namespace}
	}
	w := namedBy(pod.Namespace, owner)
	dash := strings.LastIndexByte(w.Name, '-')
	if dash <= 0 || dash == len(w.Name)-1 {
		return w
	}
	if parent := parentType(w.Type, w.Name[dash+1:], pod.Labels); parent != "" {
		w.Name = w.Name[:dash]
		w.Type = parent
	}
	return w
}

// rolloutHashLabel is to an Argo Rollout what pod-template-hash is to a Deployment.
const rolloutHashLabel = "rollouts-pod-template-hash"

// parentType tells by the suffix of an owner's name what made that owner, or returns "".
func parentType(ownerType, suffix string, podLabels map[string]string) string {
	switch {
	case ownerType == "replicaset" && suffix == podLabels[rolloutHashLabel]:
		return "rollout"
	case ownerType == "replicaset" && suffix == podLabels[appsv1.DefaultDeploymentUniqueLabelKey]:
		return "deployment"
	case ownerType == "job" && isScheduleTime(suffix):
		return "cronjob"
	}
	return ""
}

// isScheduleTime recognises minutes since 1970, from 2017 to 2065. A date such as 20260131 is below that range.
func isScheduleTime(suffix string) bool {
	minutes, err := strconv.ParseUint(suffix, 10, 32)
	return err == nil && minutes >= 25_000_000 && minutes < 50_000_000
}
