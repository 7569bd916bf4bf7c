// Package files reads Kubernetes objects from files: a saved cluster, such as a dump,
// kubectl's output or a support bundle, and manifests that are yet to be applied.
//
// A path becomes files (folder.go, archive.go), a file becomes documents (text.go, json.go, yaml.go),
// a document becomes objects (list.go), and each object is checked and handed to the sink of its kind (object.go).
// Lists are read item by item, since that of a large cluster's pods takes gigabytes.
package files

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// Files say what to read.
type Files struct {
	// Paths are files, folders, archives, or "-" for Stdin.
	Paths []string
	Stdin io.Reader
	// Recursive reads manifests in subfolders too, as kubectl's -R does. A saved cluster is always read so.
	Recursive bool
	// Logger hears of what was passed over.
	Logger *slog.Logger
}

const (
	howToDump  = "save a cluster with: taint-exporter dump > cluster.json"
	howToApply = "pass manifests as you would to kubectl apply -f"
	howToCheck = "to see whether a workload would run, pass it to the check command with -f"
)

// A loader holds what is known across all the files that are read together.
type loader struct {
	Files
	sinks sinks
	// isManifests marks objects that are yet to be applied, which are read as kubectl would read them.
	isManifests bool
	// namespace is that of the objects that name none.
	namespace string
	// readOther, if set, is given the objects that no sink takes. The files then need hold no essential kind.
	readOther func(object) error

	// documents counts those of any content, recognised the objects and lists of any kind, and taken those that a sink took.
	documents, recognised, taken int

	otherKinds map[string]bool
	clock      clock
	remarks    remarks

	// argument is the path being read, as it was given.
	argument string
	// bytesLeft is how much more may be unpacked from the file on disk that is being read.
	bytesLeft int64
	file      file
}

// A file is the one being read.
type file struct {
	layout
	// inCollection marks a file of a folder or an archive. Nobody chose those
	// one by one, so what is no Kubernetes object is passed over there.
	inCollection bool
	// hasWantedKind is set once it has held an object of a kind that is read, be it broken.
	hasWantedKind bool
	dump          openDump
}

// readAll reads every path. After an error the sinks hold only a part of the objects.
func (l *loader) readAll() error {
	l.otherKinds = map[string]bool{}
	var names []string
	for _, path := range l.Paths {
		l.argument = path
		if path == "-" {
			l.argument = "standard input"
		}
		if slices.Contains(names, l.argument) {
			continue
		}
		names = append(names, l.argument)

		before := l.recognised
		if err := l.readPath(path); err != nil {
			return err
		}
		// An empty file is what a failed "kubectl get > file" leaves behind.
		if l.recognised == before {
			return fmt.Errorf("%s: no Kubernetes objects in YAML or JSON; %s", l.argument, l.advice())
		}
	}
	if err := l.checkEssentials(); err != nil {
		return fmt.Errorf("%s: %w; %s", strings.Join(names, ", "), err, l.advice())
	}
	l.remarks.log(cmp.Or(l.Logger, slog.New(slog.DiscardHandler)), l.isManifests)
	return nil
}

func (l *loader) advice() string {
	switch {
	case l.isManifests:
		return howToApply
	case l.remarks.workloads > 0:
		return howToCheck
	}
	return howToDump
}

// checkEssentials fails if there are essential kinds, and no object of any of them.
func (l *loader) checkEssentials() error {
	var wanted []string
	for _, s := range l.sinks {
		if !s.essential {
			continue
		}
		if len(s.seen) > 0 {
			return nil
		}
		wanted = append(wanted, s.noun()+"s")
	}
	if len(wanted) == 0 || l.readOther != nil {
		return nil
	}
	found := slices.Sorted(maps.Keys(l.otherKinds))
	if len(found) == 0 {
		return fmt.Errorf("no %s", joinWithOr(wanted))
	}
	return fmt.Errorf("no %s, only %q", joinWithOr(wanted), slice.First(found, maxRemarks))
}

func joinWithOr(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
