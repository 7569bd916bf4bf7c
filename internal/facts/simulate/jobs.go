package simulate

import "github.com/taint-exporter/taint-exporter/internal/model/record"

// failsJob mirrors the Job controller, which counts an evicted pod as a failed one. It reports whether that is one too many.
func (s *simulator) failsJob(o *Outcome) bool {
	key, isJobPod := o.JobKey()
	if !isJobPod || s.sparesJobs {
		return false
	}
	jobs, known := record.Jobs.In(s.Objects)
	if !known {
		s.unreadable[string(record.Jobs)] = true
		o.jobUnreadable = true
	}
	job := jobs[key]
	if job == nil {
		return false
	}
	s.jobEvictions[job]++
	return s.jobEvictions[job] > job.SpareEvictions
}
