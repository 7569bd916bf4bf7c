// Package redaction sweeps all that the program says for what --redact-values must hide.
//
// It asks the program for its routes and its commands, so a new one is swept without being listed here.
// One that takes none of the questions fails the test.
package redaction

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

const redact = "--redact-values"

func TestMain(m *testing.M) { harness.Main(m) }

// With no controller and no scheduler the cluster holds still.
var sharedPlane = harness.Shared(func(t testing.TB) *harness.ControlPlane {
	plane := harness.StartControlPlane(t, harness.Options{APIServerFlags: []string{"--feature-gates=DRADeviceTaints=true"}})
	plane.Apply(t, secretive(time.Now()))
	return plane
})

// said is what the program has said, by where.
type said map[string]string

func (s said) hidesAll(t *testing.T) {
	t.Helper()
	for where, text := range s {
		if at := markers.FindStringIndex(text); at != nil {
			t.Errorf("%s shows %s", where, text[max(0, at[0]-120):at[1]])
		}
	}
}

func (s said) shows(t *testing.T, want ...string) {
	t.Helper()
	found := markers.FindAllString(strings.Join(slices.Collect(maps.Values(s)), "\n"), -1)
	for _, value := range want {
		if !slices.Contains(found, value) {
			t.Errorf("%s is not shown even without the flag", value)
		}
	}
}
