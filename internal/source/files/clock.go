package files

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// reportPeriod is the longest that a healthy kubelet leaves its node's status unwritten: five minutes, with jitter.
const reportPeriod = 6 * time.Minute

// A clock finds the newest of the moments that had passed when a dump was made.
//
// The control plane's times are taken as they are. A kubelet's are not: one clock that runs an
// hour fast would age every taint by an hour.
type clock struct {
	controlPlane time.Time
	kubelets     map[string]time.Time // the newest of each, by node
	heartbeats   []time.Time          // of the nodes that are ready
}

func (c *clock) note(moment *metav1.Time) {
	if moment != nil && moment.After(c.controlPlane) {
		c.controlPlane = moment.Time
	}
}

func (c *clock) noteMeta(meta metav1.Object) {
	c.note(new(meta.GetCreationTimestamp()))
	for _, entry := range meta.GetManagedFields() {
		c.note(entry.Time)
	}
	// deletionTimestamp is the end of the grace period; only its start has surely passed.
	if end, grace := meta.GetDeletionTimestamp(), meta.GetDeletionGracePeriodSeconds(); end != nil && grace != nil {
		if start := time.Unix(end.Unix()-*grace, 0); !start.After(end.Time) {
			c.note(&metav1.Time{Time: start})
		}
	}
}

// noteKubelet takes a time from an object's status, unless the API server has dated that status itself.
func (c *clock) noteKubelet(node string, in metav1.Object, moment *metav1.Time) {
	if moment == nil || !moment.After(c.kubelets[node]) {
		return
	}
	if !slices.ContainsFunc(in.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Subresource == "status" && e.Time != nil }) {
		c.kubelets[node] = moment.Time
	}
}

// newest leaves out the kubelets that are further ahead than most ready nodes' last reports allow.
func (c *clock) newest() time.Time {
	var limit time.Time
	if len(c.heartbeats) > 0 {
		slices.SortFunc(c.heartbeats, time.Time.Compare)
		limit = c.heartbeats[(len(c.heartbeats)-1)/2].Add(reportPeriod)
	}
	newest := c.controlPlane
	for _, moment := range c.kubelets {
		if moment.After(newest) && (limit.IsZero() || !moment.After(limit)) {
			newest = moment
		}
	}
	return newest.UTC()
}
