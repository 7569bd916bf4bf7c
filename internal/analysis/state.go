package analysis

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"
	"unique"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// DefaultRetention is how long a counter outlives the key or namespace that it counts.
const DefaultRetention = time.Hour

// Options say what is reported, and how. The zero value reports everything.
type Options struct {
	Catalogue *Catalogue
	// Namespaces, if any, and ExcludeNamespaces choose the pods and DaemonSets
	// to report. Room is judged from all pods.
	Namespaces, ExcludeNamespaces []string
	RedactValues                  bool
	Retention                     time.Duration
	// StuckAfter is the age at which a summary calls a taint of each class stuck.
	StuckAfter map[Class]time.Duration
}

func (o *Options) reports(namespace string) bool {
	return (len(o.Namespaces) == 0 || slices.Contains(o.Namespaces, namespace)) && !slices.Contains(o.ExcludeNamespaces, namespace)
}

// Seen says when a change came to light.
type Seen struct {
	At time.Time
	// Late marks a change that may have happened at any time before At: it
	// comes from a list, or from a watch that is catching up.
	Late bool
}

// Live is a change that happened just now.
func Live(at time.Time) Seen { return Seen{At: at} }

// Late is a change that happened while nobody watched.
func Late(at time.Time) Seen { return Seen{At: at, Late: true} }

// State is a cluster and what has been seen of its past. It is safe for concurrent use.
type State struct {
	options Options

	mu         sync.Mutex
	hosts      map[string]*host           // by node name; unbound pods are under ""
	pods       map[string]map[string]*Pod // by namespace and name
	daemonSets map[Workload]*DaemonSet
	// Two tallies spare a report the walk over all pods.
	tolerating map[cohort]int                  // unfinished, reported pods
	replicas   map[unique.Handle[Workload]]int // live, bound pods of replicated workloads

	leaderSince time.Time // the controller manager's Lease's acquireTime
	nodesListed bool
	history     history
}

// cohort is the pods of one namespace that tolerate the same.
type cohort struct {
	namespace   string
	tolerations *tolerations
}

// NewState returns an empty cluster.
func NewState(options Options) *State {
	if options.Catalogue == nil {
		options.Catalogue = NewCatalogue(nil)
	}
	if options.StuckAfter == nil {
		options.StuckAfter = DefaultStuckAfter()
	}
	options.Retention = cmp.Or(options.Retention, DefaultRetention)
	return &State{
		options: options,
		hosts:   map[string]*host{}, pods: map[string]map[string]*Pod{}, daemonSets: map[Workload]*DaemonSet{},
		tolerating: map[cohort]int{}, replicas: map[unique.Handle[Workload]]int{},
		history: newHistory(),
	}
}

// Load replaces the cluster with the given objects, as lists taken at one time would.
func (s *State) Load(nodes []*corev1.Node, pods []*corev1.Pod, daemonSets []*appsv1.DaemonSet, at time.Time) {
	s.ReplaceNodes(mapped(nodes, NewNode), Late(at))
	s.ReplacePods(mapped(pods, NewPod), Late(at))
	s.ReplaceDaemonSets(mapped(daemonSets, NewDaemonSet), Late(at))
}

// lock takes the state, does the work that the passing of time has made due,
// and returns the function that releases it.
func (s *State) lock(now time.Time) (unlock func()) {
	s.mu.Lock()
	s.attributeEvictions(now)
	s.expireCounters(now)
	return s.mu.Unlock
}

// host is a node name, with the pods bound to it. Node and pod events come in
// no order between them, so either side may be missing.
type host struct {
	name       string
	node       *Node // nil before it is seen and after it is deleted
	taints     []NodeTaint
	removed    []removal // its latest NoExecute taints to have gone
	pods       []*Pod
	used       amounts      // by its unfinished pods
	tolerating []tolerators // its unfinished, reported pods
}

// tolerators counts the pods with one list of tolerations.
type tolerators struct {
	*tolerations
	pods int
}

func (s *State) host(name string) *host {
	h := s.hosts[name]
	if h == nil {
		h = &host{name: name}
		s.hosts[name] = h
	}
	return h
}

func (s *State) release(h *host) {
	if h.node == nil && len(h.pods) == 0 {
		delete(s.hosts, h.name)
	}
}

// sortedHosts returns every host, by name.
func (s *State) sortedHosts() []*host {
	return slices.SortedFunc(maps.Values(s.hosts), func(a, b *host) int { return cmp.Compare(a.name, b.name) })
}

// plannedFor is how long a cordon or a disruption taint excuses what happens on its node.
const plannedFor = time.Hour

// planned reports whether someone is taking the node out of service on
// purpose. A deleted node counts: there is nothing left to save.
func (h *host) planned(now time.Time) bool {
	return h.node == nil || slices.ContainsFunc(h.taints, func(t NodeTaint) bool { return t.excuses(now) })
}

func (t *NodeTaint) excuses(now time.Time) bool {
	return t.Blocks() && (t.Class == Disruption || t.Class == Cordon) && now.Sub(t.Since) < plannedFor
}

func mapped[A, B any](from []A, f func(A) B) []B {
	to := make([]B, len(from))
	for i, a := range from {
		to[i] = f(a)
	}
	return to
}

// count adds to a tally, which holds no zeros.
func count[K comparable](tally map[K]int, key K, n int) {
	if tally[key] += n; tally[key] == 0 {
		delete(tally, key)
	}
}
