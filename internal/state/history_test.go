package state_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func evictionCounts(s *story.Story) string {
	var lines []string
	for _, e := range s.Report().Snapshot.EvictionCounts {
		lines = append(lines, fmt.Sprintf("%d %q planned=%v", e.Count, e.Cause.Key, e.Cause.Planned))
	}
	return strings.Join(lines, ", ")
}

func TestEvictionsAreCountedOnceAndAttributed(t *testing.T) {
	evicted := func() sample.PodBuilder { return story.Resident().Evicted(story.Opening) }
	quiet := func() *story.Story { return story.Begin(story.Evicting(), story.Resident()) }
	const byA = `1 "a" planned=false`
	for name, c := range map[string]story.Case{
		"terminating, then gone": tainting(story.Resident(), "a").At(1, evicted()).At(2, evicted()).At(31).DeletePod(evicted()).Wants(byA),
		"gone at once":           tainting(story.Resident(), "a").At(1).DeletePod(evicted()).Wants(byA),
		"by its timer":           tainting(forA(10), "a").At(10, forA(10).Evicted(story.Second(10))).Wants(byA),
		"the taint comes after":  quiet().At(1, evicted()).At(1.2, story.Evicting("a")).Wants(byA),
		"the taint has gone":     tainting(story.Resident(), "a").At(0.1, story.Evicting()).At(0.2, evicted()).Wants(byA),
		"came and went after":    quiet().At(1, evicted()).At(1.1, story.Evicting("a")).At(1.2, story.Evicting()).Wants(byA),
		"not a distant timer": story.Begin(story.Evicting(), story.Resident().TolerateFor("b", 900)).
			At(0, story.Evicting("b")).
			At(1, evicted()).
			At(1.2, story.Evicting("b", "a")).
			Wants(byA),
		"a late estimate":  story.Begin(story.Evicting("a"), forA(900)).At(1, evicted()).At(9).Wants(byA),
		"still waiting":    quiet().At(1, evicted()).At(2).Wants(""),
		"no taint is seen": quiet().At(1, evicted()).At(9).Wants(`1 "" planned=false`),
		"in a gap":         quiet().Relist(30, story.Evicting("a"), evicted()).Wants(byA),

		"on a cordoned node":  quiet().At(0, story.Evicting("a").Cordon()).At(1, evicted()).Wants(`1 "a" planned=true`),
		"long after a cordon": quiet().At(0, story.Evicting().Cordon()).At(3601, story.Evicting("a").Cordon(), evicted()).Wants(byA),
		"a soft disruption": quiet().
			At(0, story.Evicting("a").Taint("DeletionCandidateOfClusterAutoscaler:PreferNoSchedule"), evicted()).
			Wants(byA),
		"on a deleted node": tainting(forA(10), "a").DeleteNode("n").At(10, evicted()).Wants(`1 "a" planned=true`),
		"an ordinary deletion": tainting(forA(10), "a").
			At(1, story.Resident().Deleted(story.Opening)).
			DeletePod(story.Resident()).
			At(9).
			Wants(""),
		"already terminating": story.Begin(story.Evicting("a"), story.Resident().Deleted(story.Opening)).
			At(1, evicted()).
			DeletePod(evicted()).
			At(9).
			Wants(""),
		"already finished": story.Begin(story.Evicting("a"), story.Resident().Phase(corev1.PodFailed)).
			DeletePod(evicted()).
			At(9).
			Wants(""),
		"in the first list": story.Begin(story.Evicting("a"), evicted()).DeletePod(evicted()).At(9).Wants(""),
	} {
		if got := evictionCounts(c.Story); got != c.Want {
			t.Errorf("%s: got %s, want %s", name, got, c.Want)
		}
	}
}

func changeCounts(s *story.Story) string {
	var lines []string
	for _, c := range s.Report().Snapshot.ChangeCounts {
		lines = append(lines, fmt.Sprintf("%s %s %d", c.Cause.Key, c.Cause.Kind, c.Count))
	}
	return strings.Join(lines, ", ")
}

func TestChangesAreCounted(t *testing.T) {
	const cordon = corev1.TaintNodeUnschedulable
	for name, c := range map[string]story.Case{
		"the first list": story.Begin(story.Evicting("a")).Wants(""),
		"a heartbeat":    story.Begin(story.Evicting("a")).At(1, story.Evicting("a")).Wants(""),
		"a flicker": story.Begin(story.Evicting()).
			At(1, story.Evicting("a")).
			At(1.1, story.Evicting()).
			Wants("a added 1, a removed 1"),
		"a new value":   story.Begin(story.Evicting("a=1")).At(1, story.Evicting("a=2")).Wants("a added 1, a removed 1"),
		"a node's life": story.Begin().At(1, story.Evicting("a")).DeleteNode("n").Wants("a added 1, a removed 1"),
		"in a gap":      story.Begin(story.Evicting("a")).Relist(9, story.Evicting("b")).Wants("a removed 1, b added 1"),
		"a cordon counts": story.Begin(story.Evicting()).
			At(1, story.Evicting().Cordon()).
			At(2, story.Evicting().Cordon().Taint(cordon+":NoSchedule")).
			Wants(cordon + " added 1"),

		"a key long gone expires": story.Begin(story.Evicting("a")).At(1, story.Evicting()).At(4000).Wants(""),
		"a key in use stays":      story.Begin(story.Evicting()).At(1, story.Evicting("a")).At(4000).Wants("a added 1"),
		"a well-known key stays":  story.Begin(story.Evicting().Cordon()).At(1, story.Evicting()).At(4000).Wants(cordon + " removed 1"),
	} {
		if got := changeCounts(c.Story); got != c.Want {
			t.Errorf("%s: got %q, want %q", name, got, c.Want)
		}
	}
}

func TestEvictionCountersGoWithTheirNamespace(t *testing.T) {
	s := tainting(story.Resident(), "a").At(1, sample.Pod("neighbour")).DeletePod(story.Resident().Evicted(story.Opening))
	if got := evictionCounts(s.At(4000)); got == "" {
		t.Error("the counter went while its namespace and key were in use")
	}
	if got := evictionCounts(s.DeletePod(sample.Pod("neighbour")).At(5000)); got != "" {
		t.Errorf("the namespace is empty, and still has %s", got)
	}
}

func TestTheTimelineKeepsTheLatest(t *testing.T) {
	s := story.Begin(story.Evicting())
	for i := range 700 {
		s.At(float64(i), story.Evicting(fmt.Sprint("key-", i)))
	}
	if changes := story.Must(text.Timeline(s.View(), 0)).Changes; len(changes) != 1000 || changes[0].Key != "key-699" {
		t.Errorf("got %d changes, the newest %+v", len(changes), changes[0])
	}
}
