package main

import (
	"context"
	"sync"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	versioncollector "github.com/prometheus/client_golang/prometheus/collectors/version"
	"github.com/prometheus/common/version"
	"github.com/prometheus/exporter-toolkit/web"
	"github.com/prometheus/exporter-toolkit/web/kingpinflag"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/exporter"
	"github.com/taint-exporter/taint-exporter/internal/output/journal"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

type serveFlags struct {
	source         *sourceFlags
	sidecar        *sidecarFlags
	web            *web.FlagConfig
	disableStatus  bool
	disableJournal bool
	maxPodSeries   int
	retention      time.Duration
}

func serveCommand(app *kingpin.Application) command {
	clause := app.Command("serve", "Serve metrics, the status page and the API. This is the default command.").Default()
	f := &serveFlags{source: addSourceFlags(clause), web: kingpinflag.AddFlags(clause, ":10466")}
	clause.Flag("web.disable-status", "Turn off the status page and /api/v1.").BoolVar(&f.disableStatus)
	clause.Flag("log.disable-changes", "Do not log each taint change and eviction.").BoolVar(&f.disableJournal)
	clause.Flag("max-pod-series", "The most series in each per-pod metric. With 0 there are none.").Default("10000").IntVar(&f.maxPodSeries)
	clause.Flag("counter-retention", "How long a counter outlives the taint key or namespace that it counts.").
		Default(state.DefaultRetention.String()).DurationVar(&f.retention)
	f.sidecar = addSidecarFlags(clause)
	return command{clause, f.serve}
}

func (f *serveFlags) serve(ctx context.Context, env *environment) error {
	if f.maxPodSeries < 0 {
		return usagef("--max-pod-series must not be negative")
	}
	if f.retention <= 0 {
		return usagef("--counter-retention must be above zero")
	}
	source, err := f.source.open(env)
	if err != nil {
		return err
	}
	source.options.Retention = f.retention
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		versioncollector.NewCollector("taint_exporter"),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	runSidecar, err := f.sidecar.prepare(source.config, registry, env.logger)
	if err != nil {
		return err
	}

	env.logger.Info("Starting "+program, "version", version.Version)
	tuneMemory(env.logger)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var view func() state.View
	select {
	case <-ctx.Done():
		return nil
	case err := <-inBackground(func() (err error) {
		view, err = source.follow(ctx)
		return err
	}):
		if err != nil {
			return err
		}
	}
	if !f.disableJournal {
		var writing sync.WaitGroup
		writing.Go(func() { journal.Run(ctx, view, env.logger) })
		defer func() {
			stop()
			writing.Wait()
		}()
	}
	metrics := collector.New(view, f.maxPodSeries)
	go runSidecar(ctx, metrics)
	return exporter.Serve(ctx, exporter.Options{
		View: view, Gatherers: []prometheus.Gatherer{metrics, registry},
		Web: f.web, DisableStatus: f.disableStatus, Logger: env.logger,
	})
}
