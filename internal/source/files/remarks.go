package files

import (
	"bytes"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// maxRemarks keeps a folder of a million odd files from filling memory and the screen.
const maxRemarks = 10

// remarks are what a reader should know of files that were read without an error.
type remarks struct {
	// otherFiles hold no Kubernetes object.
	otherFiles int
	// unparsedFiles could not be parsed, and showed no sign of a kind that is read.
	unparsedFiles int
	parseErrors   []error
	// subfolders were not read, for lack of -R.
	subfolders []string
	// workloads are those that are written to be applied, and that no sink takes.
	workloads     int
	firstWorkload string
	warnings      []string

	troubleshootBundle, partialBundle bool
}

func (r *remarks) hasRoom() bool { return len(r.warnings) < maxRemarks }

func (r *remarks) warnf(format string, args ...any) {
	if r.hasRoom() {
		r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
	}
}

func (r *remarks) noteUnparsed(err error) {
	r.unparsedFiles++
	if len(r.parseErrors) < maxRemarks {
		r.parseErrors = append(r.parseErrors, err)
	}
}

func (r *remarks) noteWorkload(o object) {
	r.workloads++
	if r.firstWorkload == "" {
		r.firstWorkload = fmt.Sprintf("%s at %s", o.Kind, o.placeOf(""))
	}
}

// noteLayout takes a file of a folder or an archive, with the start of its text.
func (r *remarks) noteLayout(name string, l layout, start []byte) {
	r.troubleshootBundle = r.troubleshootBundle || l.isTroubleshoot
	listsFailures := l.failuresOf != "" && bytes.Contains(start, []byte(`"`))
	switch {
	case listsFailures:
		r.warnf("The bundle lacks some or all %s, which could not be collected: see %s", l.failuresOf, name)
	case slices.Contains(kustomizationFiles, filepath.Base(name)):
		r.warnf("%s is not applied: pipe in the output of kubectl kustomize instead", name)
	}
}

func (r *remarks) log(logger *slog.Logger, isManifests bool) {
	if r.otherFiles > 0 {
		logger.Info("Passed over files that hold no Kubernetes object", "files", r.otherFiles)
	}
	if r.unparsedFiles > 0 {
		logger.Warn("Passed over files that cannot be parsed, and that name no kind that is read",
			"files", r.unparsedFiles, "first", r.parseErrors[0])
		for _, err := range r.parseErrors[1:] {
			logger.Debug("Passed over a file that cannot be parsed", "err", err)
		}
	}
	for _, name := range slice.First(r.subfolders, maxRemarks) {
		logger.Warn("The subfolder " + quote.ASCII(name) + " was not read. Add -R to read it.")
	}
	if r.partialBundle && !isManifests {
		logger.Warn("This kind of bundle holds the pods of some namespaces only, so nodes may have less room than it seems")
	}
	// A bundle holds the manifests of what is installed, too.
	isBundle := r.troubleshootBundle || r.partialBundle
	if r.workloads > 0 && !isBundle {
		logger.Warn("Passed over workloads that are not installed: "+howToCheck, "workloads", r.workloads, "first", r.firstWorkload)
	}
	for _, warning := range r.warnings {
		logger.Warn(warning)
	}
}
