package state_test

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func TestASnapshotLastsUntilSomethingChanges(t *testing.T) {
	parts := func() sample.Cluster {
		return sample.Of(story.Evicting("a"), sample.Node("other"), forA(600), sample.Pod("waiting").Unschedulable("no room"))
	}
	s := story.Begin(parts())
	first := s.View().Snapshot()
	itsReport := s.Report()
	s.At(1, parts())
	if s.View().Snapshot() != first || s.Report() != itsReport {
		t.Error("events that change nothing cost a new snapshot or report")
	}
	s.At(361)
	if s.View().Snapshot() != first || s.Report() == itsReport || s.Report().Findings[0].Severity != report.Warning {
		t.Error("the report outlived the moment at which the countdown became urgent")
	}
	second := s.At(362, story.Evicting()).View().Snapshot()
	if second == first || second.Node("other") != first.Node("other") {
		t.Error("the next snapshot should share just the node that did not change")
	}
}

// describe reads all of a snapshot that later events could reach.
func describe(s *state.Snapshot) string {
	r := report.Of(s.Fork(), story.Opening) // a fork, so as not to be given the last report again
	claims, _ := record.Claims.In(s.Objects)
	text := fmt.Sprint(
		r.Pods,
		len(r.Countdowns),
		len(r.Pending),
		len(r.Risks),
		len(r.Rejected),
		len(claims),
		len(s.Evictions),
		len(s.TaintChanges),
	)
	for _, n := range r.Nodes {
		text += fmt.Sprintln(n.Name, len(n.Pods), len(n.Timers), n.Used, n.Tolerators, n.Node.Taints)
	}
	return text
}

func TestASnapshotNeverChanges(t *testing.T) {
	incidents := sample.Of(sample.Incidents(story.Opening), sample.Disk("data", "a"))
	s := story.Begin(incidents)
	snapshot := s.View().Snapshot()
	before := describe(snapshot)
	for i, p := range incidents.Pods {
		s.At(float64(i), sample.PodBuilder{Pod: p.DeepCopy()}.Evicted(story.Opening)).DeletePod(sample.PodBuilder{Pod: p})
	}
	state.TableOf(record.Claims).Delete(s.State, record.NewClaim(sample.Claim("data").PersistentVolumeClaim), s.Seen)
	left := s.Relist(100).View().Snapshot()
	if after := describe(snapshot); after != before {
		t.Errorf("it was\n%s\nand is\n%s", before, after)
	}
	if n := len(left.Nodes) + len(left.Missing) + len(left.Unbound) + len(left.Replicas) + len(left.Rejected); n > 0 {
		t.Errorf("an emptied cluster leaves %d things behind", n)
	}
}

// This one is for the race detector.
func TestAnswersAreMadeWhileEventsCome(t *testing.T) {
	incidents := sample.Incidents(story.Opening)
	s := story.Begin(incidents)
	view := s.View()
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for range 20 {
				story.Must(json.Marshal(story.Must(text.Summary(view, 0))))
				proposal := text.Proposal{Selector: "pool", Taints: []string{"a:NoExecute"}}
				story.Must(text.AnswerWhatIf(context.Background(), view, proposal, 0))
			}
		})
	}
	for i := range 20 {
		s.At(float64(i), sample.Node("general-1").Label("pool", "general").Taint(fmt.Sprint("k", i, ":NoExecute")))
		for _, p := range incidents.Pods {
			s.DeletePod(sample.PodBuilder{Pod: p}).At(float64(i), sample.PodBuilder{Pod: p})
		}
	}
	readers.Wait()
	if s.Report().Pods != story.Begin(incidents).Report().Pods {
		t.Error("pods were lost")
	}
}

func TestAPoolsStartupTaintGivesItsKeyTheClass(t *testing.T) {
	node := sample.Node("n").Taint("agent:NoSchedule")
	pool := sample.NodePool("general").StartupTaint("agent:NoSchedule")
	configured := state.Options{Catalogue: taint.NewCatalogue([]taint.Rule{{Key: "agent", Class: taint.Dedicated}})}
	for name, c := range map[string]story.Case{
		"no pool":           story.Begin(node).Wants("custom"),
		"a pool":            story.Begin(node, pool).Wants("startup"),
		"a later node":      story.Begin(pool).At(1, node).Wants("startup"),
		"the pool has gone": story.Begin(node, pool).Relist(1, node).Wants("custom"),
		"configured":        story.BeginWith(configured, node, pool).Wants("dedicated"),
	} {
		if got := c.Report().Taints[0].Class; string(got) != c.Want {
			t.Errorf("%s: got %s, want %s", name, got, c.Want)
		}
	}
}
