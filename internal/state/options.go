package state

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// DefaultRetention is how long a counter outlives the key or namespace that it counts.
const DefaultRetention = time.Hour

// Redacted stands for a name or a value that RedactValues hides.
const Redacted = "<redacted>"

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
	// These give, for each routing label, the keys that its value is read from: on a node, a namespace or a workload's pods.
	NodeLabels, NamespaceLabels, WorkloadLabels map[string][]string
}

// Thresholds are those of the alerts, which findings follow.
type Thresholds struct {
	// Stuck is the age by which a taint of each class should have gone.
	Stuck map[taint.Class]time.Duration
	// Imminent and LosingAll are how near a pod's and a last replica's deadline is urgent.
	Imminent, LosingAll                 time.Duration
	Blocked, Overdue, Evicted, Stranded time.Duration
	Down, Zone, Quorum, Drain           time.Duration
	ClosedRatio                         float64
	// ExcludedNodes is how many nodes a custom taint may keep a DaemonSet off.
	ExcludedNodes int
	// DisruptionAlertOff says that no alert takes over from that of a stuck drain once a disruption taint is stuck.
	DisruptionAlertOff bool
}

// DefaultThresholds returns the thresholds without a configuration.
func DefaultThresholds() *Thresholds {
	return &Thresholds{
		Stuck: map[taint.Class]time.Duration{
			taint.Startup:    10 * time.Minute,
			taint.Disruption: time.Hour,
			taint.Cordon:     24 * time.Hour,
		},
		Imminent:    4 * time.Minute,
		LosingAll:   4 * time.Minute,
		Blocked:     10 * time.Minute,
		Overdue:     2 * time.Minute,
		Evicted:     10 * time.Minute,
		Stranded:    10 * time.Minute,
		Down:        time.Minute,
		Zone:        time.Minute,
		Quorum:      time.Minute,
		Drain:       15 * time.Minute,
		ClosedRatio: 0.5,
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

func (o Options) withDefaults() *Options {
	if o.Catalogue == nil {
		o.Catalogue = taint.NewCatalogue(nil)
	}
	if o.NodeLabels == nil {
		o.NodeLabels = DefaultNodeLabels()
	}
	if o.RedactValues {
		o.NodeLabels = withoutPoolKeys(o.NodeLabels)
	}
	o.Thresholds = cmp.Or(o.Thresholds, DefaultThresholds())
	o.Retention = cmp.Or(o.Retention, DefaultRetention)
	return &o
}

// withoutPoolKeys keeps every routing label, but reads none of them from a key that names a pool.
func withoutPoolKeys(labels map[string][]string) map[string][]string {
	poolKeys := slices.Concat(labels["pool"], DefaultNodeLabels()["pool"])
	safe := make(map[string][]string, len(labels))
	for name, keys := range labels {
		safe[name] = slice.Filter(keys, func(key string) bool { return !slices.Contains(poolKeys, key) })
	}
	return safe
}

// Reconfigure gives a running state other options. Ages, timers, counters and outages stay.
// So do the namespace filters and RedactValues, which have shaped what is already recorded.
func (s *State) Reconfigure(options Options) {
	s.mu.Lock()
	defer s.mu.Unlock()
	options.Namespaces = s.options.Namespaces
	options.ExcludeNamespaces = s.options.ExcludeNamespaces
	options.RedactValues = s.options.RedactValues
	s.options = options.withDefaults()
	s.updateCatalogue()
	s.changed()
}
