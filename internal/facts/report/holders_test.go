package report_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

func TestWhatHoldsADrain(t *testing.T) {
	const karpenter, autoscaler = "karpenter.sh/disrupted:NoSchedule", "ToBeDeletedByClusterAutoscaler:NoSchedule"
	marked := func(spec string) sample.NodeBuilder { return oldNode("a").TaintSince(story.Second(-1000), spec) }
	web := func() sample.PodBuilder { return running("Deployment", 0, "a") }
	twin := sample.Of(oldNode("b"), running("Deployment", 1, "b"))
	budget := func(name string) sample.BudgetBuilder { return sample.Budget(name, "app=web") }
	shut := func() sample.BudgetBuilder { return budget("web").MaxUnavailable("0") }
	spentAt := func(at float64) sample.BudgetBuilder {
		b := budget("web").MaxUnavailable("1").Counted(2, 1, 1)
		b.Status.Conditions = []metav1.Condition{{
			Type:               "DisruptionAllowed",
			Status:             metav1.ConditionFalse,
			LastTransitionTime: metav1.NewTime(story.Second(at)),
		}}
		return b
	}
	deleted := func(at float64, finalizer string) sample.PodBuilder {
		return web().Finalizer(finalizer).Deleted(story.Second(at))
	}
	protected := func(value string) sample.PodBuilder {
		return web().Annotate(record.KarpenterDoNotDisrupt, value).Created(story.Second(-3600))
	}
	for name, c := range map[string]story.Case{
		"a budget":            story.Begin(marked(cordon), web(), twin, shut()).Wants("drain_stuck budget default/web"),
		"not for long":        story.Begin(oldNode("a").TaintSince(story.Second(-800), cordon), web(), twin, shut()).Wants(""),
		"a budget with room":  story.Begin(marked(cordon), web(), twin, budget("web").MaxUnavailable("1")).Wants(""),
		"a budget long spent": story.Begin(marked(cordon), web(), spentAt(-950)).Wants("drain_stuck budget default/web"),
		"a budget just spent": story.Begin(marked(cordon), web(), spentAt(-60)).Wants(""),
		"two budgets": story.Begin(marked(cordon), web(), twin, budget("x").MinAvailable("0"), budget("y").MinAvailable("0")).
			Wants("drain_stuck overlapping_budgets default/x"),
		"an unready pod may go": story.Begin(marked(cordon), web().NotReady(), twin, shut().AlwaysAllow()).Wants(""),
		"nobody has drained it": story.Begin(marked(cordon), web(), sample.Pod("other").On("a"), twin, shut()).Wants(""),
		"beside a DaemonSet's pod": story.Begin(
			marked(cordon),
			web(),
			sample.Pod("agent").OwnedBy("DaemonSet", "agent").On("a"),
			twin,
			shut(),
		).Wants("drain_stuck budget default/web"),
		"an empty node": story.Begin(marked(cordon)).Wants(""),
		"a dead node":   story.Begin(marked(cordon).Unreachable(story.Second(-1100)), web(), twin, shut()).Wants(""),
		"a finalizer": story.Begin(marked(cordon), deleted(-950, "example.com/x")).
			Wants("drain_stuck finalizer example.com/x"),
		"a finalizer at work":  story.Begin(marked(cordon), deleted(-20, "example.com/x")).Wants(""),
		"the Job controller's": story.Begin(marked(cordon), deleted(-950, "batch.kubernetes.io/job-tracking")).Wants(""),
		"do-not-disrupt": story.Begin(marked(karpenter), protected("true")).
			Wants("drain_stuck annotation karpenter.sh/do-not-disrupt"),
		"for a while": story.Begin(marked(karpenter), protected("2h")).
			Wants("drain_stuck annotation karpenter.sh/do-not-disrupt"),
		"which is over":             story.Begin(marked(karpenter), protected("30m")).Wants(""),
		"kubectl does not obey it":  story.Begin(marked(cordon), protected("true")).Wants(""),
		"Karpenter leaves this one": story.Begin(marked(karpenter), protected("true").Tolerate(karpenter)).Wants(""),
		"not safe to evict": story.Begin(marked(autoscaler), web().Annotate(record.SafeToEvict, "false")).
			Wants("drain_stuck annotation " + record.SafeToEvict),
		"no controller": story.Begin(marked(autoscaler), sample.Pod("p").On("a")).Wants("drain_stuck no_controller"),
		"the other finding takes over": story.Begin(marked(karpenter), web(), twin, shut()).At(2600).
			Wants("disruption_stuck budget default/web"),
	} {
		var got []string
		for _, f := range c.Report().Findings {
			if f.Kind == report.DrainStuck || f.Kind == report.DisruptionStuck {
				got = append(got, strings.TrimSpace(fmt.Sprintln(f.Kind, f.Holder.Kind, f.Holder.Name)))
			}
		}
		if strings.Join(got, "; ") != c.Want {
			t.Errorf("%s: got %q, want %q", name, got, c.Want)
		}
	}
}

