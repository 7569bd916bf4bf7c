package render

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func viewOf(c sample.Cluster) state.View {
	known := state.New(state.Options{})
	kinds.Load(known, c.All(), now)
	return state.View{State: known, Now: now, Source: state.SourceFile, Synced: true}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// everything renders each answer that can be had about the cluster.
func everything(t *testing.T, c sample.Cluster, style Style) string {
	t.Helper()
	v := viewOf(c)
	out := &bytes.Buffer{}
	errs := []error{Summary(out, style, must(text.Summary(v, 0)))}
	for _, n := range c.Nodes {
		proposal := text.Proposal{Nodes: []string{n.Name}, Taints: []string{"a:NoExecute"}}
		errs = append(errs, Node(out, style, must(text.ExplainNode(v, n.Name, 0))),
			WhatIf(out, style, must(text.AnswerWhatIf(context.Background(), v, proposal, 0))))
	}
	for _, p := range c.Pods {
		errs = append(errs, Pod(out, style, must(text.ExplainPod(v, p.Namespace, p.Name, 0))))
	}
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}

func TestOutputFitsTheTerminal(t *testing.T) {
	c := sample.Incidents(now)
	for _, width := range []int{1, 40, 60, 80, 120} {
		out := everything(t, c, Style{Width: width})
		for line := range strings.Lines(out) {
			// Commands and single names stay whole, to be pasted.
			whole := strings.HasPrefix(line, "       ") || strings.Contains(line, "taint-exporter ") || len(strings.Fields(line)) == 1
			line = strings.TrimSuffix(line, "\n")
			if width > 1 && widthOf(line) > width && !whole || strings.HasSuffix(line, " ") {
				t.Errorf("width %d: %q", width, line)
			}
		}
		for _, p := range c.Pods {
			if !strings.Contains(out, p.Namespace+"/"+p.Name) {
				t.Errorf("width %d: %s is cut", width, p.Name)
			}
		}
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	c := sample.Incidents(now)
	coloured := everything(t, c, Style{Width: 70, Color: true})
	bare := everything(t, c, Style{Width: 70})
	if coloured == bare || regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, "") != bare {
		t.Error("the text differs, or has no colour")
	}
}

func TestClusterTextIsHarmless(t *testing.T) {
	const evil = "x\x1b[2J\u009b\u202e\r\x7f\nFORGED"
	c := sample.Of(
		sample.Node(evil).Taint("k"+evil+"=v"+evil+":NoExecute"),
		sample.Pod(evil+"/running"+evil).OwnedBy("Deployment", evil).TolerateFor("k"+evil, 5).On(evil),
		sample.Pod("blocked").Tolerate("k"+evil+"="+evil),
		sample.Pod("picky").Select(evil, evil),
	)
	acts := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	for _, width := range []int{0, 50} {
		out := everything(t, c, Style{Width: width})
		escaped := `x\x1b[2J\u009b\u202e\r\x7f\nFORGED`
		if strings.ContainsFunc(out, acts) || strings.Contains(out, "\nFORGED") || !strings.Contains(out, escaped) {
			t.Errorf("%q", out)
		}
	}

	var out bytes.Buffer
	var back api.NodeExplanation
	must(0, JSON(&out, must(text.ExplainNode(viewOf(c), evil, 0))))
	must(0, json.Unmarshal(out.Bytes(), &back))
	if strings.ContainsFunc(out.String(), acts) || back.Name != evil {
		t.Errorf("%q", out.String())
	}
}

func TestTableAlignsAndFolds(t *testing.T) {
	for width, want := range map[int]string{
		0:  "  NAME  N  NOTE\n  節点  1  a few words\n  b     -  -\n  ... and 1 more (--limit=0 shows all)\n",
		19: "  NAME  N\n  節点  1\n      note: a few\n       words\n  b     -\n  ... and 1 more\n  (--limit=0 shows\n  all)\n",
	} {
		var out bytes.Buffer
		must(0, write(&out, Style{Width: width}, func(p *printer) {
			rows := [][]cell{{textCell("節点"), {}, number(1), textCell("a few words")}, {textCell("b"), {}, {}, {}}}
			table(p, rows, 3, "NAME|EMPTY|N|NOTE", func(row []cell) []cell { return row })
		}))
		if out.String() != want {
			t.Errorf("width %d:\n%s", width, &out)
		}
	}
}

func TestCountdownKeepsItsSeconds(t *testing.T) {
	cases := map[int64]string{
		0:         "now",
		10:        "in 10s",
		230:       "in 3m50s",
		600:       "in 10m",
		3600:      "in 1h",
		3610:      "in 1h0m10s",
		3 * 86400: "in 3d",
	}
	for seconds, want := range cases {
		if got := countdown(seconds); got != want {
			t.Errorf("%d: got %q, want %q", seconds, got, want)
		}
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	r, w := io.Pipe()
	must(0, r.Close())
	if Summary(w, Style{}, must(text.Summary(viewOf(sample.Cluster{}), 0))) == nil {
		t.Error("no error")
	}
}

func TestNoAllClearSpeaksForTheNamespacesLeftOut(t *testing.T) {
	db := sample.Pod("shop/db-0").OwnedBy("StatefulSet", "db").Label("app", "db").On("n").Ready()
	c := sample.Of(sample.Node("n"), sample.Node("gpu").Taint("gpu:NoSchedule"), db, sample.Pod("shop/train").Tolerate("gpu").On("gpu"))
	v := story.BeginWith(state.Options{Namespaces: []string{"other"}}, c).View()
	var out bytes.Buffer
	whatIf := func(p text.Proposal) error {
		p.Nodes = []string{"n"}
		return WhatIf(&out, Style{}, must(text.AnswerWhatIf(t.Context(), v, p, 0)))
	}
	must(0, errors.Join(
		Summary(&out, Style{}, must(text.Summary(v, 0))),
		BriefSummary(&out, Style{}, must(text.Summary(v, 0))),
		Node(&out, Style{}, must(text.ExplainNode(v, "n", 0))),
		Taint(&out, Style{}, must(text.ExplainTaint(v, "gpu", 0))),
		whatIf(text.Proposal{Taints: []string{"a:NoExecute"}}),
		whatIf(text.Proposal{Action: api.DrainNodes}),
		whatIf(text.Proposal{Action: api.LoseNodes}),
	))
	allClears := regexp.MustCompile(`(?im)^.*\b(no|0) (finding|pod|pending pod|workload).*$`).FindAllString(out.String(), -1)
	if len(allClears) < 7 {
		t.Fatalf("only %d all-clears in\n%s", len(allClears), &out)
	}
	for _, line := range allClears {
		if !strings.Contains(line, "namespace") {
			t.Errorf("%q speaks for every namespace", line)
		}
	}
}

func TestTheReportSaysWhatIsOverdueAndWhatIsAccepted(t *testing.T) {
	replica := func(name, owner string) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("Deployment", owner).TolerateFor("repair", 60).Created(story.Second(-3600)).On("n")
	}
	accept := state.Options{Accept: []state.Acceptance{{Kind: string(report.PodsBlocked), Workload: "a"}}}
	s := must(text.Summary(story.BeginWith(accept,
		sample.Node("n").TaintSince(story.Second(-60), "repair:NoExecute"),
		replica("web-1", "web"),
		replica("web-2", "web"),
		sample.Pod("a"),
		sample.Pod("b"),
	).At(40).View(), 0))
	var out bytes.Buffer
	must(0, errors.Join(Summary(&out, Style{}, s), BriefSummary(&out, Style{}, s)))
	for _, want := range []string{
		`default/web \(deployment\) +2 +due 40s ago`,
		`40s late +The deployment default/web is losing every replica`,
		`default/b +blocked .*\n +default/a +blocked \(accepted\)`,
	} {
		if !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("no %s in\n%s", want, &out)
		}
	}
}

func TestLikePodsShareARowUnderALimit(t *testing.T) {
	web := func(name string) sample.PodBuilder { return sample.Pod(name).OwnedBy("Deployment", "web") }
	s := must(text.Summary(viewOf(sample.Of(
		sample.Node("n").Taint("a:NoSchedule"),
		sample.Replicas(30, "web", web),
		web("web-big").Request("cpu", "99"),
		sample.Pod("x"),
		sample.Pod("y"),
	)), 0))
	for rows, want := range map[int]string{
		0: `(?s)default/web-1 +blocked.*default/web-30 +blocked`,
		3: `Pending pods \(33\)\n.*\n +default/web-1 and 29 more +blocked.*\n +default/x .*\n +default/y .*\n +\.\.\. and 1 more`,
	} {
		var out bytes.Buffer
		must(0, Summary(&out, Style{Rows: rows}, s))
		if !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("%d rows:\n%s", rows, &out)
		}
	}
}
