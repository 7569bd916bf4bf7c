package journal

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

// reader returns the lines that each look at the story adds to the log.
func reader(s *story.Story) func() []string {
	var log strings.Builder
	j := newJournal(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey || a.Key == slog.LevelKey || a.Key == slog.MessageKey {
			return slog.Attr{}
		}
		return a
	}})))
	return func() []string {
		log.Reset()
		j.write(s.View())
		return strings.FieldsFunc(log.String(), func(r rune) bool { return r == '\n' })
	}
}

func TestEachChangeIsLoggedOnceAndHeedsTheOptions(t *testing.T) {
	pod := func(name string) sample.PodBuilder { return sample.Pod(name).On("n").OwnedBy("StatefulSet", "db") }
	options := state.Options{RedactValues: true, ExcludeNamespaces: []string{"hidden"}}
	s := story.BeginWith(options, story.Evicting("old"), pod("shop/db-0"), pod("hidden/db-0"))
	s.At(1, story.Evicting())
	read := reader(s)
	story.Listed(t, read(), strings.Clone, "change=removed at=2026-03-01T12:00:01Z node=n key=old effect=NoExecute class=custom")
	s.At(5, story.Evicting("a=secret").TaintsWritten(story.Second(5)),
		pod("shop/db-0").Evicted(story.Second(5)),
		pod("hidden/db-0").Evicted(story.Second(5)))
	story.Listed(t, read(), strings.Clone,
		"change=added at=2026-03-01T12:00:05Z node=n key=a effect=NoExecute class=custom manager=kubectl-taint",
		"change=evicted at=2026-03-01T12:00:05Z node=n key=a effect=NoExecute class=custom "+
			"namespace=shop pod=db-0 workload=db workload_type=statefulset manager=kubectl-taint planned=false")
	s.Relist(60, story.Evicting()).State.NoteGap(state.Gap{From: story.Second(5), To: story.Second(60)})
	story.Listed(t, read(), strings.Clone,
		"change=gap from=2026-03-01T12:00:05Z to=2026-03-01T12:01:00Z",
		"change=removed at=2026-03-01T12:01:00Z node=n key=a effect=NoExecute class=custom late=true")
	story.Listed(t, read(), strings.Clone)
}

func TestAStormIsBoundedAndCounted(t *testing.T) {
	s := story.Begin(story.Evicting("a"), story.Resident())
	read := reader(s)
	var logged, leftOut, evictions int
	for second := range 25 {
		if second < 5 {
			for i := range 1500 {
				s.At(float64(second), sample.Node(fmt.Sprint(second, "-", i)).Taint("storm:NoSchedule"))
			}
		}
		s.At(float64(second))
		if second == 3 {
			s.At(3, story.Resident().Evicted(story.Second(3)))
		}
		for _, line := range read() {
			var n int
			if _, err := fmt.Sscanf(line, "change=left_out taint_changes=%d", &n); err == nil {
				leftOut += n
			}
			logged += strings.Count(line, "change=added")
			evictions += strings.Count(line, "change=evicted")
		}
	}
	if logged != burst+4*perSecond || logged+leftOut != 5*1500 || evictions != 1 {
		t.Errorf("%d taint changes logged, %d left out, and %d evictions logged", logged, leftOut, evictions)
	}
}
