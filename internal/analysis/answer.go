package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/suggest"
)

// Answer is what every answer to a question starts with. The JSON form of the
// answers is public: a field may be added, and never renamed or removed.
//
// Each question takes a limit on the length of its answer's lists, which are
// ordered with the most urgent first. Zero is no limit.
type Answer struct {
	Source SourceKind `json:"source"`
	At     time.Time  `json:"at"`
	Synced bool       `json:"synced"`
	// Problem says why the answer is not synced.
	Problem  string `json:"problem,omitempty"`
	Redacted bool   `json:"redacted"`
	// Filtered says that the pods of some namespaces are left out. Namespaces, if any, are the only ones covered.
	Filtered   bool     `json:"filtered"`
	Namespaces []string `json:"namespaces"`
	// Totals holds the full length of each list that a limit can cut, by its JSON name.
	Totals map[string]int `json:"totals"`
	// Truncated says that the limit has cut a list.
	Truncated bool `json:"truncated,omitempty"`

	limit int
}

// ErrNoState is the error of every question to a view that has no state.
var ErrNoState = errors.New("the cluster's state is not known")

// NotFoundError is a question about something that is not there, or not reported.
type NotFoundError struct {
	Message string
	// Nearest is the name that was probably meant, if there is one.
	Nearest string
}

func (e *NotFoundError) Error() string {
	if e.Nearest == "" {
		return e.Message
	}
	return fmt.Sprintf("%s; did you mean %q?", e.Message, e.Nearest)
}

// InputError is a question that would be wrong for any cluster.
type InputError struct{ Message string }

func (e *InputError) Error() string { return e.Message }

func badInput(format string, args ...any) error { return &InputError{fmt.Sprintf(format, args...)} }

func notFound(name string, candidates []string, format string, args ...any) error {
	nearest, ok := suggest.Nearest(name, candidates)
	if !ok {
		nearest = ""
	}
	return &NotFoundError{fmt.Sprintf(format, args...), nearest}
}

func (v View) answer(limit int) (Answer, error) {
	if v.State == nil {
		return Answer{}, fmt.Errorf("%w: %s", ErrNoState, cmp.Or(v.Problem, "waiting for the first list"))
	}
	o := &v.State.options
	return Answer{
		Source: v.Source, At: stamp(v.Now), Synced: v.Synced, Problem: v.Problem, Redacted: o.RedactValues,
		Filtered: len(o.Namespaces)+len(o.ExcludeNamespaces) > 0, Namespaces: orEmpty(slices.Clone(o.Namespaces)),
		Totals: map[string]int{}, limit: limit,
	}, nil
}

// cut records a list's length and applies the limit. The result is never nil.
func cut[T any](a *Answer, name string, list []T) []T {
	if a.Totals[name] = len(list); a.limit > 0 && len(list) > a.limit {
		list, a.Truncated = list[:a.limit], true
	}
	return orEmpty(list)
}

// orEmpty makes a list that JSON shows as [], not as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// stamp is a time as answers give it.
func stamp(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

// secondsUntil is never negative, and zero only once the moment has come.
func secondsUntil(deadline, now time.Time) int64 {
	return int64(math.Ceil(max(0, deadline.Sub(now)).Seconds()))
}

// PodRef names a pod in an answer. Workload and WorkloadType are empty for a bare pod.
type PodRef struct {
	Namespace    string `json:"namespace"`
	Name         string `json:"name"`
	Workload     string `json:"workload"`
	WorkloadType string `json:"workloadType"`
}

func (id PodID) ref() PodRef {
	return PodRef{id.Workload.Namespace, id.Name, id.Workload.Name, id.Workload.Type}
}

func (a PodRef) compare(b PodRef) int {
	if a.Namespace != b.Namespace {
		return strings.Compare(a.Namespace, b.Namespace)
	}
	return strings.Compare(a.Name, b.Name)
}

// WorkloadRef names a workload in an answer.
type WorkloadRef struct {
	Namespace    string `json:"namespace"`
	Workload     string `json:"workload"`
	WorkloadType string `json:"workloadType"`
}

func (w Workload) ref() WorkloadRef { return WorkloadRef{w.Namespace, w.Name, w.Type} }

func (a WorkloadRef) compare(b WorkloadRef) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Workload, b.Workload), cmp.Compare(a.WorkloadType, b.WorkloadType))
}

