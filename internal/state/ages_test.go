package state_test

import (
	"fmt"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

func TestAges(t *testing.T) {
	scaleDown := fmt.Sprintf("ToBeDeletedByClusterAutoscaler=%d", story.Second(-40).Unix())
	namesake := story.Evicting("a")
	namesake.UID = "another"
	for name, c := range map[string]story.Case{
		"timeAdded": story.Begin(story.Evicting().TaintSince(story.Second(-50), "a:NoSchedule").TaintsWritten(story.Opening)).
			Wants("-50 time_added"),
		"the value":            story.Begin().At(5, story.Evicting(scaleDown)).Wants("-40 value"),
		"a value that is none": story.Begin().At(5, story.Evicting("ToBeDeletedByClusterAutoscaler=1")).Wants("5 observed"),
		"another key's number": story.Begin().At(5, story.Evicting("a=1700000000")).Wants("5 observed"),
		"an old node": story.Begin(story.Evicting()).
			At(5, story.Evicting("a").TaintsWritten(story.Second(4))).
			Wants("5 observed"),
		"managedFields": story.Begin(story.Evicting("a").TaintsWritten(story.Second(-9)).TaintsWritten(story.Second(-30))).
			Wants("-30 managed_fields"),
		"nothing to go by": story.Begin(story.Evicting("a")).Wants("0 first_seen"),
		"it holds": story.Begin(story.Evicting("a").TaintsWritten(story.Second(-30))).
			At(5, story.Evicting("a", "b").TaintsWritten(story.Second(5))).
			Wants("-30 managed_fields"),
		"through a relist": story.Begin().
			At(5, story.Evicting("a")).
			Relist(60, story.Evicting("a").TaintsWritten(story.Second(50))).
			Wants("5 observed"),
		"until the taint goes":  story.Begin(story.Evicting("a")).At(5, story.Evicting()).At(7, story.Evicting("a")).Wants("7 observed"),
		"or the node is a twin": story.Begin(story.Evicting("a")).At(5, namesake).Wants("5 observed"),
	} {
		taint := c.Story.Report().Nodes[0].Taints[0]
		if got := fmt.Sprintf("%.0f %s", taint.Since.Sub(story.Opening).Seconds(), taint.Source); got != c.Want {
			t.Errorf("%s: got %s, want %s", name, got, c.Want)
		}
	}
}
