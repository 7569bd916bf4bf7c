package countdowns_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// reaction is how long a change may take to reach the controller and the exporter.
const reaction = 1500 * time.Millisecond

// witness records the deadlines that an exporter shows, to compare them later with the real deletions.
type witness struct {
	deletions *harness.Deletions
	reaction  time.Duration

	mu      sync.Mutex
	scrapes []scrape
	// compared counts the deadlines that met a deletion, and worst is the largest error among them.
	compared int
	worst    time.Duration
}

type scrape struct {
	began, ended time.Time
	synced       bool
	deadlines    map[string]time.Time // By namespace/name.
}

// newWitness scrapes until the test ends.
func newWitness(t *testing.T, exporter *harness.Exporter, deletions *harness.Deletions, reaction time.Duration) *witness {
	w := &witness{deletions: deletions, reaction: reaction}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		for t.Context().Err() == nil {
			if err := w.record(exporter); err != nil {
				t.Error(err)
				return
			}
			time.Sleep(400 * time.Millisecond)
		}
	})
	return w
}

func (w *witness) record(exporter *harness.Exporter) error {
	s := scrape{began: time.Now(), deadlines: map[string]time.Time{}}
	_, body, err := harness.Fetch(exporter.Client, exporter.URL+"/metrics")
	if err != nil {
		return err
	}
	s.ended = time.Now()
	metrics, err := harness.ParseMetrics(body)
	if err != nil {
		return err
	}
	s.synced = metrics.Sum("taint_exporter_synced") == 1
	for _, series := range metrics.Select("taint_pod_eviction_timestamp_seconds") {
		pod := series.Labels["namespace"] + "/" + series.Labels["pod"]
		if _, twice := s.deadlines[pod]; twice {
			return fmt.Errorf("%s has two deadlines", pod)
		}
		s.deadlines[pod] = time.UnixMilli(int64(series.Value * 1000))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.scrapes = append(w.scrapes, s)
	return nil
}

// tolerance is how far a deletion may be from its deadline. One second of it is the resolution of the API's timestamps.
func (w *witness) tolerance() time.Duration { return time.Second + w.reaction }

// watchUntil waits until a deletion due at the given time must have happened.
func (w *witness) watchUntil(due time.Time) { time.Sleep(time.Until(due.Add(w.tolerance()))) }

// judge checks every scrape between the last change that bore on the pod and its deletion: each must
// show the time of that deletion, or no deadline if the pod was not deleted. Call it after watchUntil.
func (w *witness) judge(pod string, changed time.Time) error {
	deletedAt, deleted := w.deletions.At(pod)
	if !deleted {
		return w.showsNoDeadline(pod, changed)
	}
	if err := w.showsDeletion(pod, changed, deletedAt); err != nil {
		return err
	}
	return w.showsNoDeadline(pod, deletedAt)
}

// showsNoDeadline checks the scrapes that must have known of a change.
func (w *witness) showsNoDeadline(pod string, changed time.Time) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range w.scrapes {
		if !s.synced && s.ended.After(changed) {
			return notSynced(s)
		}
		if deadline, shown := s.deadlines[pod]; shown && s.began.Sub(changed) > w.reaction {
			return fmt.Errorf("%s should have had no countdown from %v, yet %v later it showed the deadline %v",
				pod, changed.Format(time.StampMilli), s.began.Sub(changed), deadline.Format(time.StampMilli))
		}
	}
	return nil
}

func (w *witness) showsDeletion(pod string, changed, deletedAt time.Time) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	compared := false
	for _, s := range w.scrapes {
		if s.began.Sub(changed) < w.reaction || deletedAt.Sub(s.ended) < w.reaction {
			continue
		}
		if !s.synced {
			return notSynced(s)
		}
		deadline, shown := s.deadlines[pod]
		if !shown {
			return fmt.Errorf("%s had no deadline %v before it was deleted", pod, deletedAt.Sub(s.ended))
		}
		miss := deletedAt.Sub(deadline)
		if miss.Abs() > w.tolerance() {
			return fmt.Errorf("%s was deleted %v after the deadline shown; the tolerance is %v", pod, miss, w.tolerance())
		}
		compared = true
		w.worst = max(w.worst, miss.Abs())
	}
	if compared {
		w.compared++
	}
	return nil
}

// notSynced is an error of the case rather than of the test, since an exporter rightly says so when the machine stalls.
func notSynced(s scrape) error {
	return fmt.Errorf("the exporter was out of sync at %v", s.began.Format(time.StampMilli))
}

// conclude logs the worst error, and guards against a run that compared too little to mean anything.
func (w *witness) conclude(t *testing.T, atLeast int) error {
	t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	t.Logf("%d deadlines met a deletion; the worst error was %v", w.compared, w.worst.Round(time.Millisecond))
	if w.compared < atLeast {
		return fmt.Errorf("only %d deadlines could be compared with a deletion, want %d", w.compared, atLeast)
	}
	return nil
}
