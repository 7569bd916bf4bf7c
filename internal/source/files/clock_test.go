package files

import (
	"fmt"
	"testing"
)

func TestAFastKubeletDoesNotMoveTheTime(t *testing.T) {
	node := func(name, ready, heartbeat, meta string) string {
		return fmt.Sprintf("---\nkind: Node\nmetadata: {name: %s, %s}\n"+
			"status: {conditions: [{type: Ready, status: %q, lastHeartbeatTime: '2026-01-01T%s:00Z'}]}\n",
			name, meta, ready, heartbeat)
	}
	a := node("a", "True", "10:00", "")
	b := node("b", "True", "10:04", "")
	fast := node("fast", "True", "11:03", "")
	const startedOnFast = "---\nkind: Pod\nmetadata: {name: web}\nspec: {nodeName: fast}\nstatus: {startTime: '2026-01-01T11:02:00Z'}\n"
	for name, c := range map[string]struct{ text, want string }{
		"all agree":     {a + b, "10:04"},
		"one of three":  {a + b + fast + startedOnFast, "10:04"},
		"one of two":    {a + fast, "10:00"},
		"two of five":   {a + b + node("c", "True", "10:01", "") + fast + node("fast2", "True", "11:04", ""), "10:04"},
		"most are dead": {node("x", "Unknown", "08:00", "") + node("z", "Unknown", "08:00", "") + b, "10:04"},
		"the server knows": {
			node("fast", "True", "10:05", "managedFields: [{subresource: status, time: '2026-01-01T10:02:00Z'}]"),
			"10:02",
		},
	} {
		if _, newest, err := read(c.text); err != nil || newest.Format("15:04") != c.want {
			t.Errorf("%s: got %v, %v, want %s", name, newest, err, c.want)
		}
	}
}
