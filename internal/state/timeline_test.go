package state_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// told is the timeline, oldest first, with a "<" for what happened at some time up to its second.
func told(s *story.Story) string {
	var lines []string
	for _, c := range slices.Backward(story.Must(text.Timeline(s.View(), 0)).Changes) {
		mark := map[bool]string{true: "<"}[c.Late]
		line := fmt.Sprintf("%s%v %s %s %s", mark, c.At.Sub(story.Opening).Seconds(), c.Kind, c.Key, c.Manager)
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, ", ")
}

// written gives the node's taints to the manager kubectl-taint.
func written(n sample.NodeBuilder, second float64) sample.NodeBuilder {
	return n.TaintsWritten(story.Second(second))
}

// replay has a watch that is catching up bring the nodes.
func replay(s *story.Story, second float64, nodes ...sample.NodeBuilder) *story.Story {
	for _, n := range nodes {
		state.Nodes.Set(s.State, record.NewNode(n.Node), state.Late(story.Second(second)))
	}
	return s.At(second)
}

func TestTheTimelineTellsWhenThingsHappened(t *testing.T) {
	quiet := func() *story.Story { return story.Begin(story.Evicting(), story.Resident()) }
	evicted := func(second float64) sample.PodBuilder { return story.Resident().Evicted(story.Second(second)) }
	dated := func(second float64) sample.NodeBuilder {
		return story.Evicting().TaintSince(story.Second(second), "a:NoExecute")
	}
	for name, c := range map[string]story.Case{
		"live": quiet().
			At(5, written(story.Evicting("a"), 5)).
			At(6, evicted(6)).
			Wants("5 added a kubectl-taint, 6 evicted a kubectl-taint"),
		"the taint comes after":   quiet().At(4.9, evicted(4)).At(6, story.Evicting("a")).At(7).Wants("4 added a, 4 evicted a"),
		"a relist with own times": quiet().Relist(90, dated(10), evicted(11)).Wants("10 added a, 11 evicted a"),
		"a relist with none":      quiet().Relist(90, story.Evicting("a")).Wants("<90 added a"),
		"an eviction dates it":    quiet().Relist(90, story.Evicting("a"), evicted(11)).Wants("<11 added a, 11 evicted a"),
		"a relist's last write":   quiet().Relist(90, written(story.Evicting("a"), 40)).Wants("<40 added a"),
		"a time it cannot have":   quiet().Relist(90, dated(-3600)).Wants("<90 added a"),
		"a replay": replay(
			quiet(),
			90,
			written(story.Evicting("a"), 10),
			written(story.Evicting("a", "b"), 20),
			written(story.Evicting("b"), 30),
			story.Evicting(),
		).Wants("10 added a kubectl-taint, 20 added b kubectl-taint, 30 removed a kubectl-taint, <90 removed b"),
		"gone and back in a replay": replay(story.Begin(story.Evicting("a")), 90, story.Evicting(), dated(20)).
			Wants("<20 removed a, 20 added a"),
		"back after its eviction": quiet().At(1, story.Evicting("a")).At(2, evicted(2)).At(3, story.Evicting()).At(4, story.Evicting("a")).
			Wants("1 added a, 2 evicted a, 3 removed a, 4 added a"),
	} {
		if got := told(c.Story); got != c.Want {
			t.Errorf("%s: got %s, want %s", name, got, c.Want)
		}
	}
}

func TestAManagerIsNamedOnlyForItsOwnTaint(t *testing.T) {
	applied := written(story.Evicting("a"), -60)
	registered := written(story.Evicting("a"), -600)
	applied.ManagedFields[0].Operation = metav1.ManagedFieldsOperationApply
	registered.CreationTimestamp = metav1.NewTime(story.Second(-600))
	for name, c := range map[string]story.Case{
		"it may have removed another": story.Begin(written(story.Evicting("a"), -60)).Wants("a:"),
		"it added the second": story.Begin(story.Evicting("a")).
			At(1, written(story.Evicting("a", "b"), 1)).
			Wants("a: b:kubectl-taint"),
		"another has written since": story.Begin(story.Evicting()).
			At(1, written(story.Evicting("a"), 1)).
			At(2, story.Evicting("a", "b")).
			Wants("a:kubectl-taint b:"),
		"the times agree": story.Begin(written(story.Evicting("a").TaintSince(story.Second(-60), "b:NoExecute"), -60)).
			Wants("a: b:kubectl-taint"),
		"it applied the list": story.Begin(applied).Wants("a:kubectl-taint"),
		"it made the node":    story.Begin(registered).Wants("a:kubectl-taint"),
	} {
		var got []string
		for _, taint := range story.Must(text.ExplainNode(c.View(), "n", 0)).Taints {
			got = append(got, taint.Key+":"+taint.SetBy)
		}
		if strings.Join(got, " ") != c.Want {
			t.Errorf("%s: got %q, want %s", name, got, c.Want)
		}
	}
}

func TestGapsAreShown(t *testing.T) {
	s := story.Begin(story.Evicting())
	for _, g := range [][2]float64{{10, 20}, {100, 130}, {95, 140}} {
		s.State.NoteGap(state.Gap{From: story.Second(g[0]), To: story.Second(g[1])})
	}
	timeline := story.Must(text.Timeline(s.At(150).View(), 0))
	span := func(g api.Gap) string { return g.From.Format("04:05-") + g.To.Format("04:05") }
	story.Listed(t, timeline.Gaps, span, "01:35-02:20", "00:10-00:20")
	if recent := timeline.RecentGap; recent == nil || *recent != timeline.Gaps[0] {
		t.Errorf("the recent gap is %v", recent)
	}
	if recent := story.Must(text.Timeline(s.At(741).View(), 0)).RecentGap; recent != nil {
		t.Errorf("%v is still recent", recent)
	}
}
