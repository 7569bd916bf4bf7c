package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/config"
)

// configPollInterval is how often the configuration file is read. Reading it by its path notices every kind of
// change, the swap of a ConfigMap's symlink too, which a watch on the file would miss.
const configPollInterval = 2 * time.Second

// A reloader keeps the running configuration equal to its file, as long as the file is valid.
type reloader struct {
	path string
	// apply changes nothing if it fails.
	apply  func(*config.Config) error
	logger *slog.Logger

	successful  prometheus.Gauge
	lastSuccess prometheus.Gauge

	inUse    reading
	previous reading // that of the last poll
	// failure is the error of the last attempt, or empty.
	failure string
}

// A reading is the file's text, or why it cannot be read.
type reading struct{ text, problem string }

func newReloader(
	path string, inUse *config.Config, apply func(*config.Config) error, registry prometheus.Registerer, logger *slog.Logger,
) *reloader {
	r := &reloader{
		path:        path,
		apply:       apply,
		logger:      logger,
		successful:  collector.Named("taint_exporter_config_last_reload_successful").NewGauge(),
		lastSuccess: collector.Named("taint_exporter_config_last_reload_success_timestamp_seconds").NewGauge(),
	}
	registry.MustRegister(r.successful, r.lastSuccess)
	r.recordSuccess(reading{text: inUse.Text})
	r.previous = r.inUse
	return r
}

// run reloads on each signal, and when the file has changed, until the context ends.
func (r *reloader) run(ctx context.Context, signals <-chan os.Signal) {
	canReread := r.canReread()
	ticker := time.NewTicker(configPollInterval)
	defer ticker.Stop()
	if !canReread {
		ticker.Stop()
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			r.poll()
		case <-signals:
			if !canReread {
				r.logger.Warn("There is nothing to reload: --config.file names no regular file")
				continue
			}
			r.failure = "" // whoever asked is told the outcome, even if it is the same again
			r.reload(r.read())
		}
	}
}

// canReread is false for a pipe, whose second reading would be empty, and so pass for the defaults.
func (r *reloader) canReread() bool {
	if r.path == "" {
		return false
	}
	info, err := os.Stat(r.path)
	return err != nil || info.Mode().IsRegular()
}

func (r *reloader) read() reading {
	text, err := os.ReadFile(r.path)
	if err != nil {
		return reading{problem: err.Error()}
	}
	return reading{text: string(text)}
}

// poll takes a change only once it has lasted for two readings, since a file that is half written may be valid.
// It repeats an attempt that failed, since a certificate that the file names may arrive after it.
func (r *reloader) poll() {
	current := r.read()
	settled := current == r.previous
	r.previous = current
	if settled && (current != r.inUse || r.failure != "") {
		r.reload(current)
	}
}

func (r *reloader) reload(file reading) {
	err := r.load(file)
	if err == nil {
		r.recordSuccess(file)
		r.logger.Info("Reloaded the configuration", "file", r.path)
		return
	}
	r.successful.Set(0)
	if err.Error() != r.failure {
		r.logger.Error("Cannot reload the configuration, so the one before stays in use", "err", err)
	}
	r.failure = err.Error()
}

func (r *reloader) load(file reading) error {
	if file.problem != "" {
		return errors.New(file.problem)
	}
	// A generator that fails leaves an empty file, and the defaults would drop the Alertmanagers without a word.
	if file.text == "" && r.inUse.text != "" {
		return errors.New(r.path + ": the file has become empty; for the defaults, write {}")
	}
	c, err := config.Parse(r.path, []byte(file.text))
	if err != nil {
		return err
	}
	return r.apply(c)
}

func (r *reloader) recordSuccess(file reading) {
	r.inUse = file
	r.failure = ""
	r.successful.Set(1)
	r.lastSuccess.SetToCurrentTime()
}
