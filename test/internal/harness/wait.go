package harness

import (
	"testing"
	"time"
)

// Patience is how long the harness waits for what should take a moment. It is generous because
// several control planes may share two cores.
const Patience = 2 * time.Minute

// Eventually polls until check returns nil, and fails the test with its last error after Patience.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	Within(t, Patience, check)
}

// Within is Eventually with a limit of its own. The last poll starts after the limit, so a slow poll
// never fails a condition that was met in time.
func Within(t testing.TB, limit time.Duration, check func() error) {
	t.Helper()
	start := time.Now()
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		expired := time.Since(start) > limit
		err := check()
		if err == nil {
			return
		}
		if expired {
			t.Fatalf("after %v: %v", limit, err)
		}
		time.Sleep(pause)
	}
}

// Consistently fails the test if check returns an error at any poll during the period.
func Consistently(t testing.TB, period time.Duration, check func() error) {
	t.Helper()
	for start := time.Now(); time.Since(start) < period; time.Sleep(500 * time.Millisecond) {
		if err := check(); err != nil {
			t.Fatalf("after %v: %v", time.Since(start).Round(time.Millisecond), err)
		}
	}
}
