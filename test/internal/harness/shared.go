package harness

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
)

// Main runs the tests, then ends whatever Shared started. Call it from TestMain.
func Main(m *testing.M) {
	suite.running = true
	suite.failed = m.Run() != 0
	suite.over = true
	for _, cleanup := range slices.Backward(suite.cleanups) {
		cleanup()
	}
	if suite.failed {
		os.Exit(1)
	}
}

var suite struct {
	running, over, failed bool

	mu       sync.Mutex
	cleanups []func()
}

// Shared returns a function that gives every test of a package the same value. The first test to ask
// sets it up, and whatever that starts lives until Main returns.
func Shared[T any](setUp func(t testing.TB) T) func(t testing.TB) T {
	var (
		once           sync.Once
		value          T
		first          string
		ready, skipped bool
	)
	return func(t testing.TB) T {
		t.Helper()
		if !suite.running {
			t.Fatal("harness.Shared needs a TestMain that calls harness.Main")
		}
		once.Do(func() {
			first = t.Name()
			defer func() { skipped = t.Skipped() }()
			value = setUp(suiteScope{t})
			ready = true
		})
		if skipped {
			t.Skipf("the shared set-up was skipped in %s", first)
		}
		if !ready {
			t.Fatalf("the shared set-up failed in %s", first)
		}
		return value
	}
}

// suiteScope is a test whose clean-ups wait for the end of the package's run. By then the test itself
// is over, so they report to standard error.
type suiteScope struct{ testing.TB }

func (suiteScope) Context() context.Context { return context.Background() }

func (suiteScope) Failed() bool { return suite.failed }

func (suiteScope) Cleanup(cleanup func()) {
	suite.mu.Lock()
	defer suite.mu.Unlock()
	suite.cleanups = append(suite.cleanups, cleanup)
}

func (s suiteScope) TempDir() string {
	dir, err := os.MkdirTemp("", "harness")
	must(s.TB, err)
	s.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (suiteScope) Logf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
}

func (s suiteScope) Errorf(format string, args ...any) {
	if !suite.over {
		s.Helper()
		s.TB.Errorf(format, args...)
		return
	}
	s.Logf("FAIL: "+format, args...)
	suite.failed = true
}
