package files

import (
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
