// Package files reads a cluster from saved files: kubectl's output, raw API
// lists, cluster-info dumps, support bundles and hand-written manifests.
//
// apimachinery's decoders hold a whole List in memory, which takes gigabytes
// for a large cluster. This package cuts a List into its items as it reads, and
// leaves the parsing of each item to the usual libraries.
package files

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Files say what to read.
type Files struct {
	// Paths are files, folders, tar archives, or "-" for Stdin.
	Paths []string
	Stdin io.Reader
	// Recursive reads manifests in subfolders too, as kubectl's -R does. A saved cluster is always read so.
	Recursive bool
	// Logger hears of what was passed over.
	Logger *slog.Logger
}

// Read streams the objects into the sinks. It returns the latest moment that the
// objects record, which is zero if they record none. After an error the sinks
// hold only part of the cluster and must be discarded.
func (f Files) Read(into ...*Sink) (newest time.Time, err error) {
	l := &loader{sinks: into, namespace: metav1.NamespaceDefault}
	if err := l.readAll(f); err != nil {
		return time.Time{}, err
	}
	return l.clock.newest(), nil
}

func (l *loader) readAll(f Files) (err error) {
	l.clock.kubelets, l.passedOver = map[string]time.Time{}, map[string]bool{}
	l.skipSubfolders = l.isManifests && !f.Recursive
	advice := howToDump
	if l.isManifests {
		advice = "pass manifests as you would to kubectl apply -f"
	}
	var names []string
	for _, path := range f.Paths {
		name := path
		if path == "-" {
			name = "standard input"
		}
		if slices.Contains(names, name) {
			continue
		}
		names = append(names, name)

		before := l.recognised
		l.argument = name
		if path == "-" {
			l.bytesRead = 0
			err = l.readNamed(name, f.Stdin)
		} else {
			err = l.readPath(path)
		}
		if err != nil {
			return err
		}
		// An empty file is what a failed "kubectl get > file" leaves behind.
		if l.recognised == before {
			return fmt.Errorf("%s: no Kubernetes objects in YAML or JSON; %s", name, advice)
		}
	}
	if wanted := l.missing(); wanted != "" {
		found := ""
		if kinds := slices.Sorted(maps.Keys(l.passedOver)); len(kinds) > 0 {
			found = fmt.Sprintf(", only %q", kinds[:min(len(kinds), 8)])
		}
		if l.remarks.workloads > 0 && !l.isManifests {
			advice = howToCheck
		}
		return fmt.Errorf("%s: no %s%s; %s", strings.Join(names, ", "), wanted, found, advice)
	}
	l.remarks.log(cmp.Or(f.Logger, slog.New(slog.DiscardHandler)), l.isManifests)
	return nil
}

// missing names the essential kinds, if there was no object of any of them.
func (l *loader) missing() string {
	var names []string
	for _, s := range l.sinks.essential() {
		if len(s.seen) > 0 {
			return ""
		}
		names = append(names, s.essential)
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}

const (
	howToDump  = "save a cluster with: kubectl get nodes,pods,daemonsets -A -o json"
	howToCheck = "to see whether a workload would run, pass it to the check command with -f"
)

// A loader holds what is known across all the files of one Read.
type loader struct {
	sinks sinks
	// isManifests marks objects that are yet to be applied, which are read as kubectl would read them.
	isManifests    bool
	skipSubfolders bool
	namespace      string // of objects that name none

	passedOver map[string]bool
	recognised int // objects and lists of any kind
	taken      int // by the sinks
	clock      clock
	remarks    remarks

	argument  string // the path being read, as it was given
	bytesRead int64  // of one file on disk, decompressed
	file      file
}

// A file is the one being read.
type file struct {
	layout
	inCollection bool
	// spoke is set once it has held an object of a wanted kind, be it broken.
	spoke bool
}

// A place is where in a file something starts.
type place struct {
	file string
	line int
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}
