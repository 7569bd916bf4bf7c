package text

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/eviction"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

func TestEveryReasonAndCauseHasWords(t *testing.T) {
	for code := schedule.NoReason + 1; code < schedule.ReasonCodes; code++ {
		if got := reasonText(schedule.Reason{Code: code, Name: "x"}); got == "" || strings.Contains(got, "%!") {
			t.Errorf("reason %d: %q", code, got)
		}
	}
	for code := record.NoRefusal + 1; code < record.RefusalCodes; code++ {
		if got := poolRefusalText(record.Refusal{Code: code, Name: "x"}); got == "" || strings.Contains(got, "%!") {
			t.Errorf("refusal %d: %q", code, got)
		}
	}
	for kind := range explain.CauseKinds {
		e := &explain.Pod{Cause: explain.Cause{Kind: kind}, Pending: &explain.Pending{}}
		e.Pod = record.NewPod(sample.Pod("p").Pod)
		e.Timer = &eviction.Timer{}
		e.StrandReason = report.ToleratesForever
		if got := (&question{}).causeText(e); !strings.HasSuffix(got, ".") || strings.Contains(got, "%!") {
			t.Errorf("cause %d: %q", kind, got)
		}
	}
	if i := slices.Index(tolerateWhen[:], ""); i >= 0 {
		t.Errorf("condition %d has no words", i)
	}
	for _, k := range report.Kinds {
		f := report.Finding{Kind: k.Kind, Holder: &report.Holder{}, Violation: &report.Violation{}}
		if got := findingText(f); got == terms.FindingKinds.Of(k.Kind).Meaning {
			t.Errorf("%s has no message of its own", k.Kind)
		}
	}
}

// The compiler does not check that a switch on types leaves none out.
func TestEveryNoteAndFixHasWords(t *testing.T) {
	words := sourceOf(t, "*.go")
	facts := regexp.MustCompile(`func \((\w+)\) is(?:Note|Fix)\(\)`).FindAllStringSubmatch(sourceOf(t, "../../facts/explain/*.go"), -1)
	if len(facts) == 0 {
		t.Fatal("no notes and no fixes")
	}
	for _, fact := range facts {
		if !strings.Contains(words, "case explain."+fact[1]+":") {
			t.Errorf("%s has no words", fact[1])
		}
	}
}

func sourceOf(t *testing.T, pattern string) string {
	files, _ := filepath.Glob(pattern)
	var all strings.Builder
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		all.Write(source)
	}
	return all.String()
}
