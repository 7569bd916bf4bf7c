package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"github.com/taint-exporter/taint-exporter/internal/config"
)

const (
	firstConfig  = "taints: [{key: a, class: startup}]"
	secondConfig = "taints: [{key: b, class: startup}]"
	// reloadsWithin is the promise in docs/operating/deploying.md.
	reloadsWithin = 5 * time.Second
)

// A reloadScene is a running reloader, in a bubble of fake time.
type reloadScene struct {
	*reloader
	t       *testing.T
	signals chan os.Signal

	mu      sync.Mutex
	log     strings.Builder
	applied []string
	refusal error
}

// Write takes the reloader's log.
func (s *reloadScene) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(p)
}

func (s *reloadScene) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

func (s *reloadScene) refuse(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusal = err
}

func (s *reloadScene) appliedTexts() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.applied)
}

func inReloadScene(t *testing.T, path string, play func(*reloadScene)) {
	synctest.Test(t, func(t *testing.T) {
		s := &reloadScene{t: t, signals: make(chan os.Signal)}
		apply := func(c *config.Config) error {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.refusal == nil {
				s.applied = append(s.applied, c.Text)
			}
			return s.refusal
		}
		logger := slog.New(slog.NewTextHandler(s, nil))
		s.reloader = newReloader(path, &config.Config{Text: firstConfig}, apply, prometheus.NewRegistry(), logger)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go s.run(ctx, s.signals)
		play(s)
	})
}

func configFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(firstConfig), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (s *reloadScene) write(text string) {
	if err := os.WriteFile(s.path, []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func (s *reloadScene) wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (s *reloadScene) hangUp() {
	s.signals <- syscall.SIGHUP
	synctest.Wait()
}

func (s *reloadScene) value(gauge prometheus.Gauge) float64 {
	var metric dto.Metric
	if err := gauge.Write(&metric); err != nil {
		s.t.Fatal(err)
	}
	return metric.GetGauge().GetValue()
}

func (s *reloadScene) expect(successful float64, errorsLogged int, applied ...string) {
	s.t.Helper()
	if got := s.value(s.successful); got != successful {
		s.t.Errorf("successful is %v, want %v", got, successful)
	}
	if got := strings.Count(s.logged(), "level=ERROR"); got != errorsLogged {
		s.t.Errorf("want %d errors in the log:\n%s", errorsLogged, s.logged())
	}
	if !slices.Equal(s.appliedTexts(), applied) {
		s.t.Errorf("applied %q, want %q", s.appliedTexts(), applied)
	}
}

func TestAChangeIsAppliedOnceAndASignalAtOnce(t *testing.T) {
	inReloadScene(t, configFile(t), func(s *reloadScene) {
		s.wait(time.Minute)
		s.expect(1, 0)
		s.write(secondConfig)
		s.wait(reloadsWithin)
		s.expect(1, 0, secondConfig)
		s.write(firstConfig)
		s.hangUp()
		s.expect(1, 0, secondConfig, firstConfig)
		hungUp := time.Now()
		s.wait(time.Minute)
		s.expect(1, 0, secondConfig, firstConfig)
		if got := s.value(s.lastSuccess); got != float64(hungUp.Unix()) {
			s.t.Errorf("the last success was at %v, want %v", got, hungUp.Unix())
		}
	})
}

func TestAFileThatIsBeingWrittenIsNotTakenForTheDefaults(t *testing.T) {
	inReloadScene(t, configFile(t), func(s *reloadScene) {
		s.write("")
		s.wait(configPollInterval)
		s.write(secondConfig)
		s.wait(reloadsWithin)
		s.expect(1, 0, secondConfig)
	})
}

func TestABrokenOrMissingFileChangesNothing(t *testing.T) {
	inReloadScene(t, configFile(t), func(s *reloadScene) {
		started := s.value(s.lastSuccess)
		s.write("taints: [{key: a, class: start-up}]")
		s.wait(time.Minute)
		s.expect(0, 1)
		s.hangUp()
		s.expect(0, 2)
		if err := os.Remove(s.path); err != nil {
			s.t.Fatal(err)
		}
		s.wait(time.Minute)
		s.expect(0, 3)
		if log := s.logged(); !strings.Contains(log, "config.yaml:1: taints[0]") || !strings.Contains(log, "no such file") {
			s.t.Errorf("the log does not name the causes:\n%s", log)
		}
		if s.value(s.lastSuccess) != started {
			s.t.Error("a failure moved the time of the last success")
		}
		// Taking the mistake back is a success, though the text is the one in use.
		s.write(firstConfig)
		s.wait(reloadsWithin)
		s.expect(1, 3, firstConfig)
	})
}

func TestAFileThatCouldNotBeAppliedIsTriedAgain(t *testing.T) {
	inReloadScene(t, configFile(t), func(s *reloadScene) {
		s.refuse(errors.New("the certificate is not there yet"))
		s.write(secondConfig)
		s.wait(time.Minute)
		s.expect(0, 1)
		s.refuse(nil)
		s.wait(reloadsWithin)
		s.expect(1, 1, secondConfig)
	})
}

func TestOnlyARegularFileIsReadAgain(t *testing.T) {
	// Like a pipe that has been read, the null device gives an empty text.
	for _, path := range []string{"", os.DevNull} {
		inReloadScene(t, path, func(s *reloadScene) {
			s.wait(time.Minute)
			s.hangUp()
			s.expect(1, 0)
			if !strings.Contains(s.logged(), "nothing to reload") {
				s.t.Errorf("the signal got no answer:\n%s", s.logged())
			}
		})
	}
}

func TestAFileThatBecomesEmptyChangesNothing(t *testing.T) {
	inReloadScene(t, configFile(t), func(s *reloadScene) {
		s.write("")
		s.wait(reloadsWithin)
		s.expect(0, 1)
		s.write("{}")
		s.wait(reloadsWithin)
		s.expect(1, 1, "{}")
	})
}
