package kinds

import (
	batchv1 "k8s.io/api/batch/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

var jobs = kept(record.Jobs,
	Resource{Group: batchv1.GroupName, Kind: "Job", Namespaced: true, Without: "what-if cannot tell whether an eviction fails a Job"},
	schema[batchv1.Job, *record.Job]{
		versions: v1, trim: record.NewJob,
		mask: maskOf[batchv1.Job]("Spec.BackoffLimit", "Spec.BackoffLimitPerIndex",
			"Spec.PodFailurePolicy", "Spec.Suspend", "Status.Failed"),
	})
