package analysis_test

import (
	"fmt"
	"math"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/analysis"
	"github.com/taint-exporter/taint-exporter/internal/sample"
)

// countdown describes the pod's timer as "10.0 a observed", or "never".
func countdown(s *story) string {
	all := s.report().Countdowns
	if len(all) == 0 {
		return "never"
	}
	return fmt.Sprintf("%.1f %s %s", all[0].Deadline.Sub(opening).Seconds(), all[0].Key, all[0].Basis)
}

func checkCountdowns(t *testing.T, cases map[string]timerCase) {
	t.Helper()
	for name, c := range cases {
		if got := countdown(c.story); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

type timerCase struct {
	story *story
	want  string
}

func forA(seconds int64) sample.PodBuilder { return resident().TolerateFor("a", seconds) }

// tainting adds the taints under the pod at second 0.
func tainting(pod sample.PodBuilder, keys ...string) *story {
	return begin(evicting(), pod).at(0, evicting(keys...))
}

func TestTimersFollowTheController(t *testing.T) {
	checkCountdowns(t, map[string]timerCase{
		"a period":         {tainting(forA(10), "a"), "10.0 a observed"},
		"no toleration":    {tainting(resident(), "a"), "0.0 a observed"},
		"no seconds":       {tainting(resident().Tolerate("a"), "a"), "never"},
		"zero seconds":     {tainting(forA(0), "a"), "0.0 a observed"},
		"negative seconds": {tainting(forA(-5), "a"), "0.0 a observed"},
		"an old timeAdded": {begin(evicting(), forA(10)).at(0, evicting().TaintSince(second(-3600), "a:NoExecute")), "10.0 a observed"},

		"the first toleration counts": {tainting(forA(14).TolerateFor("a", 4), "a"), "14.0 a observed"},
		"tolerate-all first":          {tainting(resident().Tolerate("").TolerateFor("a", 4), "a"), "never"},
		"tolerate-all second":         {tainting(forA(6).Tolerate(""), "a"), "6.0 a observed"},
		"two taints together":         {tainting(forA(14).TolerateFor("b", 6), "a", "b"), "6.0 b observed"},

		"a shorter one joins":      {tainting(forA(16).TolerateFor("b", 2), "a").at(4, evicting("a", "b")), "16.0 a observed"},
		"an untolerated one joins": {tainting(forA(16), "a").at(4, evicting("a", "b")), "4.0 b observed"},
		"and stays":                {tainting(forA(16), "a").at(4, evicting("a", "b")).at(9, forA(16)), "4.0 b observed"},
		"and goes unnoticed":       {tainting(forA(16), "a").at(4, evicting("a", "b")).at(4.1, evicting("a")), "16.0 a observed"},
		"the shorter one goes":     {tainting(forA(18).TolerateFor("b", 8), "a", "b").at(4, evicting("a")), "8.0 b observed"},
		"the only finite one goes": {tainting(resident().Tolerate("a").TolerateFor("b", 8), "a", "b").at(4, evicting("a")), "never"},
		"a swap":                   {tainting(forA(10).TolerateFor("b", 10), "a").at(5, evicting("b")), "10.0 a observed"},
		"gone and back":            {tainting(forA(10), "a").at(4, evicting()).at(6, evicting("a")), "16.0 a observed"},

		"edited up":            {tainting(forA(10), "a").at(4, forA(100)), "10.0 a observed"},
		"edited to zero":       {tainting(forA(16), "a").at(4, forA(0)), "16.0 a observed"},
		"seconds removed":      {tainting(forA(10), "a").at(4, resident().Tolerate("a")), "never"},
		"removed and restored": {tainting(forA(8), "a").at(3, resident().Tolerate("a")).at(5, forA(12)), "17.0 a observed"},
		"bound later":          {tainting(sample.Pod("p").TolerateFor("a", 8), "a").at(6, forA(8)), "14.0 a observed"},

		"overflow":        {tainting(forA(10_000_000_000), "a"), "never"},
		"the largest":     {tainting(forA(math.MaxInt64), "a"), "never"},
		"wrapping round":  {tainting(forA(18446744080), "a"), "6.3 a observed"},
		"a finished pod":  {tainting(forA(6).Phase(corev1.PodSucceeded), "a"), "never"},
		"deletion begins": {tainting(forA(6), "a").at(2, forA(6).Deleted(second(2))), "never"},

		"the node is deleted":       {tainting(forA(10), "a").at(4).deleteNode("n"), "10.0 a observed"},
		"and comes back clean":      {tainting(forA(10), "a").at(4).deleteNode("n").at(5, evicting()), "never"},
		"and the leader changes":    {tainting(forA(10), "a").at(4).deleteNode("n").newLeader(), "never"},
		"a new leader":              {tainting(forA(15), "a").at(10.5).newLeader(), "25.5 a observed"},
		"the pod precedes its node": {begin().at(1, forA(10)).at(2, evicting("a")), "12.0 a observed"},
	})
}

func TestTimersThatBeganUnwatchedAreEstimated(t *testing.T) {
	since := func(at float64, key string) sample.NodeBuilder {
		return evicting().TaintSince(second(at), key+":NoExecute")
	}
	leader := func(s *story, at float64) *story {
		s.state.SetLeader(second(at), analysis.Late(s.seen.At))
		return s
	}
	namesake := forA(100).Created(second(20))
	namesake.UID = "another"
	checkCountdowns(t, map[string]timerCase{
		"from the taint":        {begin(since(-30, "a"), forA(100)), "70.0 a estimated"},
		"from managedFields":    {begin(evicting("a").TaintsWritten(second(-30)), forA(100)), "70.0 a estimated"},
		"from first sight":      {begin(evicting("a"), forA(100)), "100.0 a estimated"},
		"from the binding":      {begin(since(-30, "a"), forA(100).Created(second(-10))), "90.0 a estimated"},
		"from the leader":       {leader(begin(since(-30, "a"), forA(100)), -5), "95.0 a estimated"},
		"an older leader":       {leader(tainting(forA(100), "a").at(9), -5), "100.0 a observed"},
		"a leader in a gap":     {leader(tainting(forA(100), "a").at(9), 5), "105.0 a estimated"},
		"not a permanent taint": {begin(since(-30, "a").TaintSince(second(-900), "b:NoExecute"), forA(100).Tolerate("b")), "70.0 a estimated"},
		"a later taint is moot": {begin(since(-30, "a").TaintSince(second(-9), "b:NoExecute"), forA(100).TolerateFor("b", 5)), "70.0 a estimated"},

		"nothing changed in a gap": {tainting(forA(100), "a").relist(30, evicting("a"), forA(100)), "100.0 a observed"},
		"added in a gap":           {begin(evicting(), forA(100)).relist(30, since(10, "a"), forA(100)), "110.0 a estimated"},
		"removed in a gap":         {tainting(forA(100), "a").relist(30, evicting(), forA(100)), "never"},
		"added anew in a gap":      {begin(evicting(), forA(100)).at(0, since(0, "a")).relist(30, since(20, "a"), forA(100)), "120.0 a estimated"},
		"perhaps added anew":       {tainting(forA(100), "a").relist(30, evicting("a").TaintsWritten(second(20)), forA(100)), "100.0 a estimated"},
		"a namesake in a gap":      {tainting(forA(100), "a").relist(30, evicting("a"), namesake), "120.0 a estimated"},
	})
}

func TestAPodIsOverdueOnlyAsLongAsItWasWatched(t *testing.T) {
	r := begin(evicting().TaintSince(second(-3600), "a:NoExecute"), forA(60)).at(5).report()
	if got := r.Countdowns[0].Deadline; !got.Equal(second(-3540)) {
		t.Errorf("the pod's own estimate is %v", got)
	}
	if got := r.Deadlines[0].Deadline; !got.Equal(opening) {
		t.Errorf("alerts would see it overdue since %v, before the first list", got)
	}
}

func TestLastReplica(t *testing.T) {
	replica := func(name, node string, seconds int64) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("Deployment", "web").On(node).TolerateFor("a", seconds)
	}
	draining := sample.Node("draining").Cordon().Taint("a:NoExecute")
	for name, c := range map[string]struct {
		pods sample.Cluster
		want string
	}{
		"all counting down":   {sample.Of(replica("a", "n", 10), replica("b", "n", 30)), "30 planned=false"},
		"one is safe":         {sample.Of(replica("a", "n", 10), replica("b", "n", 30), replica("c", "safe", 30)), ""},
		"the safe one leaves": {sample.Of(replica("a", "n", 10), replica("b", "n", 30), replica("c", "safe", 30).Deleted(opening)), "30 planned=false"},
		"another is pending":  {sample.Of(replica("a", "n", 10), replica("b", "n", 30), sample.Pod("c").OwnedBy("Deployment", "web")), "30 planned=false"},
		"a single replica":    {sample.Of(replica("a", "n", 10)), ""},
		"partly planned":      {sample.Of(replica("a", "n", 10), replica("b", "draining", 30)), "30 planned=false"},
		"wholly planned":      {sample.Of(replica("a", "draining", 10), replica("b", "draining", 30)), "30 planned=true"},
		"a job":               {sample.Of(replica("a", "n", 10).OwnedBy("Job", "j"), replica("b", "n", 30).OwnedBy("Job", "j")), ""},
	} {
		got := ""
		for _, l := range begin(evicting("a"), draining, sample.Node("safe"), c.pods).report().LastReplicas {
			got += fmt.Sprintf("%.0f planned=%v", l.Deadline.Sub(opening).Seconds(), l.Planned)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
