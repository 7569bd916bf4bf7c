package state_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

func TestPlanned(t *testing.T) {
	const cordon = corev1.TaintNodeUnschedulable + ":NoSchedule"
	pod := story.Resident().
		TolerateFor(corev1.TaintNodeUnreachable, 9000).
		TolerateFor(corev1.TaintNodeNotReady, 9000).
		TolerateFor("a", 9000)
	dead := func() sample.NodeBuilder { return sample.Node("n").Unreachable(story.Second(-180)) }
	closed := func(at float64, spec string) sample.NodeBuilder { return dead().TaintSince(story.Second(at), spec) }
	spot := func(n sample.NodeBuilder) sample.NodeBuilder { return n.Label("karpenter.sh/capacity-type", "spot") }
	notReady := func() sample.NodeBuilder { return story.Evicting(corev1.TaintNodeNotReady) }
	for name, c := range map[string]story.Case{
		"it just died":            story.Begin(dead(), pod).Wants("false"),
		"cordoned before":         story.Begin(closed(-600, cordon), pod).Wants("true"),
		"marked as it went":       story.Begin(closed(-180, "karpenter.sh/disrupted:NoSchedule"), pod).Wants("true"),
		"cordoned within seconds": story.Begin(closed(-178, cordon), pod).Wants("false"),
		"seen within a second": story.Begin(sample.Node("n"), pod).
			At(0, sample.Node("n").Unreachable(story.Opening)).
			At(0.2, sample.Node("n").Unreachable(story.Opening).TaintSince(story.Opening, cordon)).
			Wants("false"),
		"cordoned after":        story.Begin(closed(-60, cordon), pod).Wants("false"),
		"seen to be cordoned":   story.Begin(dead(), pod).At(5, dead().Cordon()).Wants("false"),
		"not known to be after": story.Begin(dead().Cordon(), pod).Wants("true"),
		"the hour is over":      story.Begin(closed(-600, cordon), pod).At(3001).Wants("false"),
		"it dies in two steps": story.Begin(sample.Node("n"), pod).
			At(0, notReady()).
			At(60, notReady().Cordon()).
			At(120, sample.Node("n").Cordon().Unreachable(story.Second(120))).
			Wants("false"),
		"cordoned after any taint": story.Begin(sample.Node("n"), pod).
			At(0, story.Evicting("a")).
			At(60, story.Evicting("a").Cordon()).
			Wants("false"),
		"a spot node vanishes":   story.Begin(spot(dead()), pod).Wants("true"),
		"and lingers":            story.Begin(spot(dead()), pod).At(3500).Wants("false"),
		"a spot node is tainted": story.Begin(spot(story.Evicting("a")), pod).Wants("false"),
	} {
		if got := fmt.Sprint(c.Report().Countdowns[0].Planned); got != c.Want {
			t.Errorf("%s: planned is %s", name, got)
		}
	}
}

func TestATimeInTheFutureDelaysNoDeadline(t *testing.T) {
	ahead := func() sample.NodeBuilder { return sample.Node("n").TaintSince(story.Second(3600), "a:NoExecute") }
	checkCountdowns(t, map[string]story.Case{
		"timeAdded":         story.Begin(ahead(), forA(60)).Wants("60.0 a estimated"),
		"through a relist":  story.Begin(ahead(), forA(60)).Relist(30, ahead().Label("changed", "yes"), forA(60)).Wants("60.0 a estimated"),
		"the pod's binding": story.Begin(story.Evicting("a"), forA(60).Created(story.Second(3600))).Wants("60.0 a estimated"),
	})
}