// AgedTaint is a taint, who should remove it, and since when it is there.
type AgedTaint struct {
	Taint
	RemovedBy string    `json:"removedBy"`
	Since     time.Time `json:"since"`
	AgeSource AgeSource `json:"ageSource"`
}

func (t *NodeTaint) aged() AgedTaint {
	return AgedTaint{t.Taint, t.RemovedBy, stamp(t.Since), t.Source}
}

// Eviction is when the taint controller will delete a pod.
type Eviction struct {
	Deadline     time.Time `json:"deadline"`
	AfterSeconds int64     `json:"afterSeconds"`
	Key          string    `json:"key"` // of the taint that set the deadline
	Basis        Basis     `json:"basis"`
}

func newEviction(deadline time.Time, key string, basis Basis, now time.Time) Eviction {
	after := secondsUntil(deadline, now)
	if after > 0 {
		// Rounded so that it is exactly this long after the answer's own time.
		deadline = time.Unix(now.Unix()+after, 0)
	}
	return Eviction{stamp(deadline), after, key, basis}
}

// DoomedWorkload is a workload whose replicas are all evicted.
type DoomedWorkload struct {
	WorkloadRef
	Replicas int `json:"replicas"`
	// AfterSeconds is when the last one goes.
	AfterSeconds int64 `json:"afterSeconds"`
}

// examples is how many names stand for a set of nodes.
const examples = 5

func (s *State) findNode(name string) (*host, error) {
	if h := s.hosts[name]; h != nil && h.node != nil {
		return h, nil
	}
	var names []string
	for _, h := range s.hosts {
		if h.node != nil {
			names = append(names, h.name)
		}
	}
	return nil, notFound(name, preferPrefix(names, name), "there is no node %q", name)
}

// findPod treats a namespace that is not reported as one that does not exist.
func (s *State) findPod(namespace, name string) (*Pod, error) {
	reported := slices.DeleteFunc(slices.Sorted(maps.Keys(s.pods)), func(n string) bool { return !s.options.reports(n) })
	if p := s.pods[namespace][name]; p != nil && s.options.reports(namespace) {
		return p, nil
	}
	err := &NotFoundError{Message: fmt.Sprintf("there is no pod %q in namespace %q", name, namespace)}
	if !s.options.reports(namespace) {
		err.Message = fmt.Sprintf("namespace %q is left out by the namespace filters", namespace)
	}
	meant, hasNamespace := suggest.Nearest(namespace, reported)
	if hasNamespace && s.pods[meant][name] != nil {
		err.Nearest = meant + "/" + name
	} else if i := slices.IndexFunc(reported, func(n string) bool { return s.pods[n][name] != nil }); i >= 0 {
		err.Nearest = reported[i] + "/" + name
	} else if hasNamespace {
		// A pod's name is its workload's with a suffix, which is too long for a likeness to show.
		names := preferPrefix(slices.Collect(maps.Keys(s.pods[meant])), name)
		if nearest, ok := suggest.Nearest(name, names); ok || name != "" && strings.HasPrefix(nearest, name) {
			err.Nearest = meant + "/" + nearest
		}
	}
	return nil, err
}

// preferPrefix keeps the names that start with prefix, if there are any.
func preferPrefix(names []string, prefix string) []string {
	lacks := func(name string) bool { return !strings.HasPrefix(name, prefix) }
	if starting := slices.DeleteFunc(slices.Clone(names), lacks); len(starting) > 0 {
		return starting
	}
	return names
}

// plural counts something whose plural ends in s.
func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
