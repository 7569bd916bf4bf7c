package files

import (
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A layout is what a file's path tells, in the folders that support tools write.
type layout struct {
	// kind is that of the file's objects, which older troubleshoot.sh bundles leave out.
	kind string
	// telling is a name that promises nodes or pods.
	telling bool
	// failures is the resource for which troubleshoot.sh lists here what it could not collect.
	failures string

	troubleshoot, mustGather, kustomization bool
}

var (
	troubleshootFile = regexp.MustCompile(`/cluster-resources/([a-z-]+)(?:/[^/]+)?\.json$`)
	mustGatherFile   = regexp.MustCompile(`/(cluster-scoped-resources/[^/]+/|namespaces/[^/]+/(core|apps|batch|policy|pods|[^/]+\.[^/]+)/)`)
	tellingName      = regexp.MustCompile(`/(nodes|pods|daemonsets)(/[^/]+)?\.(json|ya?ml)(\.gz)?$`)
	// hostFiles are copied from a node's disk. A static pod's manifest there is no pod of the cluster.
	hostFiles = regexp.MustCompile(`(^|/)host-collectors/`)

	troubleshootKinds = map[string]string{
		"nodes": "Node", "pods": "Pod", "namespaces": "Namespace", "leases": "Lease", "limitranges": "LimitRange",
		"daemonsets": "DaemonSet", "deployments": "Deployment", "replicasets": "ReplicaSet", "statefulsets": "StatefulSet",
		"jobs": "Job", "cronjobs": "CronJob", "pod-disruption-budgets": "PodDisruptionBudget", "priorityclasses": "PriorityClass",
		"pvs": "PersistentVolume", "pvcs": "PersistentVolumeClaim", "storage-classes": "StorageClass",
	}
)

func layoutOf(name string) layout {
	if absolute, err := filepath.Abs(name); err == nil {
		name = filepath.ToSlash(absolute)
	}
	l := layout{
		telling: tellingName.MatchString(name), mustGather: mustGatherFile.MatchString(name),
		kustomization: strings.Contains(name, "/kustomization.y"),
	}
	if match := troubleshootFile.FindStringSubmatch(name); match != nil {
		l.troubleshoot, l.kind = true, troubleshootKinds[match[1]]
		if resource, found := strings.CutSuffix(match[1], "-errors"); found && (resource == "nodes" || resource == "pods") {
			l.failures = resource
		}
	}
	return l
}

// A probe holds the fields by which an object is known when its kind does not help.
type probe struct {
	Kind     string
	Metadata struct{ Name, UID, ResourceVersion, CreationTimestamp string }
	Spec     struct {
		Containers, Taints, JobTemplate json.RawMessage
		Template                        struct {
			Spec struct{ Containers json.RawMessage }
		}
	}
	Status struct{ Allocatable json.RawMessage }
}

func probeOf(text []byte) (p probe) {
	_ = json.Unmarshal(text, &p) // a field of another type is as good as none
	return p
}

func (p probe) isWorkload() bool {
	return p.Spec.Template.Spec.Containers != nil || p.Spec.JobTemplate != nil
}

func (p probe) wasStored() bool {
	return p.Metadata.UID != "" || p.Metadata.ResourceVersion != "" || p.Metadata.CreationTimestamp != ""
}

// excuse drops an error about a value of no wanted kind, if that is merely some other data in a collection.
func (l *loader) excuse(p piece, err error) error {
	if !l.file.inCollection || !json.Valid(p.text) {
		return err
	}
	o := probeOf(p.text)
	switch _, isSlip := l.sinks.meant(o.Kind); {
	case o.Kind == "Status" && l.file.telling:
		return err
	case o.Metadata.Name != "" && (isSlip || o.isWorkload() || o.Spec.Containers != nil || o.Spec.Taints != nil || o.Status.Allocatable != nil):
		l.file.spoke = true
		return err
	}
	return nil
}

// A kindScanner watches text go by for a wanted kind, so as to know what a file that cannot be parsed was about.
type kindScanner struct {
	r      io.Reader
	wanted sinks
	size   int64

	found, settled bool
	kinds          int
	tail           []byte
}

var kindField = regexp.MustCompile(`\bkind["']?\s{0,8}:\s{0,8}["']?(\w+)\W`)

func (s *kindScanner) Read(p []byte) (int, error) {
	n, err := s.r.Read(p)
	s.size += int64(n)
	if s.settled {
		return n, err
	}
	const overlap = 80 // longer than a match
	text := slices.Concat(s.tail, p[:n])
	if err != nil {
		text = append(text, '\n')
	}
	if bytes.Contains(text, []byte("kind")) {
		for _, match := range kindField.FindAllSubmatch(text, -1) {
			s.see(string(match[1]))
		}
	}
	s.tail = slices.Clone(text[max(0, len(text)-overlap):])
	return n, err
}

func (s *kindScanner) see(kind string) {
	item, isList := strings.CutSuffix(kind, "List")
	switch s.kinds++; {
	case s.settled:
	case slices.ContainsFunc(s.wanted, func(sink *Sink) bool { return sink.Name == item }):
		s.found, s.settled = true, true
	case isList && item != "" && s.kinds == 1:
		s.settled = true // a list of events names pods, and holds none
	}
}
