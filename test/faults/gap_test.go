package faults_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func (s *scene) timeline() (timeline api.Timeline) {
	s.Helper()
	if _, body := s.exporter.Get(s, "/api/v1/changes?limit=1000"); json.Unmarshal([]byte(body), &timeline) != nil {
		s.Fatalf("not a timeline: %s", body)
	}
	return timeline
}

func TestTheTimelineAfterAGap(t *testing.T) {
	t.Parallel()
	for name, relisted := range map[string]bool{"replayed": false, "relisted": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, listMode).watch("")
			// With a change of each kind to start from, a watch can prove that it continues the last.
			s.plane.Apply(t, s.node("first").Taint(s.name+":NoSchedule"), sample.Pod(s.name+"-first/pod"))
			s.exporter.Await(t, map[string]float64{
				`taint_nodes{key="` + s.name + `"}`:                    1,
				`taint_pending_pods{namespace="` + s.name + `-first"}`: 1,
			})
			s.proxy.inject(func(w *stream, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
			s.proxy.cut()
			s.change()
			s.admitsFault()
			var resumed sync.Map
			s.proxy.inject(func(w *stream, r *http.Request, forward http.Handler) {
				if _, again := resumed.LoadOrStore(r.URL.Path, true); relisted && !again && !isList(r) {
					expire(r)
				}
				forward.ServeHTTP(w, r)
			})
			s.recovers(recoveryLimit)

			harness.Eventually(t, func() error {
				timeline := s.timeline()
				i := slices.IndexFunc(timeline.Changes, func(c api.TimelineEntry) bool {
					return c.Node == s.name+"-late" && c.Kind == state.Added
				})
				if i < 0 {
					return fmt.Errorf("the taint is missing from %+v", timeline.Changes)
				}
				c := timeline.Changes[i]
				if c.At.Before(s.changeBegan.Truncate(time.Second)) || c.At.After(s.changeEnded) || c.Late != relisted {
					return fmt.Errorf("the taint came at %v: %+v", s.changeEnded, c)
				}
				gap := timeline.RecentGap
				if (gap != nil) != relisted || relisted && (gap.From.After(s.changeBegan) || gap.To.Before(s.changeEnded)) {
					return fmt.Errorf("the change was at %v, and the gaps are %v", s.changeEnded, timeline.Gaps)
				}
				return nil
			})
		})
	}
}
