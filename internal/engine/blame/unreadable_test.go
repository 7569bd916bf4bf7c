package blame_test

import (
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

// judgeWithout judges the one pending pod of a cluster in which a kind cannot be read.
func judgeWithout(s *story.Story, source state.SourceKind, resource string) string {
	view := s.View()
	view.Source = source
	view.Resources = map[string]state.Availability{resource: state.Unreadable}
	snapshot := view.Snapshot()
	j := blame.New(snapshot.Scheduler()).Judge(snapshot.Unbound[0])
	return strings.Join(append([]string{string(j.Verdict)}, j.Unreadable...), " ")
}

func TestAVerdictNeverRestsOnWhatCannotBeRead(t *testing.T) {
	const volumes, pools, devices = string(record.Volumes), string(record.NodePools), string(record.ResourceSlices)
	pod := func() sample.PodBuilder { return sample.Pod("p").Request("cpu", "1").Created(story.Opening) }
	open := sample.Node("open").InZone("a")
	full := sample.Of(open, sample.Pod("filler").Request("cpu", "8").On("open"))
	tainted := sample.Node("tainted").InZone("b").TaintSince(story.Second(-30*86400), "repair:NoSchedule")
	cordoned := sample.Node("cordoned").Cordon()
	mounting := sample.Of(sample.Disk("data", "b"), pod().Mount("data"))
	claiming := sample.Of(sample.GPUClass(""), sample.GPUClaim("p"), sample.GPUs("tainted", 1), pod().Claiming())

	for name, c := range map[string]struct {
		unreadable string
		story.Case
	}{
		"an open node might do":            {volumes, story.Begin(open, tainted, mounting).Wants("undetermined " + volumes)},
		"the volume decides which is full": {volumes, story.Begin(full, tainted, mounting).Wants("undetermined " + volumes)},
		"the volume decides among pools": {
			volumes,
			story.Begin(sample.NodePool("a"), sample.NodePool("b").Taint("b:NoSchedule"), mounting).Wants("undetermined " + volumes),
		},
		"every node is tainted anyhow":     {volumes, story.Begin(tainted, mounting).Wants("blocked " + volumes)},
		"every node is full anyhow":        {volumes, story.Begin(full, mounting).Wants("no_room")},
		"it has no volume":                 {volumes, story.Begin(full, tainted, pod()).Wants("partly_blocked")},
		"the devices decide":               {devices, story.Begin(full, tainted, claiming).Wants("undetermined " + devices)},
		"a pool may refuse it":             {pools, story.Begin(open, pod().Select("team", "ml")).Wants("undetermined " + pools)},
		"a pool would excuse an old taint": {pools, story.Begin(tainted, pod()).Wants("undetermined " + pools)},
		"no pool excuses a cordon":         {pools, story.Begin(cordoned, pod()).Wants("blocked")},
		"no pool is blamed beside a node":  {pools, story.Begin(full, pod()).Wants("no_room")},
		"no pool helps a DaemonSet":        {pools, story.Begin(tainted, pod().OwnedBy("DaemonSet", "d")).Wants("blocked")},
		"nor a pod that names its node":    {pools, story.Begin(tainted, pod().Pin("tainted")).Wants("blocked")},
		"or its node's hostname": {
			pools,
			story.Begin(tainted, pod().Select("kubernetes.io/hostname", "tainted")).Wants("blocked"),
		},
		"no pool mends a missing claim": {pools, story.Begin(open, pod().Mount("data")).Wants("unmet_volume")},
		"a pool of another kind is open": {
			string(record.MachineSets),
			story.Begin(sample.NodePool("a"), pod()).Wants("no_matching_node"),
		},
	} {
		if got := judgeWithout(c.Story, state.SourceCluster, c.unreadable); got != c.Want {
			t.Errorf("%s: got %q, want %q", name, got, c.Want)
		}
	}
}

func TestFilesWithoutPoolsAreOfAClusterWithoutThem(t *testing.T) {
	if got := judgeWithout(story.Begin(sample.Pod("p")), state.SourceFile, string(record.NodePools)); got != "no_matching_node" {
		t.Error(got)
	}
}

func TestABadPoolIsNamedAndHidesNoOther(t *testing.T) {
	bad := sample.NodePool("bad").Set(map[string]string{"cpu": "many"}, "spec", "limits")
	for _, redact := range []bool{false, true} {
		snapshot := story.BeginWith(state.Options{RedactValues: redact}, bad, sample.Pod("p")).View().Snapshot()
		e := blame.New(snapshot.Scheduler()).Explain(snapshot.Unbound[0])
		if e.Verdict != blame.Undetermined || len(e.Unknowns) != 1 {
			t.Fatalf("%s, with the unknowns %v", e.Verdict, e.Unknowns)
		}
		if u := e.Unknowns[0]; u.Resource != string(record.NodePools) || u.Pool.Unreadable.Path != "spec.limits.cpu" {
			t.Errorf("%s %+v", u.Resource, u.Pool)
		}
	}
	if got := poolAnswer(story.Begin(bad, sample.NodePool("good"), sample.Pod("p"))); got != "no_matching_node good:may_add_node" {
		t.Error(got)
	}
}
