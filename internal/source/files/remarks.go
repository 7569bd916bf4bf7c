package files

import (
	"fmt"
	"log/slog"
)

// remarks are what a reader should know of files that were read without an error.
type remarks struct {
	otherFiles int
	unreadable []error
	// workloads are those that are written to be applied, and that no sink takes.
	workloads     int
	firstWorkload string
	warnings      []string

	bundle, mustGather bool
}

// maxRemarks keeps a folder of a million odd files from filling memory and the screen.
const maxRemarks = 10

func (r *remarks) warnf(format string, args ...any) {
	if len(r.warnings) < maxRemarks {
		r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
	}
}

func (r *remarks) noteUnreadable(err error) {
	if r.otherFiles++; len(r.unreadable) < maxRemarks {
		r.unreadable = append(r.unreadable, err)
	}
}

func (r *remarks) noteLayout(name string, l layout, size int64) {
	r.bundle = r.bundle || l.troubleshoot || r.mustGather
	switch {
	case l.failures != "" && size > int64(len("null\n")):
		r.warnf("The bundle lacks some or all %s, which could not be collected: see %s", l.failures, name)
	case l.kustomization:
		r.warnf("%s is not applied: pipe in the output of kubectl kustomize instead", name)
	}
}

func (r *remarks) log(logger *slog.Logger, isManifests bool) {
	if r.otherFiles > 0 {
		logger.Info("Passed over files that hold no Kubernetes object", "files", r.otherFiles)
	}
	for _, err := range r.unreadable {
		logger.Debug("Passed over a file that cannot be parsed", "err", err)
	}
	if r.mustGather && !isManifests {
		logger.Warn("A must-gather holds the pods of some namespaces only, so nodes may have less room than it seems")
	}
	switch {
	case r.workloads > 0 && isManifests:
		logger.Warn("Workloads of other kinds are not checked", "workloads", r.workloads, "first", r.firstWorkload)
	case r.workloads > 0 && !r.bundle:
		logger.Warn("Passed over workloads that are not installed: "+howToCheck, "workloads", r.workloads, "first", r.firstWorkload)
	}
	for _, warning := range r.warnings {
		logger.Warn(warning)
	}
}
