package text_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

var labelled = sample.Of(
	sample.Node("n1").InZone("eu-1a").
		Label("karpenter.sh/nodepool", "general").
		Label("node.openshift.io/os_id", "rhcos").
		Taint("gpu:NoSchedule"),
	sample.Node("n2").InZone("eu-1a").Label("pool", "general-2").Taint("nvidia.com/gpu:NoSchedule"),
	sample.Node("n3").InZone("eu-1b").Label("pool", "general-2").Unreachable(story.Opening),
	sample.Node("n4"),
	sample.Pod("web").Admitted().On("n3"),
)

func TestNodesAreFoundByLabelAndExactly(t *testing.T) {
	for _, c := range []struct{ search, found, redacted string }{
		{"general", "n1 n2 n3", ""},
		{"POOL=General", "n1", ""},
		{"pool=general-2", "n2 n3", ""},
		{"pool=general", "n1", ""},
		{"pool=general-2,zone=eu-1b", "n3", ""},
		{"pool!=general-2", "n1 n4", ""},
		{"pool in (general-2, other),topology.kubernetes.io/zone=eu-1a", "n2", ""},
		{"node.openshift.io/os_id", "n1", "n1"},
		{"!pool", "n1 n4", "n1 n4"},
		{`"pool=general"`, "n1", ""},
		{"karpenter.sh/nodepool=", "n1", "n1"},
		{"rhcos", "n1", ""},
		{"open", "n4", "n4"},
		{"eu-1a", "n1 n2", "n1 n2"},
		{`"zone=eu-1b" condition`, "n3", "n3"},
		{"gpu:NoSchedule", "n1 n2", "n1 n2"},
		{`"gpu:NoSchedule"`, "n1", "n1"},
		{`"GPU:NoSchedule"`, "", ""},
		{`"gpu:NoSch`, "n1 n2", "n1 n2"},
	} {
		for redact, want := range map[bool]string{false: c.found, true: c.redacted} {
			found := story.Must(text.Nodes(story.BeginWith(state.Options{RedactValues: redact}, labelled).View(), c.search, 0))
			if got := strings.Join(slice.Map(found.Nodes, func(n api.NodeEntry) string { return n.Name }), " "); got != want {
				t.Errorf("%s, redacted %t: found %q, want %q", c.search, redact, got, want)
			}
		}
	}
}

func TestNodesAreCountedByZoneAndPool(t *testing.T) {
	line := func(n api.NodeTally) string {
		return fmt.Sprintln(n.Name, n.Nodes, n.Classes["condition"], n.CountingDownPods)
	}
	found := story.Must(text.Nodes(story.Begin(labelled).View(), "", 2))
	story.Listed(t, found.Zones, line, "eu-1b 1 1 1", "eu-1a 2 0 0")
	story.Listed(t, found.Pools, line, "general-2 2 1 1", "general 1 0 0")
}

func TestAnEvictedPodIsRemembered(t *testing.T) {
	pod := func(name string) sample.PodBuilder { return sample.Pod(name).On("n") }
	v := story.Begin(sample.Node("n"), pod("db-0"), pod("db-1"), pod("db-2")).At(1, story.Evicting("repair")).
		DeletePod(pod("db-0").Evicted(story.Second(1))).DeletePod(pod("db-1").Evicted(story.Second(1))).At(2, sample.Pod("db-1")).View()

	_, err := text.ExplainPod(v, "default", "db-0", 0)
	gone, ok := errors.AsType[*text.NotFoundError](err)
	if !ok || gone.Nearest != "" || !gone.Eviction.At.Equal(story.Second(1)) ||
		!strings.Contains(gone.Message, "taint repair evicted it from node n") {
		t.Errorf("the pod that is gone: %#v", err)
	}
	if e := story.Must(text.ExplainPod(v, "default", "db-1", 0)).LastEviction; e == nil || e.Key != "repair" {
		t.Errorf("its namesake's successor: %+v", e)
	}
	if e := story.Must(text.ExplainPod(v, "default", "db-2", 0)).LastEviction; e != nil {
		t.Errorf("a pod that is still there: %+v", e)
	}
}

func TestEachKindKeepsItsLeadingFindingUnderALimit(t *testing.T) {
	v := story.Begin(sample.Incidents(story.Opening)).View()
	whole := story.Must(text.Summary(v, 0))
	short := story.Must(text.Summary(v, 1))
	var want []string
	seen := map[report.Kind]bool{}
	for _, f := range whole.FindingList {
		if !seen[f.Kind] && !f.Planned {
			want = append(want, fmt.Sprint(f.Kind, f.Severity, f.Subject.Pod, f.Subject.Key))
			seen[f.Kind] = true
		}
	}
	describe := func(f api.Finding) string { return fmt.Sprint(f.Kind, f.Severity, f.Subject.Pod, f.Subject.Key) }
	story.Listed(t, short.LeadingFindings, describe, want...)
}

func TestAnEvictionIsNotPutDownToALaterPodOfTheName(t *testing.T) {
	pod := func(uid types.UID) sample.PodBuilder {
		p := sample.Pod("kv-0").On("n")
		p.UID = uid
		return p
	}
	s := story.Begin(sample.Node("n"), pod("first")).At(1, story.Evicting("repair"), pod("first").Evicted(story.Second(1)))
	if e := story.Must(text.ExplainPod(s.View(), "default", "kv-0", 0)).LastEviction; e == nil || e.Earlier {
		t.Errorf("the evicted pod itself: %+v", e)
	}
	s.DeletePod(pod("first").Evicted(story.Second(1))).
		At(2, sample.Node("n"), pod("second")).
		At(60, pod("second").Deleted(story.Second(60)))
	if e := story.Must(text.ExplainPod(s.View(), "default", "kv-0", 0)).LastEviction; e == nil || !e.Earlier {
		t.Errorf("its successor, which is being deleted by hand: %+v", e)
	}
	_, err := text.ExplainPod(s.DeletePod(pod("second")).View(), "default", "kv-0", 0)
	if gone, ok := errors.AsType[*text.NotFoundError](err); !ok || gone.Eviction != nil {
		t.Errorf("once that is gone: %v", err)
	}
	if evicted := story.Must(text.Summary(s.View(), 0)).Evicted; len(evicted) != 1 {
		t.Errorf("the report has the evictions %+v", evicted)
	}
}
