package text

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// ErrNoState is the error of every question to a view that has no state.
var ErrNoState = errors.New("the cluster's state is not known")

// NotFoundError is a question about something that is not there, or not reported.
type NotFoundError struct {
	Message string
	// Nearest is the name that was probably meant, if there is one.
	Nearest string
	// Eviction is set for a pod that is not there because a taint evicted it.
	Eviction *api.PastEviction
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

// BadInput returns an InputError.
func BadInput(format string, args ...any) error { return &InputError{fmt.Sprintf(format, args...)} }

// notFound returns a NotFoundError that suggests one of the candidates, if any is close.
func notFound(name string, candidates []string, format string, args ...any) error {
	nearest, ok := suggest.Nearest(name, candidates)
	if !ok {
		nearest = ""
	}
	return &NotFoundError{Message: fmt.Sprintf(format, args...), Nearest: nearest}
}

// findNode returns a node that exists.
func (q *question) findNode(name string) (*state.Node, error) {
	if n := q.Node(name); n != nil && n.Record != nil {
		return n, nil
	}
	known := slice.Map(q.Nodes, nodeName)
	return nil, notFound(name, preferPrefix(known, name), "there is no node %q", name)
}

// findPod says no more about a namespace that is not reported than about one that does not exist.
func (q *question) findPod(namespace, name string) (*record.Pod, error) {
	for p := range q.ReportedPods() {
		if p.Name == name && p.Namespace() == namespace {
			return p, nil
		}
	}
	if last := q.lastEviction(namespace, name); last != nil && !last.Superseded {
		e := new(pastEviction(last))
		cause := "taint"
		if e.Key != "" {
			cause += " " + e.Key
		}
		message := fmt.Sprintf("pod %s/%s is gone: a NoExecute %s evicted it from node %s at %s",
			namespace, name, cause, e.Node, clock(e.At))
		return nil, &NotFoundError{Message: quote.Text(message), Eviction: e}
	}
	message := fmt.Sprintf("there is no pod %q in namespace %q", name, namespace)
	if q.LeavesOut(namespace) {
		message = leftOutText(namespace)
	}
	return nil, &NotFoundError{Message: message, Nearest: q.nearestPod(namespace, name)}
}

func leftOutText(namespace string) string {
	return fmt.Sprintf("namespace %q is left out by the namespace filters", namespace)
}

// nearestPod returns the NAMESPACE/NAME that was probably meant, or "".
func (q *question) nearestPod(namespace, name string) string {
	podsIn := map[string][]string{}
	for p := range q.ReportedPods() {
		podsIn[p.Namespace()] = append(podsIn[p.Namespace()], p.Name)
	}
	namespaces := slices.Sorted(maps.Keys(podsIn))
	hasPod := func(namespace string) bool { return slices.Contains(podsIn[namespace], name) }

	meant, isNear := suggest.Nearest(namespace, namespaces)
	if isNear && hasPod(meant) {
		return meant + "/" + name
	}
	if i := slices.IndexFunc(namespaces, hasPod); i >= 0 {
		return namespaces[i] + "/" + name
	}
	if !isNear {
		return ""
	}
	// A pod's name is its workload's with a suffix, which is too long for a likeness to show.
	nearest, isLike := suggest.Nearest(name, preferPrefix(podsIn[meant], name))
	if isLike || name != "" && strings.HasPrefix(nearest, name) {
		return meant + "/" + nearest
	}
	return ""
}

// findWorkload finds one of any type, such as an operator's. The name may be TYPE.NAME, to choose among namesakes.
func (q *question) findWorkload(namespace, name string) (record.Workload, error) {
	found := slice.Filter(q.explainer().Workloads(""), func(w record.Workload) bool {
		return w.Namespace == namespace && (w.Name == name || w.Type+"."+w.Name == name)
	})
	switch len(found) {
	case 0:
		return record.Workload{}, q.noSuchWorkload(record.Workload{Namespace: namespace, Name: name})
	case 1:
		return found[0], nil
	}
	choices := slice.Map(found, func(w record.Workload) string { return quote.Word(w.Type + "." + w.Name) })
	return record.Workload{}, BadInput("several workloads are called %q: name one of %s", name, strings.Join(choices, ", "))
}

// noSuchWorkload suggests a namesake in another namespace, or else a like name.
func (q *question) noSuchWorkload(w record.Workload) error {
	if q.LeavesOut(w.Namespace) {
		return &NotFoundError{Message: leftOutText(w.Namespace)}
	}
	message := fmt.Sprintf(
		"no pod in namespace %q belongs to the %s %q: it does not exist, has no replicas, is suspended, or cannot create them",
		w.Namespace, cmp.Or(w.Type, "workload"), w.Name)
	var candidates []string
	for _, other := range q.explainer().Workloads(w.Type) {
		path := other.Namespace + "/" + other.Name
		if other.Name == w.Name {
			return &NotFoundError{Message: message, Nearest: path}
		}
		candidates = append(candidates, path)
	}
	return notFound(w.Namespace+"/"+w.Name, candidates, "%s", message)
}

// lastEviction returns the latest that is remembered of a pod with that name, or nil.
func (q *question) lastEviction(namespace, name string) *state.Change {
	for _, c := range slices.Backward(q.Evictions) {
		if c.Pod == name && c.Workload.Namespace == namespace {
			return c
		}
	}
	return nil
}

// evictionOf returns the eviction of the pod, or else the latest of an earlier one with its name, or nil.
func (q *question) evictionOf(p *record.Pod) *api.PastEviction {
	last := q.lastEviction(p.Namespace(), p.Name)
	if last == nil {
		return nil
	}
	e := pastEviction(last)
	e.Earlier = last.PodUID != p.UID()
	return &e
}

func pastEviction(c *state.Change) api.PastEviction {
	pod := api.PodRef{Namespace: c.Workload.Namespace, Name: c.Pod, Workload: c.Workload.Name, WorkloadType: c.Workload.Type}
	return api.PastEviction{PodRef: pod, At: stamp(c.Happened), Node: c.Node, Key: c.Taint.Key, Planned: c.Planned}
}

// preferPrefix keeps the names that start with prefix, if there are any.
func preferPrefix(names []string, prefix string) []string {
	if starting := slice.Filter(names, func(name string) bool { return strings.HasPrefix(name, prefix) }); len(starting) > 0 {
		return starting
	}
	return names
}
