// Package text words the facts: it turns what report, explain and simulate find into the answers that people ask for.
//
// Every sentence of an answer is made here, from typed facts, and nothing reads a sentence back.
package text

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// question is one being answered, from one snapshot at one time.
type question struct {
	*state.Snapshot
	Now time.Time
	// head is what the answer starts with. cut fills it in, so it is taken last.
	head  api.Answer
	limit int
}

// begin starts an answer whose lists are cut to a limit. Zero is none.
func begin(v state.View, limit int) (*question, error) {
	s := v.Snapshot()
	if s == nil {
		return nil, fmt.Errorf("%w: %s", ErrNoState, cmp.Or(v.Problem, "waiting for the first list"))
	}
	head := api.Answer{
		Source:     v.Source,
		At:         stamp(v.Now),
		Synced:     v.Synced,
		Problem:    v.Problem,
		Redacted:   s.RedactValues,
		Filtered:   s.Filtered(),
		Namespaces: orEmpty(slices.Clone(s.Namespaces)),
		RecentGap:  recentGap(s, v.Now),
		Totals:     map[string]int{},
	}
	if !v.Synced {
		head.LastContact = stamp(v.StaleSince)
	}
	return &question{Snapshot: s, Now: v.Now, head: head, limit: limit}, nil
}

// explainer returns a new one for the question's snapshot.
func (q *question) explainer() *explain.Explainer {
	x := explain.New(q.Snapshot, nil, q.Now)
	x.Stale = !q.head.Synced
	return x
}

// covered follows the subject of an all-clear, so that it does not speak for the namespaces that are left out.
func (q *question) covered() string {
	if q.Filtered() {
		return " in the namespaces covered"
	}
	return ""
}

// cut records a list's length under its JSON name, and applies the limit. The result is never nil.
func cut[T any](q *question, name string, list []T) []T {
	q.head.Totals[name] = len(list)
	if q.limit > 0 && len(list) > q.limit {
		q.head.Truncated = true
		return list[:q.limit]
	}
	return orEmpty(list)
}

// putLast returns a copy with some items at its end, where a limit cuts them off. It keeps the order otherwise.
func putLast[T any](list []T, goesLast func(T) bool) []T {
	sorted := slices.Clone(list)
	slices.SortStableFunc(sorted, func(a, b T) int { return order.Bools(goesLast(a), goesLast(b)) })
	return sorted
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
func (q *question) secondsUntil(deadline time.Time) int64 {
	return int64(math.Ceil(max(0, deadline.Sub(q.Now)).Seconds()))
}

func (q *question) eviction(t *eviction.Timer) api.Eviction {
	deadline := t.Deadline()
	after := q.secondsUntil(deadline)
	if after > 0 {
		// Rounded so that it is exactly this long after the answer's own time.
		deadline = time.Unix(q.Now.Unix()+after, 0)
	}
	e := api.Eviction{Deadline: stamp(deadline), AfterSeconds: after, Key: t.Key, Basis: t.Basis}
	if t.Device != nil {
		e.Device = t.Device.Held.String()
	}
	return e
}

// podRef names a pod in an answer.
func podRef(p *record.Pod) api.PodRef {
	return api.PodRef{Namespace: p.Namespace(), Name: p.Name, Workload: p.Workload.Name, WorkloadType: p.Workload.Type}
}

// podRefs names those of the pods that are reported.
func (q *question) podRefs(pods []*record.Pod) []api.PodRef {
	return slice.Map(state.Reported(q.Snapshot, pods), podRef)
}

// workloadRef names a workload in an answer.
func workloadRef(w record.Workload) api.WorkloadRef {
	return api.WorkloadRef{Namespace: w.Namespace, Workload: w.Name, WorkloadType: w.Type}
}

func aged(t *taint.Applied) api.AgedTaint {
	return api.AgedTaint{Taint: t.Taint, RemovedBy: t.RemovedBy, SetBy: t.SetBy, Since: stamp(t.Since), AgeSource: t.Source}
}
