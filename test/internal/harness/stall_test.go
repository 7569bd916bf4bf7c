package harness

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// failureRecorder is a test that may fail.
type failureRecorder struct {
	testing.TB
	failed bool
}

func (r *failureRecorder) Errorf(string, ...any) { r.failed = true }

func TestOnlyAStallEarnsAnotherRun(t *testing.T) {
	const (
		slack     = 2 * time.Second
		runLength = 10 * time.Second
	)
	for _, c := range []struct {
		name string
		// Writes take this long until the machine recovers, and then no time.
		write, recoversAfter time.Duration
		passesInRun          int
		wantRuns             int
		wantFailure          bool
	}{
		{
			name:        "a pass",
			passesInRun: 1,
			wantRuns:    1,
		},
		{
			name:        "a failure on a quiet machine",
			passesInRun: 2,
			wantRuns:    1,
			wantFailure: true,
		},
		{
			name:          "a failure on a busy machine",
			write:         400 * time.Millisecond,
			recoversAfter: time.Hour,
			passesInRun:   2,
			wantRuns:      1,
			wantFailure:   true,
		},
		{
			name:          "a failure in a stall",
			write:         time.Second,
			recoversAfter: time.Second,
			passesInRun:   2,
			wantRuns:      2,
		},
		{
			name:          "a stall that outlasts the run",
			write:         15 * time.Second,
			recoversAfter: time.Second,
			passesInRun:   2,
			wantRuns:      2,
		},
		{
			name:          "a stall excuses no later run",
			write:         time.Second,
			recoversAfter: time.Second,
			passesInRun:   3,
			wantRuns:      2,
			wantFailure:   true,
		},
		{
			name:          "a long stall is waited out",
			write:         time.Second,
			recoversAfter: time.Minute,
			passesInRun:   3,
			wantRuns:      2,
			wantFailure:   true,
		},
		{
			name:          "stalls without end",
			write:         time.Second,
			recoversAfter: time.Hour,
			passesInRun:   4,
			wantRuns:      3,
			wantFailure:   true,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				meter := &stallMeter{probe: func() {
					if time.Since(start) < c.recoversAfter {
						time.Sleep(c.write)
					}
				}}
				recorder := &failureRecorder{TB: t}
				runs := 0
				rerunAfterStall(recorder, meter, slack, func(run int) error {
					runs = run
					time.Sleep(runLength)
					if run < c.passesInRun {
						return errors.New("too late")
					}
					return nil
				})
				if runs != c.wantRuns || recorder.failed != c.wantFailure {
					t.Errorf("%d runs, failed: %v; want %d, %v", runs, recorder.failed, c.wantRuns, c.wantFailure)
				}
				time.Sleep(time.Minute) // The last probe ends.
			})
		})
	}
}
