package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
)

// resultNotes say what any kind of what-if rests on.
func (q *question) resultNotes(r *simulate.Result) []string {
	pods := r.Touched()
	notes := q.evictionLoopNotes(r, pods)
	if slices.ContainsFunc(pods, r.WaitsForOldPod) {
		notes = append(notes, "An evicted pod lingers on an unreachable node, and keeps its name, its volumes and its anti-affinity. "+
			"That ends when the node returns, is deleted, or gets the taint node.kubernetes.io/out-of-service.")
	}
	if pools := r.NeededPools(); len(pools) > 0 {
		notes = append(notes, fmt.Sprintf(
			"The answer depends on new nodes from %s. An autoscaler may add them; its instance types and quotas are unknown.",
			names(pools)))
	}
	unchecked := slice.Filter(pods, func(o *simulate.Outcome) bool { return o.Then == simulate.Unknown && o.NoNode == nil })
	if len(unchecked) > 0 {
		notes = append(notes, fmt.Sprintf(
			"For %s with room elsewhere, volumes or devices may still be in the way: they could not be checked.",
			Plural(len(unchecked), "pod")))
	}
	if slices.ContainsFunc(pods, func(o *simulate.Outcome) bool { return o.Then == simulate.JobFails }) {
		notes = append(notes, "An eviction counts against a Job's backoffLimit. Let the Job finish first, "+
			"or give the next one a podFailurePolicy that ignores DisruptionTarget.")
	}
	if len(r.Unreadable) > 0 {
		notes = append(notes, unreadableNote(r.Unreadable))
	}
	if keys := r.UndatedKeys(); len(keys) > 0 {
		notes = append(notes, fmt.Sprintf(
			"The files do not say when %s was added, so pods that count down for it may be evicted sooner than shown.", names(keys)))
	}
	return notes
}

func unreadableNote(kinds []string) string {
	return fmt.Sprintf("The answer depends on %s, which could not be read.", strings.Join(kinds, ", "))
}

// evictionLoopNotes warn of replacements that would return to a node which evicts them.
func (q *question) evictionLoopNotes(r *simulate.Result, pods []*simulate.Outcome) []string {
	var loops []explain.Note
	for _, o := range pods {
		if !o.Changed || !o.Evicted || o.Timer == nil || o.PerNode() {
			continue
		}
		for _, loop := range explain.EvictionLoop(o.Pod, r.Fork.Node(o.Node())) {
			loops = slice.AppendNew(loops, loop)
		}
	}
	return slice.Map(loops, q.noteText)
}
