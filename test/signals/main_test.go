// Package signals_test checks what the exporter says against what the real controller manager and
// scheduler then do.
package signals_test

import (
	"testing"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// sharedPlane evicts but does not schedule. Tests on it keep to nodes, namespaces and users of their own.
var sharedPlane = harness.Shared(func(t testing.TB) *harness.ControlPlane {
	return harness.StartControlPlane(t, harness.Options{Controllers: []string{harness.TaintEviction}})
})

func TestMain(m *testing.M) { harness.Main(m) }
