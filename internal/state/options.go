package state

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// DefaultRetention is how long a counter outlives the key or namespace that it counts.
const DefaultRetention = time.Hour

// Options say what is reported, and how. The zero value reports everything.
type Options struct {
	Catalogue *taint.Catalogue
	// Namespaces, if any, and ExcludeNamespaces choose the pods and DaemonSets
	// to report. Room is judged from all pods.
	Namespaces, ExcludeNamespaces []string
	RedactValues                  bool
	Retention                     time.Duration
	Thresholds                    *Thresholds
	// Accept has the findings that are known and meant.
	Accept []Acceptance
	// NodeLabels and NamespaceLabels give, for each label of ours, the keys that its value is read from.
	NodeLabels, NamespaceLabels map[string][]string
}

// Thresholds are those of the alerts, which findings follow.
type Thresholds struct {
	// Stuck is the age by which a taint of each class should have gone.
	Stuck map[taint.Class]time.Duration
	// Imminent and LosingAll are how near a pod's and a last replica's deadline is urgent.
	Imminent, LosingAll                 time.Duration
	Blocked, Overdue, Evicted, Stranded time.Duration
	Down                                time.Duration
	ClosedRatio                         float64
}

// DefaultThresholds returns the thresholds without a configuration.
func DefaultThresholds() *Thresholds {
	return &Thresholds{
		Stuck:    map[taint.Class]time.Duration{taint.Startup: 10 * time.Minute, taint.Disruption: time.Hour, taint.Cordon: 24 * time.Hour},
		Imminent: 4 * time.Minute, LosingAll: 4 * time.Minute,
		Blocked: 10 * time.Minute, Overdue: 2 * time.Minute, Evicted: 10 * time.Minute, Stranded: 10 * time.Minute,
		Down: time.Minute, ClosedRatio: 0.5,
	}
}

// Acceptance picks findings of one kind. An empty field matches any.
type Acceptance struct{ Kind, Namespace, Workload, Node, Key string }

// DefaultNodeLabels returns the usual keys of a node's zone and pool.
func DefaultNodeLabels() map[string][]string {
	return map[string][]string{
		"zone": {corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone},
		"pool": {
			"karpenter.sh/nodepool", "eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name", "cloud.google.com/gke-nodepool",
			"kubernetes.azure.com/agentpool", "agentpool", "kops.k8s.io/instancegroup", "pool",
		},
	}
}

func (o Options) withDefaults() Options {
	if o.Catalogue == nil {
		o.Catalogue = taint.NewCatalogue(nil)
	}
	if o.NodeLabels == nil {
		o.NodeLabels = DefaultNodeLabels()
	}
	o.Thresholds, o.Retention = cmp.Or(o.Thresholds, DefaultThresholds()), cmp.Or(o.Retention, DefaultRetention)
	return o
}

// Filtered reports whether the pods of some namespaces are left out.
func (o *Options) Filtered() bool { return len(o.Namespaces)+len(o.ExcludeNamespaces) > 0 }

// Reports applies the namespace filters.
func (o *Options) Reports(namespace string) bool {
	return (len(o.Namespaces) == 0 || slices.Contains(o.Namespaces, namespace)) && !slices.Contains(o.ExcludeNamespaces, namespace)
}
