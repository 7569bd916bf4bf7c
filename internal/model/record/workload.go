package record

import (
	"cmp"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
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

// Replicated reports whether the workload's pods stand in for one another.
func (w Workload) Replicated() bool {
	return w.Type == "deployment" || w.Type == "replicaset" || w.Type == "statefulset"
}

// workloadOf reads the workload off the pod alone, so that no ReplicaSet or Job need be watched.
func workloadOf(pod *metav1.ObjectMeta) Workload {
	w := Workload{Namespace: pod.Namespace}
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return w
	}
	// The API server does not check owner names, and one invalid byte would spoil a whole scrape.
	w.Name, w.Type = strings.ToValidUTF8(owner.Name, "?"), strings.ToLower(strings.ToValidUTF8(owner.Kind, "?"))
	if dash := strings.LastIndexByte(w.Name, '-'); dash > 0 {
		switch suffix := w.Name[dash+1:]; {
		case w.Type == "replicaset" && suffix != "" && suffix == pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]:
			w.Name, w.Type = w.Name[:dash], "deployment"
		case w.Type == "job" && isScheduleTime(suffix):
			w.Name, w.Type = w.Name[:dash], "cronjob"
		}
	}
	return w
}

// isScheduleTime recognises minutes since 1970, from 2017 to 2065. A date such as 20260131 is below that range.
func isScheduleTime(suffix string) bool {
	minutes, err := strconv.ParseUint(suffix, 10, 32)
	return err == nil && minutes >= 25_000_000 && minutes < 50_000_000
}
