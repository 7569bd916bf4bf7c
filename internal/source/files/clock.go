package files

import (
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
)

// reportPeriod is the longest that a healthy kubelet leaves its node's status unwritten: five minutes, with jitter.
const reportPeriod = 6 * time.Minute

// A clock finds when a cluster was saved. A dump says so. Of other files, it is the newest moment that had surely passed.
//
// The control plane's times are taken as they are. A kubelet's are not: one clock that runs an
// hour fast would age every taint by an hour.
type clock struct {
	dumped       time.Time
	controlPlane time.Time
	// kubelets has the newest time of each, by node.
	kubelets map[string]time.Time
	// heartbeats are those of the nodes that are ready.
	heartbeats []time.Time
}

// savedAt is zero if the files record no time.
func (c *clock) savedAt() time.Time {
	if !c.dumped.IsZero() {
		return c.dumped.UTC()
	}
	// A kubelet is left out if it is further ahead than most ready nodes' last reports allow.
	var limit time.Time
	if len(c.heartbeats) > 0 {
		slices.SortFunc(c.heartbeats, time.Time.Compare)
		median := c.heartbeats[(len(c.heartbeats)-1)/2]
		limit = median.Add(reportPeriod)
	}
	newest := c.controlPlane
	for _, moment := range c.kubelets {
		isPlausible := limit.IsZero() || !moment.After(limit)
		if isPlausible && moment.After(newest) {
			newest = moment
		}
	}
	return newest.UTC()
}

func (c *clock) noteObject(o metav1.Object) {
	c.noteMeta(o)
	switch o := o.(type) {
	case *corev1.Node:
		c.noteNode(o)
	case *corev1.Pod:
		c.notePod(o)
	case *coordinationv1.Lease:
		c.note((*metav1.Time)(o.Spec.AcquireTime))
		c.note((*metav1.Time)(o.Spec.RenewTime))
	case *kinds.DeviceTaintRule:
		c.note(o.Spec.Taint.TimeAdded)
	case *resourcev1.ResourceSlice:
		for i := range o.Spec.Devices {
			for _, taint := range o.Spec.Devices[i].Taints {
				c.note(taint.TimeAdded)
			}
		}
	}
}

func (c *clock) noteMeta(meta metav1.Object) {
	c.note(new(meta.GetCreationTimestamp()))
	for _, entry := range meta.GetManagedFields() {
		c.note(entry.Time)
	}
	// deletionTimestamp is the end of the grace period; only its start has surely passed.
	end := meta.GetDeletionTimestamp()
	grace := meta.GetDeletionGracePeriodSeconds()
	if end == nil || grace == nil {
		return
	}
	if start := time.Unix(end.Unix()-*grace, 0); !start.After(end.Time) {
		c.note(&metav1.Time{Time: start})
	}
}

func (c *clock) noteNode(node *corev1.Node) {
	for _, taint := range node.Spec.Taints {
		c.note(taint.TimeAdded)
	}
	for _, condition := range node.Status.Conditions {
		c.noteKubelet(node.Name, node, &condition.LastHeartbeatTime)
		if condition.Status == corev1.ConditionUnknown {
			c.note(&condition.LastTransitionTime) // by the node lifecycle controller
		} else {
			c.noteKubelet(node.Name, node, &condition.LastTransitionTime)
		}
		isReady := condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue
		if isReady && !condition.LastHeartbeatTime.IsZero() {
			c.heartbeats = append(c.heartbeats, condition.LastHeartbeatTime.Time)
		}
	}
}

func (c *clock) notePod(pod *corev1.Pod) {
	byKubelet := func(moment *metav1.Time) { c.noteKubelet(pod.Spec.NodeName, pod, moment) }
	byKubelet(pod.Status.StartTime)
	for _, condition := range pod.Status.Conditions {
		if pod.Spec.NodeName == "" {
			c.note(&condition.LastTransitionTime)
		} else {
			byKubelet(&condition.LastTransitionTime)
		}
	}
	for i := range pod.Status.ContainerStatuses {
		state := pod.Status.ContainerStatuses[i].State
		if state.Running != nil {
			byKubelet(&state.Running.StartedAt)
		}
		if state.Terminated != nil {
			byKubelet(&state.Terminated.FinishedAt)
		}
	}
}

// note takes a time of the control plane's.
func (c *clock) note(moment *metav1.Time) {
	if moment != nil && moment.After(c.controlPlane) {
		c.controlPlane = moment.Time
	}
}

// noteKubelet takes a time from an object's status, unless the API server has dated that status itself.
func (c *clock) noteKubelet(node string, in metav1.Object, moment *metav1.Time) {
	if moment == nil || !moment.After(c.kubelets[node]) {
		return
	}
	datesStatus := func(e metav1.ManagedFieldsEntry) bool { return e.Subresource == "status" && e.Time != nil }
	if slices.ContainsFunc(in.GetManagedFields(), datesStatus) {
		return
	}
	if c.kubelets == nil {
		c.kubelets = map[string]time.Time{}
	}
	c.kubelets[node] = moment.Time
}
