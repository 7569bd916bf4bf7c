// Package answers checks explain, what-if and report against what a real control plane then does.
package answers

import (
	"encoding/json"
	"testing"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// Tests that share the plane keep to nodes and a namespace of their own.
var sharedPlane = harness.Shared(func(t testing.TB) *harness.ControlPlane {
	return harness.StartControlPlane(t, harness.Options{Controllers: []string{harness.TaintEviction}, Scheduler: true})
})

func TestMain(m *testing.M) { harness.Main(m) }

// ask runs a command and decodes its JSON.
func ask[T any](t *testing.T, args ...string) (answer T) {
	t.Helper()
	if err := json.Unmarshal([]byte(harness.MustRun(t, harness.Binary(t), append(args, "-o", "json")...)), &answer); err != nil {
		t.Fatal(err)
	}
	return answer
}
