package intern

import (
	"fmt"
	"runtime"
	"testing"
	"time"
)

func TestInternedValuesLastAsLongAsTheirUsers(t *testing.T) {
	var in Table[[4]string]
	get := func(key string) *[4]string { return in.Get(Of(key), func() *[4]string { return &[4]string{key} }) }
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
		runtime.GC()
		if time.Now().After(deadline) {
			t.Fatalf("%d values outlive their users", size()-1)
		}
	}
	if get("kept") != kept {
		t.Error("a value in use was not shared")
	}
}
