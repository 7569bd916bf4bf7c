package render

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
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
	v, out := viewOf(c), &bytes.Buffer{}
	errs := []error{Summary(out, style, must(text.Summary(v, 0)))}
	for _, n := range c.Nodes {
		errs = append(errs, Node(out, style, must(text.ExplainNode(v, n.Name, 0))),
			WhatIf(out, style, must(text.AnswerWhatIf(context.Background(), v, text.Proposal{Nodes: []string{n.Name}, Taints: []string{"a:NoExecute"}}, 0))))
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
			if line = strings.TrimSuffix(line, "\n"); width > 1 && widthOf(line) > width && !whole || strings.HasSuffix(line, " ") {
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
	coloured, bare := everything(t, c, Style{Width: 70, Color: true}), everything(t, c, Style{Width: 70})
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
		if strings.ContainsFunc(out, acts) || strings.Contains(out, "\nFORGED") || !strings.Contains(out, `x\x1b[2J\u009b\u202e\r\x7f\nFORGED`) {
			t.Errorf("%q", out)
		}
	}

	var out bytes.Buffer
	var back api.NodeExplanation
	must(0, JSON(&out, must(text.ExplainNode(viewOf(c), evil, 0))))
	if must(0, json.Unmarshal(out.Bytes(), &back)); strings.ContainsFunc(out.String(), acts) || back.Name != evil {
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
	for seconds, want := range map[int64]string{0: "now", 10: "in 10s", 230: "in 3m50s", 600: "in 10m", 3600: "in 1h", 3610: "in 1h0m10s", 3 * 86400: "in 3d"} {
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
