package analysis_test

import (
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/taint-exporter/taint-exporter/internal/analysis"
	"github.com/taint-exporter/taint-exporter/internal/sample"
)

var asked = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func viewWith(options analysis.Options, parts ...sample.Part) analysis.View {
	c, state := sample.Of(parts...), analysis.NewState(options)
	state.Load(c.Nodes, c.Pods, c.DaemonSets, asked)
	return analysis.View{State: state, Now: asked, Source: analysis.SourceFile, Synced: true}
}

func viewOf(parts ...sample.Part) analysis.View { return viewWith(analysis.Options{}, parts...) }

func answered[T any](answer T, err error) T {
	if err != nil {
		panic(err)
	}
	return answer
}

// listed compares a list with what is wanted, one line an item.
func listed[T any](t *testing.T, items []T, line func(T) string, want ...string) {
	t.Helper()
	var got []string
	for _, item := range items {
		got = append(got, strings.Join(strings.Fields(line(item)), " "))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// everyAnswer asks all that can be asked about the cluster, and returns the JSON.
func everyAnswer(v analysis.View, c sample.Cluster, limit int) string {
	all := []any{answered(v.Summary(limit)), answered(v.Nodes("", limit)), answered(v.Timeline(limit))}
	for _, n := range c.Nodes {
		all = append(all, answered(v.ExplainNode(n.Name, limit)))
		edits := []string{"probe:NoExecute"}
		for _, taint := range n.Spec.Taints {
			edits = append(edits, taint.ToString()+"-")
		}
		all = append(all, answered(v.WhatIf(analysis.Proposal{Node: n.Name, Taints: edits}, limit)))
	}
	for _, p := range c.Pods {
		if e, err := v.ExplainPod(p.Namespace, p.Name, limit); err == nil {
			all = append(all, e)
		}
	}
	return string(answered(json.Marshal(all)))
}

func TestAnswersHoldNoNullAndChangeNothing(t *testing.T) {
	c := sample.Incidents(asked)
	v := viewOf(c)
	first := everyAnswer(v, c, 0)
	if i := strings.Index(first, "null"); i >= 0 {
		t.Errorf("a null after %s", first[max(0, i-200):i])
	}
	if everyAnswer(v, c, 0) != first {
		t.Error("asking again gave other answers")
	}
	if empty := everyAnswer(viewOf(), sample.Cluster{}, 0); strings.Contains(empty, "null") {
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
	if !strings.Contains(everyAnswer(viewOf(c), c, 0), "secret") {
		t.Fatal("the values are missing even without redaction")
	}
	text := strings.ToLower(everyAnswer(viewWith(analysis.Options{RedactValues: true}, c), c, 0))
	if i := strings.Index(text, "secret"); i >= 0 {
		t.Errorf("a value after %s", text[max(0, i-200):i])
	}
}

func TestAnswersObeyNamespaceFilters(t *testing.T) {
	c := sample.Incidents(asked)
	v := viewWith(analysis.Options{ExcludeNamespaces: []string{"shop", "ml", "logging"}}, c)
	text := everyAnswer(v, c, 0)
	for _, hidden := range []string{`"shop"`, `"ml"`, `"logging"`, "checkout", "training"} {
		if strings.Contains(text, hidden) {
			t.Errorf("the answers mention %s", hidden)
		}
	}
	if _, err := v.ExplainPod("default", "checkout-1", 0); err == nil || strings.Contains(err.Error(), "shop") {
		t.Errorf("got %v", err)
	}
}

func TestLimitCutsListsAndNotCounts(t *testing.T) {
	v := viewOf(sample.Incidents(asked))
	whole, short := answered(v.Summary(0)), answered(v.Summary(1))
	if whole.Truncated || !short.Truncated || len(short.Pending) != 1 || len(short.Taints) != 1 || short.Totals["pendingPods"] != len(whole.Pending) ||
		short.Findings != whole.Findings || !cmp.Equal(short.Totals, whole.Totals) || !cmp.Equal(short.Verdicts, whole.Verdicts) {
		t.Errorf("limited: %+v", short)
	}
	w := answered(v.WhatIf(analysis.Proposal{Node: "general-1", Taints: []string{"a:NoExecute"}}, 3))
	if len(w.Pods) != 3 || w.Totals["pods"] != 10 || w.Outcomes[analysis.EvictedNow] != 10 || w.Findings != 10 {
		t.Errorf("limited: %+v", w)
	}
}

func TestUnknownNamesSuggestTheNearest(t *testing.T) {
	v := viewOf(sample.Node("gpu-1").Taint("special:NoSchedule"), sample.Pod("shop/web-6d4cf56db6-x7k2p"), sample.Pod("shop/cache-0"))
	pod := func(namespace, name string) error { _, err := v.ExplainPod(namespace, name, 0); return err }
	whatIf := func(p analysis.Proposal) error { _, err := v.WhatIf(p, 0); return err }
	_, noNode := v.ExplainNode("gpu1", 0)
	listed(t, []error{
		noNode, pod("shop", "cach-0"), pod("default", "cache-0"), pod("shp", "cache-1"), pod("shop", "web"), pod("shop", "zzzzzzzz"),
		whatIf(analysis.Proposal{Node: "gpu-1", Taints: []string{"specal-"}}),
		whatIf(analysis.Proposal{Node: "gpu-1", Taints: []string{"special:NoExecute-"}}),
		whatIf(analysis.Proposal{Selector: "pool=none", Taints: []string{"a:NoExecute"}}),
	}, func(err error) string {
		if missing, ok := errors.AsType[*analysis.NotFoundError](err); ok {
			return missing.Nearest
		}
		return "another error"
	}, "gpu-1", "shop/cache-0", "shop/cache-0", "shop/cache-0", "shop/web-6d4cf56db6-x7k2p", "", "special", "special:NoSchedule", "")
}

func TestNoStateIsNoAnswer(t *testing.T) {
	if _, err := (analysis.View{Problem: "connection refused"}).Summary(0); !errors.Is(err, analysis.ErrNoState) || !strings.Contains(err.Error(), "refused") {
		t.Errorf("got %v", err)
	}
}

// A renamed field would break its users, and an undocumented one has none.
func TestEveryJSONFieldIsDocumented(t *testing.T) {
	manual := string(answered(os.ReadFile("../../docs/commands.md")))
	var check func(reflect.Type)
	check = func(typ reflect.Type) {
		for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
			typ = typ.Elem()
		}
		if typ.Kind() != reflect.Struct || !strings.HasSuffix(typ.PkgPath(), "/analysis") {
			return
		}
		for field := range typ.Fields() {
			if !field.IsExported() {
				continue
			}
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !field.Anonymous && (name == "" || !strings.Contains(manual, "`"+name+"`")) {
				t.Errorf("%s.%s (%q) is not in docs/commands.md", typ.Name(), field.Name, name)
			}
			check(field.Type)
		}
	}
	for _, answer := range []any{analysis.Summary{}, analysis.PodExplanation{}, analysis.NodeExplanation{}, analysis.WhatIf{}} {
		check(reflect.TypeOf(answer))
	}
}
