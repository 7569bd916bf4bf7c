package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/sample"
)

func evictionCounts(s *story) string {
	var lines []string
	for _, e := range s.report().Evictions {
		lines = append(lines, fmt.Sprintf("%d %q planned=%v", e.Count, e.Cause.Key, e.Cause.Planned))
	}
	return strings.Join(lines, ", ")
}

func TestEvictionsAreCountedOnceAndAttributed(t *testing.T) {
	evicted := func() sample.PodBuilder { return resident().Evicted(opening) }
	quiet := func() *story { return begin(evicting(), resident()) }
	const byA = `1 "a" planned=false`
	for name, c := range map[string]timerCase{
		"terminating, then gone": {tainting(resident(), "a").at(1, evicted()).at(2, evicted()).at(31).deletePod(evicted()), byA},
		"gone at once":           {tainting(resident(), "a").at(1).deletePod(evicted()), byA},
		"by its timer":           {tainting(forA(10), "a").at(10, forA(10).Evicted(second(10))), byA},
		"the taint comes after":  {quiet().at(1, evicted()).at(1.2, evicting("a")), byA},
		"the taint has gone":     {tainting(resident(), "a").at(0.1, evicting()).at(0.2, evicted()), byA},
		"came and went after":    {quiet().at(1, evicted()).at(1.1, evicting("a")).at(1.2, evicting()), byA},
		"not a distant timer":    {begin(evicting(), resident().TolerateFor("b", 900)).at(0, evicting("b")).at(1, evicted()).at(1.2, evicting("b", "a")), byA},
		"a late estimate":        {begin(evicting("a"), forA(900)).at(1, evicted()).at(9), byA},
		"still waiting":          {quiet().at(1, evicted()).at(2), ""},
		"no taint is seen":       {quiet().at(1, evicted()).at(9), `1 "" planned=false`},
		"in a gap":               {quiet().relist(30, evicting("a"), evicted()), byA},

		"on a cordoned node":   {quiet().at(0, evicting("a").Cordon()).at(1, evicted()), `1 "a" planned=true`},
		"long after a cordon":  {quiet().at(0, evicting().Cordon()).at(3601, evicting("a").Cordon(), evicted()), byA},
		"a soft disruption":    {quiet().at(0, evicting("a").Taint("DeletionCandidateOfClusterAutoscaler:PreferNoSchedule"), evicted()), byA},
		"on a deleted node":    {tainting(forA(10), "a").deleteNode("n").at(10, evicted()), `1 "a" planned=true`},
		"an ordinary deletion": {tainting(forA(10), "a").at(1, resident().Deleted(opening)).deletePod(resident()).at(9), ""},
		"already terminating":  {begin(evicting("a"), resident().Deleted(opening)).at(1, evicted()).deletePod(evicted()).at(9), ""},
		"already finished":     {begin(evicting("a"), resident().Phase(corev1.PodFailed)).deletePod(evicted()).at(9), ""},
		"in the first list":    {begin(evicting("a"), evicted()).deletePod(evicted()).at(9), ""},
	} {
		if got := evictionCounts(c.story); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func changeCounts(s *story) string {
	var lines []string
	for _, c := range s.report().Changes {
		lines = append(lines, fmt.Sprintf("%s %s %d", c.Cause.Key, c.Cause.Kind, c.Count))
	}
	return strings.Join(lines, ", ")
}

func TestChangesAreCounted(t *testing.T) {
	const cordon = corev1.TaintNodeUnschedulable
	for name, c := range map[string]timerCase{
		"the first list":  {begin(evicting("a")), ""},
		"a heartbeat":     {begin(evicting("a")).at(1, evicting("a")), ""},
		"a flicker":       {begin(evicting()).at(1, evicting("a")).at(1.1, evicting()), "a added 1, a removed 1"},
		"a new value":     {begin(evicting("a=1")).at(1, evicting("a=2")), "a added 1, a removed 1"},
		"a node's life":   {begin().at(1, evicting("a")).deleteNode("n"), "a added 1, a removed 1"},
		"in a gap":        {begin(evicting("a")).relist(9, evicting("b")), "a removed 1, b added 1"},
		"a cordon counts": {begin(evicting()).at(1, evicting().Cordon()).at(2, evicting().Cordon().Taint(cordon+":NoSchedule")), cordon + " added 1"},

		"a key long gone expires": {begin(evicting("a")).at(1, evicting()).at(4000), ""},
		"a key in use stays":      {begin(evicting()).at(1, evicting("a")).at(4000), "a added 1"},
		"a well-known key stays":  {begin(evicting().Cordon()).at(1, evicting()).at(4000), cordon + " removed 1"},
	} {
		if got := changeCounts(c.story); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEvictionCountersGoWithTheirNamespace(t *testing.T) {
	s := tainting(resident(), "a").at(1, sample.Pod("neighbour")).deletePod(resident().Evicted(opening))
	if got := evictionCounts(s.at(4000)); got == "" {
		t.Error("the counter went while its namespace and key were in use")
	}
	if got := evictionCounts(s.deletePod(sample.Pod("neighbour")).at(5000)); got != "" {
		t.Errorf("the namespace is empty, and still has %s", got)
	}
}

func TestTheTimelineKeepsTheLatest(t *testing.T) {
	s := begin(evicting())
	for i := range 700 {
		s.at(float64(i), evicting(fmt.Sprint("key-", i)))
	}
	if changes := s.view().Changes(); len(changes) != 1000 || changes[0].Taint.Key != "key-699" {
		t.Errorf("got %d changes, the newest %+v", len(changes), changes[0])
	}
}
