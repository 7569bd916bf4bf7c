// Package story tells a state what happens, second by second, for tests that read like the situation they check.
package story

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Opening is second 0.
var Opening = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// Second returns a time in the story.
func Second(s float64) time.Time { return Opening.Add(time.Duration(s * float64(time.Second))) }

// Story is a state, and how far it has got.
type Story struct {
	State *state.State
	Seen  state.Seen
}

// Case is a story, and what should come of it.
type Case struct {
	*Story
	Want string
}

// Wants makes a case of the story.
func (s *Story) Wants(want string) Case { return Case{s, want} }

// Begin lists the parts at second 0.
func Begin(parts ...sample.Part) *Story { return BeginWith(state.Options{}, parts...) }

// BeginWith is Begin with options.
func BeginWith(options state.Options, parts ...sample.Part) *Story {
	s := &Story{State: state.New(options)}
	return s.Relist(0, parts...)
}

// At moves to a second, and has the watch bring the parts' nodes and pods.
func (s *Story) At(t float64, parts ...sample.Part) *Story {
	s.Seen = state.Live(Second(t))
	c := sample.Of(parts...)
	for _, n := range c.Nodes {
		state.Nodes.Set(s.State, record.NewNode(n), s.Seen)
	}
	for _, p := range c.Pods {
		state.Pods.Set(s.State, record.NewPod(p), s.Seen)
	}
	return s
}

// Relist moves to a second after a gap in the watch, and finds just the parts.
func (s *Story) Relist(t float64, parts ...sample.Part) *Story {
	kinds.Load(s.State, sample.Of(parts...).All(), Second(t))
	return s.At(t)
}

// DeleteNode has the watch bring a node's deletion.
func (s *Story) DeleteNode(name string) *Story {
	state.Nodes.Delete(s.State, record.NewNode(sample.Node(name).Node), s.Seen)
	return s
}

// DeletePod has the watch bring a pod's deletion.
func (s *Story) DeletePod(last sample.PodBuilder) *Story {
	state.Pods.Delete(s.State, record.NewPod(last.Pod), s.Seen)
	return s
}

// NewLeader has the controller manager's Lease change hands.
func (s *Story) NewLeader() *Story {
	state.Leader.Set(s.State, s.Seen.At, s.Seen)
	return s
}

// View returns the cluster as it is now.
func (s *Story) View() state.View {
	return state.View{State: s.State, Now: s.Seen.At, Source: state.SourceFile, Synced: true}
}

// Report returns the report on that view.
func (s *Story) Report() *report.Report { return report.Of(s.View().Snapshot(), s.Seen.At) }

// Evicting is the node "n" with NoExecute taints of the given keys.
func Evicting(keys ...string) sample.NodeBuilder {
	n := sample.Node("n")
	for _, key := range keys {
		n.Taint(key + ":NoExecute")
	}
	return n
}

// Resident is the pod "p" on that node.
func Resident() sample.PodBuilder { return sample.Pod("p").On("n").Created(Second(-86400)) }

// Must returns an answer that cannot have failed.
func Must[T any](answer T, err error) T {
	if err != nil {
		panic(err)
	}
	return answer
}

// Listed compares a list with what is wanted, one line an item.
func Listed[T any](t *testing.T, items []T, line func(T) string, want ...string) {
	t.Helper()
	var got []string
	for _, item := range items {
		got = append(got, strings.Join(strings.Fields(line(item)), " "))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
