package files

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// sampleDump was written by the first release that had the dump command. Every later one must open it, so it never changes.
func sampleDump() string { return string(must(os.ReadFile("testdata/dump-v1.json"))) }

func readCluster(text string, at time.Time) (view state.View, log string, err error) {
	var logged bytes.Buffer
	f := stdin(strings.NewReader(text))
	f.Logger = slog.New(slog.NewTextHandler(&logged, nil))
	cluster, err := f.Cluster(at, state.New(state.Options{}), func(string, int) {})
	return cluster.View, logged.String(), err
}

func TestTheFirstReleasesDumpOpens(t *testing.T) {
	view, log, err := readCluster(sampleDump(), time.Time{})
	if err != nil || log != "" {
		t.Fatal(err, log)
	}
	if got := report.Of(view.Snapshot(), view.Now); len(got.Taints) != 16 || len(got.Countdowns) != 4 {
		t.Errorf("%d taints and %d countdowns", len(got.Taints), len(got.Countdowns))
	}
	// It has an empty list of the one, and objects of the other.
	for _, resource := range []string{"devicetaintrules", "daemonsets"} {
		if view.Resources[resource] != state.Available {
			t.Errorf("%s are unknown", resource)
		}
	}
}

func TestADumpIsJudgedAtItsOwnTime(t *testing.T) {
	const taken = "2026-12-30T03:53:40Z"
	// The clock of whoever took it may be behind the cluster's.
	for _, at := range []string{taken, "2026-12-30T03:50:00Z"} {
		view, _, err := readCluster(strings.Replace(sampleDump(), taken, at, 1), time.Time{})
		if err != nil || view.Now.Format(time.RFC3339) != at {
			t.Errorf("taken at %s: judged at %v, %v", at, view.Now, err)
		}
	}
	asked := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	if view, _, err := readCluster(sampleDump(), asked); err != nil || !view.Now.Equal(asked) {
		t.Errorf("with a time: judged at %v, %v", view.Now, err)
	}
}

func TestANewerDumpIsRefused(t *testing.T) {
	_, _, err := readCluster(strings.Replace(sampleDump(), "taint-exporter/v1", "taint-exporter/v2", 1), time.Time{})
	if err == nil || !strings.Contains(err.Error(), "standard input:1: this dump is in the format taint-exporter/v2") {
		t.Error(err)
	}
}

func TestADumpThatIsCutShortIsRefused(t *testing.T) {
	dump := strings.TrimSpace(sampleDump())
	for cut := range len(dump) {
		if dump[cut] != '\n' {
			continue
		}
		if _, _, err := readCluster(dump[:cut+1], time.Time{}); !errors.Is(err, errCutShort) {
			t.Errorf("cut after line %d: %v", countLines([]byte(dump[:cut+1])), err)
		}
	}
	withoutLastList := dump[:strings.LastIndex(dump, `{"apiVersion"`)]
	if got := readLogged(tree{"cluster.json": withoutLastList}.folder(t), ""); !errors.Is(got.err, errCutShort) {
		t.Errorf("in a folder: %v", got.err)
	}
}
