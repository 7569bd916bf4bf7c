package text_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// everyAnswer asks all that can be asked about the cluster, and returns the JSON.
func everyAnswer(v state.View, c sample.Cluster, limit int) string {
	all := []any{story.Must(text.Summary(v, limit)), story.Must(text.Nodes(v, "", limit)), story.Must(text.Timeline(v, limit))}
	for _, n := range c.Nodes {
		all = append(all, story.Must(text.ExplainNode(v, n.Name, limit)))
		edits := []string{"probe:NoExecute"}
		for _, taint := range n.Spec.Taints {
			edits = append(edits, taint.Key+":"+string(taint.Effect)+"-") // with no value, since what is typed is echoed
		}
		proposal := text.Proposal{Nodes: []string{n.Name}, Taints: edits}
		all = append(all, story.Must(text.AnswerWhatIf(context.Background(), v, proposal, limit)))
	}
	for _, p := range c.Pods {
		if e, err := text.ExplainPod(v, p.Namespace, p.Name, limit); err == nil {
			all = append(all, e)
		}
	}
	return string(story.Must(json.Marshal(all)))
}

func TestAnswersHoldNoNullAndChangeNothing(t *testing.T) {
	c := sample.Incidents(story.Opening)
	v := story.Begin(c).View()
	first := everyAnswer(v, c, 0)
	if i := strings.Index(first, "null"); i >= 0 {
		t.Errorf("a null after %s", first[max(0, i-200):i])
	}
	if everyAnswer(v, c, 0) != first {
		t.Error("asking again gave other answers")
	}
	if empty := everyAnswer(story.Begin().View(), sample.Cluster{}, 0); strings.Contains(empty, "null") {
		t.Error(empty)
	}
}

func TestAnswersRedactEveryValue(t *testing.T) {
	c := sample.Of(
		sample.Node("n").Label("pool", "secret").Taint("team=secret:NoSchedule", "repair=secret:NoExecute"),
		sample.Pod("wrong").Select("pool", "secret").Tolerate("team=SECRET", "repair=secret-2"),
		sample.Pod("pinned").Pin("secret"),
		sample.Pod("timed").TolerateFor("repair=secret", 60).Tolerate("repair=secret").On("n"),
	)
	if !strings.Contains(everyAnswer(story.Begin(c).View(), c, 0), "secret") {
		t.Fatal("the values are missing even without redaction")
	}
	text := strings.ToLower(everyAnswer(story.BeginWith(state.Options{RedactValues: true}, c).View(), c, 0))
	if i := strings.Index(text, "secret"); i >= 0 {
		t.Errorf("a value after %s", text[max(0, i-200):i])
	}
}

func TestAnswersObeyNamespaceFilters(t *testing.T) {
	c := sample.Incidents(story.Opening)
	v := story.BeginWith(state.Options{ExcludeNamespaces: []string{"shop", "ml", "logging"}}, c).View()
	answers := everyAnswer(v, c, 0)
	for _, hidden := range []string{`"shop"`, `"ml"`, `"logging"`, "checkout", "training"} {
		if strings.Contains(answers, hidden) {
			t.Errorf("the answers mention %s", hidden)
		}
	}
	if _, err := text.ExplainPod(v, "default", "checkout-1", 0); err == nil || strings.Contains(err.Error(), "shop") {
		t.Errorf("got %v", err)
	}
}

func TestLimitCutsListsAndNotCounts(t *testing.T) {
	v := story.Begin(sample.Incidents(story.Opening)).View()
	whole := story.Must(text.Summary(v, 0))
	short := story.Must(text.Summary(v, 1))
	if whole.Truncated || !short.Truncated || len(short.Pending) != 1 || len(short.Taints) != 1 ||
		short.Totals["pendingPods"] != len(whole.Pending) ||
		short.Findings != whole.Findings || !cmp.Equal(short.Totals, whole.Totals) || !cmp.Equal(short.Verdicts, whole.Verdicts) {
		t.Errorf("limited: %+v", short)
	}
	proposal := text.Proposal{Nodes: []string{"general-1"}, Taints: []string{"a:NoExecute"}}
	w := story.Must(text.AnswerWhatIf(context.Background(), v, proposal, 3))
	if len(w.Pods) != 3 || w.Totals["pods"] != 10 || w.Outcomes[api.EvictedNow] != 10 || w.Findings != 10 {
		t.Errorf("limited: %+v", w)
	}
}

func TestUnknownNamesSuggestTheNearest(t *testing.T) {
	v := story.Begin(
		sample.Node("gpu-1").Taint("special:NoSchedule"),
		sample.Pod("shop/web-6d4cf56db6-x7k2p"),
		sample.Pod("shop/cache-0"),
	).View()
	pod := func(namespace, name string) error { _, err := text.ExplainPod(v, namespace, name, 0); return err }
	whatIf := func(p text.Proposal) error { _, err := text.AnswerWhatIf(context.Background(), v, p, 0); return err }
	_, noNode := text.ExplainNode(v, "gpu1", 0)
	story.Listed(t, []error{
		noNode, pod("shop", "cach-0"), pod("default", "cache-0"), pod("shp", "cache-1"), pod("shop", "web"), pod("shop", "zzzzzzzz"),
		whatIf(text.Proposal{Nodes: []string{"gpu-1"}, Taints: []string{"specal-"}}),
		whatIf(text.Proposal{Nodes: []string{"gpu-1"}, Taints: []string{"special:NoExecute-"}}),
		whatIf(text.Proposal{Selector: "pool=none", Taints: []string{"a:NoExecute"}}),
	}, func(err error) string {
		if missing, ok := errors.AsType[*text.NotFoundError](err); ok {
			return missing.Nearest
		}
		return "another error"
	}, "gpu-1", "shop/cache-0", "shop/cache-0", "shop/cache-0", "shop/web-6d4cf56db6-x7k2p", "", "special", "special:NoSchedule", "")
}

func TestAStaleAnswerSaysSinceWhen(t *testing.T) {
	v := story.Begin(sample.Node("n")).At(100).View()
	v.Synced = false
	v.StaleSince = story.Second(90)
	// A quiet watch is in contact for long after the server's last word.
	v.LastContact = map[string]time.Time{"nodes": story.Second(50), "pods": story.Second(89)}
	if got := story.Must(text.Timeline(v, 0)).LastContact; !got.Equal(story.Second(90)) {
		t.Errorf("stale since %v", got)
	}
}

func TestNoStateIsNoAnswer(t *testing.T) {
	_, err := text.Summary(state.View{Problem: "connection refused"}, 0)
	if !errors.Is(err, text.ErrNoState) || !strings.Contains(err.Error(), "refused") {
		t.Errorf("got %v", err)
	}
}
