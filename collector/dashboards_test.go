package collector_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

// served lists a family's series, each as its labels' values, by their names, and its own.
func served(view state.View, name string) (all []string) {
	for _, family := range story.Must(collector.New(func() state.View { return view }, 0).Gather()) {
		if family.GetName() != name {
			continue
		}
		for _, m := range family.GetMetric() {
			var words []string
			for _, label := range m.GetLabel() {
				words = append(words, label.GetValue())
			}
			all = append(all, fmt.Sprintf("%s %.0f", strings.Join(words, " "), m.GetGauge().GetValue()))
		}
	}
	return all
}

func expect(t *testing.T, view state.View, name string, want ...string) {
	t.Helper()
	story.Listed(t, served(view, name), strings.TrimSpace, want...)
}

func TestRecentEvictionsAreCountedInFullAndLeaveTheirWindows(t *testing.T) {
	s := story.Begin(story.Evicting("a"))
	evict := func(second float64, pods int) {
		for i := range pods {
			p := sample.Pod(fmt.Sprint("shop/p-", second, "-", i)).On("n")
			s.At(second, p).DeletePod(p.Evicted(story.Second(second)))
		}
	}
	evict(10, 10_500) // more than the history keeps
	evict(200, 2)
	for _, step := range []struct {
		second       float64
		lately, hour []string
	}{
		{300, []string{"a shop false 10502"}, []string{"a shop false 10502"}},
		{311, []string{"a shop false 2"}, []string{"a shop false 10502"}},
		{3611, nil, []string{"a shop false 2"}},
		{3801, nil, nil},
	} {
		expect(t, s.At(step.second).View(), "taint_evictions_last_5m", step.lately...)
		expect(t, s.View(), "taint_evictions_last_hour", step.hour...)
	}
	evict(3900, 1)
	expect(t, s.View(), "taint_evictions_last_hour", "a shop false 1")
}

func TestRecentChangesIncludeATaintThatCameAndWent(t *testing.T) {
	s := story.Begin(story.Evicting()).At(1, story.Evicting("a")).At(1.1, story.Evicting()).At(100, story.Evicting("a"))
	expect(t, s.View(), "taint_changes_last_5m", "added NoExecute a 2", "removed NoExecute a 1")
	expect(t, s.At(302).View(), "taint_changes_last_5m", "added NoExecute a 1")
}

func TestWhatTheAlertsReadIsServedOnlyWhileSynced(t *testing.T) {
	view := story.Begin(story.Evicting(), story.Resident().TolerateFor("a", 60)).At(0, story.Evicting("a")).View()
	view.Source = state.SourceCluster
	expect(t, view, "taint_finding_value", fmt.Sprint("counting_down n ", story.Second(60).Unix()))
	expect(t, view, "taint_finding_unknown", "evicted 1")
	expect(t, view, "taint_exporter_state", "4")
	view.Synced = false
	for _, family := range []string{"taint_finding_value", "taint_finding_cause", "taint_finding_unknown"} {
		expect(t, view, family)
	}
	expect(t, view, "taint_exporter_state", "1")
}

func TestFindingsBySubjectNameNoPodAndAreFolded(t *testing.T) {
	closed := sample.Node("n").Taint("a:NoSchedule")
	web := sample.Pod("shop/web-1").OwnedBy("Deployment", "web")
	view := story.Begin(closed, sample.Pod("shop/x"), sample.Pod("shop/y"), web).At(3600).View()
	expect(t, view, "taint_subject_findings", "a blocked shop warning deployment/web 1", "a blocked shop warning bare pods 2")

	many := sample.Replicas(report.MaxSeries+7, "p", func(name string) sample.PodBuilder { return sample.Pod(name).OwnedBy("Job", name) })
	all := served(story.Begin(closed, many).At(3600).View(), "taint_subject_findings")
	if len(all) != report.MaxSeries+1 {
		t.Fatalf("%d series", len(all))
	}
	story.Listed(t, all[report.MaxSeries:], strings.TrimSpace, "blocked warning 7")
}

func TestAnUnexpectedTolerationIsCountedByItsWorkload(t *testing.T) {
	options := state.Options{Catalogue: taint.NewCatalogue([]taint.Rule{{Key: "gpu", Class: taint.Dedicated, ReservedFor: []string{"ml"}}})}
	tolerating := func(name string) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("Job", "job").Tolerate("gpu").On("open")
	}
	view := story.BeginWith(
		options,
		sample.Node("open"),
		sample.Node("reserved").Taint("gpu:NoSchedule"),
		tolerating("ml/a"),
		tolerating("shop/a"),
	).View()
	expect(t, view, "taint_subject_findings", "gpu unexpected_toleration shop warning job/job 1")
	if all := served(view, "taint_findings"); !slices.Contains(all, "unexpected_toleration warning 1") {
		t.Errorf("taint_findings has %q", all)
	}
}