func TestAHolderInAHiddenNamespaceIsNotNamed(t *testing.T) {
	s := story.BeginWith(state.Options{ExcludeNamespaces: []string{"default"}},
		oldNode("a").TaintSince(longAgo, cordon), running("Deployment", 0, "a"), sample.Budget("web", "app=web").MaxUnavailable("0"))
	if d := s.Report().Drains[0]; d.Held != 1 || len(d.Holders) > 0 {
		t.Errorf("%+v", d)
	}
	story.Listed(t, s.Report().Findings, findingLine, "cordoned_long info 1")
}

func TestWhatBlocksDrains(t *testing.T) {
	two := sample.Of(oldNode("a"), running("Deployment", 0, "a"), running("Deployment", 1, "a"))
	budget := func() sample.BudgetBuilder { return sample.Budget("web", "app=web") }
	managed := budget().MaxUnavailable("0")
	managed.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Database", Name: "web"}}
	for name, c := range map[string]story.Case{
		"none unavailable":     story.Begin(two, budget().MaxUnavailable("0")).Wants("web"),
		"all available":        story.Begin(two, budget().MinAvailable("2").Counted(2, 2, 2)).Wants("web"),
		"rounded up to all":    story.Begin(two, budget().MinAvailable("51%")).Wants("web"),
		"one may go":           story.Begin(two, budget().MinAvailable("1")).Wants(""),
		"spent for now":        story.Begin(two, budget().MinAvailable("1").Counted(2, 1, 1)).Wants(""),
		"overlapping":          story.Begin(two, budget().MinAvailable("1"), sample.Budget("all", "").MaxUnavailable("1")).Wants("web"),
		"an operator's budget": story.Begin(two, managed).Wants(""),
		"an operator's pod":    story.Begin(oldNode("a"), running("Database", 0, "a"), budget().MinAvailable("1")).Wants(""),
		"it selects nothing":   story.Begin(two, sample.Budget("other", "app=other").MaxUnavailable("0")).Wants(""),
	} {
		got := ""
		for _, f := range c.Report().Findings {
			if f.Kind == report.BlocksDrains {
				got += f.Workload.Name
			}
		}
		if got != c.Want {
			t.Errorf("%s: got %q, want %q", name, got, c.Want)
		}
	}
}

func TestWhoToleratesAReservedTaint(t *testing.T) {
	const gpu = "nvidia.com/gpu"
	catalogue := taint.NewCatalogue([]taint.Rule{
		{Key: gpu, ReservedFor: []string{"ml"}},
		{Key: "at-zero", ReservedFor: []string{}},
		{Prefix: "team.example.com/", Class: taint.Dedicated, ReservedFor: []string{"data"}},
		{Key: unreachable, ReservedFor: []string{"kube-system"}},
	})
	if class := catalogue.Lookup(gpu).Class; class != taint.Dedicated {
		t.Errorf("reserving a key has made it %s", class)
	}
	pod := func(name string) sample.PodBuilder {
		return sample.Pod(name+"-1").OwnedBy("Deployment", path.Base(name)).Admitted().On("general")
	}
	r := story.BeginWith(state.Options{Catalogue: catalogue},
		sample.Node("general"),
		sample.Node("gpu").Taint(gpu+"=present:NoSchedule"),
		sample.Node("data").Taint("team.example.com/data:NoSchedule"),
		pod("ml/allowed").Tolerate(gpu),
		pod("shop/by-key").Tolerate(gpu),
		pod("shop/by-prefix").Tolerate("team.example.com/data"),
		pod("shop/no-node-yet").Tolerate("at-zero=yes"),
		pod("ml/wildcard").Tolerate(":NoSchedule"),
		pod("shop/other-value").Tolerate(gpu+"=absent"),
		pod("shop/admitted").Request(gpu, "1").Tolerate(gpu+":NoSchedule"),
		pod("shop/as-if-admitted").Tolerate(gpu+":NoSchedule"),
		sample.Pod("shop/agent").OwnedBy("DaemonSet", "agent").Tolerate("").On("gpu"),
	).Report()
	story.Listed(t, r.Violations, func(t *report.Violation) string { return t.Example.Workload.Name + " " + t.Key },
		"wildcard at-zero", "wildcard "+unreachable, "wildcard team.example.com/data",
		"as-if-admitted "+gpu, "by-key "+gpu, "by-prefix team.example.com/data", "no-node-yet at-zero")
}
