// Package countdowns_test holds the exporter's deadlines against the real controller's deletions, to the second.
// It has only such tests, since any that keep the machine busy would make the controller late.
package countdowns_test

import (
	"testing"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// sharedPlane evicts but does not schedule. Tests on it keep to nodes and namespaces of their own.
var sharedPlane = harness.Shared(func(t testing.TB) *harness.ControlPlane {
	return harness.StartControlPlane(t, harness.Options{Controllers: []string{harness.TaintEviction}})
})

func TestMain(m *testing.M) { harness.Main(m) }
