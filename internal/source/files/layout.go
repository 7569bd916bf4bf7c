package files

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
)

// A layout is what a file's path tells, in the folders that support tools write.
type layout struct {
	// kind is that of the file's objects, which older troubleshoot.sh bundles leave out.
	kind string
	// promisesWantedKind marks a name such as nodes.json.
	promisesWantedKind bool
	// failuresOf is the resource for which troubleshoot.sh lists here what it could not collect.
	failuresOf     string
	isTroubleshoot bool
	// isPartialBundle marks a must-gather, or a bundle of Rancher's, Longhorn's or Harvester's. They have only some namespaces.
	isPartialBundle bool
	// writesNullAsText marks the collector of those three, which writes null and "" as "null".
	writesNullAsText bool
}

var (
	troubleshootFile = regexp.MustCompile(`/cluster-resources/([a-z-]+)(?:/[^/]+)?\.json$`)
	mustGatherFile   = regexp.MustCompile(`/(cluster-scoped-resources/[^/]+/|namespaces/[^/]+/(core|apps|batch|policy|pods|[^/]+\.[^/]+)/)`)
	rancherFile      = regexp.MustCompile(`/yamls/(cluster|namespaced/[^/]+)/([^/]+/)?v\d\w*/[^/]+\.yaml$`)
	promisingName    = regexp.MustCompile(`/(nodes|pods|daemonsets)(/[^/]+)?\.(json|ya?ml)(\.gz)?$`)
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
	isRancher := rancherFile.MatchString(name)
	l := layout{
		promisesWantedKind: promisingName.MatchString(name),
		isPartialBundle:    isRancher || mustGatherFile.MatchString(name),
		writesNullAsText:   isRancher,
	}
	if match := troubleshootFile.FindStringSubmatch(name); match != nil {
		l.isTroubleshoot = true
		l.kind = troubleshootKinds[match[1]]
		if match[1] == "nodes-errors" || match[1] == "pods-errors" {
			l.failuresOf = strings.TrimSuffix(match[1], "-errors")
		}
	}
	return l
}

// nulls changes whole values only: the first two pairs spare the end of a longer string, and a key.
var nulls = strings.NewReplacer(`\"null"`, `\"null"`, `"null":`, `"null":`, `"null"`, `null`)

// restoreNulls undoes what Rancher's collector did. Where a string is wanted, null decodes as "".
func restoreNulls(text []byte) []byte { return []byte(nulls.Replace(string(text))) }

// A probe holds the fields by which an object is known when its kind does not help.
type probe struct {
	Metadata struct{ Name, UID, ResourceVersion, CreationTimestamp string }
	Spec     struct {
		Containers, Taints, JobTemplate json.RawMessage
		Template                        struct {
			Spec struct{ Containers json.RawMessage }
		}
	}
	Status map[string]json.RawMessage
}

func probeOf(text []byte) (p probe) {
	_ = json.Unmarshal(text, &p) // a field of another type is as good as none
	return p
}

func (p probe) isWorkload() bool {
	return p.Spec.Template.Spec.Containers != nil || p.Spec.JobTemplate != nil
}

func (p probe) isPodOrNode() bool {
	return p.Spec.Containers != nil || p.Spec.Taints != nil || p.Status["allocatable"] != nil
}

func (p probe) wasStored() bool {
	return p.Metadata.UID != "" || p.Metadata.ResourceVersion != "" || p.Metadata.CreationTimestamp != ""
}

// isUnrelatedData reports whether a faulty value of no wanted kind is merely some other data in a folder or an archive.
func (l *loader) isUnrelatedData(o object) bool {
	if !l.file.inCollection {
		return false
	}
	if o.Kind == "Status" {
		return !l.file.promisesWantedKind
	}
	p := probeOf(o.json)
	// A collector saves the pod that it ran in, as its client gave it: with no kind, and by itself.
	isCollectorsOwn := o.Kind == "" && p.wasStored() && !o.isItem && !l.file.promisesWantedKind
	_, isSlip := l.sinks.meant(o.Kind)
	looksWanted := p.Metadata.Name != "" && (isSlip || p.isWorkload() || p.isPodOrNode())
	return isCollectorsOwn || !looksWanted
}
