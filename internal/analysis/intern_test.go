package analysis

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/sample"
)

func TestInternedValuesLastAsLongAsTheirUsers(t *testing.T) {
	var in interner[string]
	get := func(key string) *string { return in.get([]byte(key), func(key string) *string { return &key }) }
	size := func() int {
		in.mu.Lock()
		defer in.mu.Unlock()
		return len(in.values)
	}
	kept := get("kept")
	for i := range 1000 {
		get(fmt.Sprint(i))
	}
	for deadline := time.Now().Add(time.Minute); size() > 1; time.Sleep(10 * time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatalf("%d values outlive their users", size()-1)
		}
	}
	if get("kept") != kept {
		t.Error("a value in use was not shared")
	}
}

func TestAnEmptiedClusterLeavesNothingBehind(t *testing.T) {
	now := time.Now()
	state, c := NewState(Options{}), sample.Incidents(now)
	state.Load(c.Nodes, c.Pods, c.DaemonSets, now)
	state.Load(nil, nil, nil, now)
	state.lock(now.Add(2 * DefaultRetention))()
	if left := len(state.hosts) + len(state.pods) + len(state.daemonSets) + len(state.tolerating) + len(state.replicas); left > 0 {
		t.Errorf("left behind: %+v", state)
	}
	for cause := range state.history.changes {
		if state.options.Catalogue.Lookup(cause.Key).Key == "" {
			t.Errorf("a counter for %s is left", cause.Key)
		}
	}
}
