package record

import (
	"cmp"
	"math"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/intern"
)

// Jobs is the kind.
const Jobs Kind[*Job] = "jobs"

// Job is what a Job tells that its pods cannot.
type Job struct {
	Key
	// SpareEvictions is how many more of its pods can be evicted before it fails.
	SpareEvictions int
	// Suspended is true if it makes no pod for the time being.
	Suspended bool
}

// NewJob trims a Job.
func NewJob(job *batchv1.Job) *Job {
	return &Job{Key: Key{intern.String(job.Namespace), job.Name}, SpareEvictions: spareEvictions(job), Suspended: valueOf(job.Spec.Suspend)}
}

func spareEvictions(job *batchv1.Job) int {
	const defaultBackoffLimit = 6
	spec := &job.Spec
	switch onDisruption(spec.PodFailurePolicy) {
	case batchv1.PodFailurePolicyActionIgnore:
		return math.MaxInt32
	case batchv1.PodFailurePolicyActionFailJob, batchv1.PodFailurePolicyActionFailIndex:
		return 0
	case batchv1.PodFailurePolicyActionCount:
	}
	limit := defaultBackoffLimit
	if perIndex := spec.BackoffLimitPerIndex; perIndex != nil {
		// An index that fails takes the Job with it in the end. How often each has failed so far is not read.
		if *perIndex == 0 {
			return 0
		}
		limit = math.MaxInt32
	}
	if spec.BackoffLimit != nil {
		limit = int(*spec.BackoffLimit)
	}
	return max(0, limit-int(job.Status.Failed))
}

// onDisruption returns the action of the first rule that matches an evicted pod's condition.
// Rules on exit codes are left aside, since the code that a container ends with is not known.
func onDisruption(policy *batchv1.PodFailurePolicy) batchv1.PodFailurePolicyAction {
	for _, rule := range valueOf(policy).Rules {
		for _, pattern := range rule.OnPodConditions {
			if pattern.Type == corev1.DisruptionTarget && cmp.Or(pattern.Status, corev1.ConditionTrue) == corev1.ConditionTrue {
				return rule.Action
			}
		}
	}
	return batchv1.PodFailurePolicyActionCount
}

// JobKey returns the Job that owns the pod, if one does. The workload of a CronJob's pod is the CronJob.
func (p *Pod) JobKey() (key Key, found bool) {
	if p.Is(CustomOwner) {
		return Key{}, false
	}
	switch p.Workload.Type {
	case "job":
		return Key{p.Namespace(), p.Workload.Name}, true
	case "cronjob":
		return Key{p.Namespace(), p.Labels.First([]string{batchv1.JobNameLabel, "job-name"})}, true
	}
	return Key{}, false
}
