package main

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	versioncollector "github.com/prometheus/client_golang/prometheus/collectors/version"
	"github.com/prometheus/common/version"
	"github.com/prometheus/exporter-toolkit/web"
	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/exporter"
	"github.com/taint-exporter/taint-exporter/internal/output/events"
	"github.com/taint-exporter/taint-exporter/internal/output/journal"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

type serveFlags struct {
	source         *sourceFlags
	sidecar        *sidecarFlags
	web            *web.FlagConfig
	disableStatus  bool
	exposeStatus   bool
	disableJournal bool
	events         bool
	maxPodSeries   int
	retention      time.Duration
}

func serveCommand(env *environment) *cobra.Command {
	f := &serveFlags{}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve metrics, the status page and the API.",
		Args:  noArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return f.serve(cmd.Context(), env) },
	}
	f.source = addSourceFlags(cmd, env)
	f.sidecar = addSidecarFlags(cmd)
	f.web = addWebFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.exposeStatus, "web.expose-status", false, "Serve the status page and /api/v1 to other machines, and not only at localhost.")
	flags.BoolVar(&f.disableStatus, "web.disable-status", false, "Turn off the status page and /api/v1.")
	flags.BoolVar(&f.disableJournal, "log.disable-changes", false, "Do not log each taint change and eviction.")
	flags.BoolVar(&f.events, "events", false, "Put a Warning Event on pods that a taint blocks or is about to evict.")
	flags.IntVar(&f.maxPodSeries, "max-pod-series", 10000, "Keep each per-pod metric to `N` series. With 0 there are none.")
	flags.DurationVar(&f.retention, "counter-retention", state.DefaultRetention, "How long a counter outlives the taint key or namespace that it counts.")
	return cmd
}

// addWebFlags adds the flags that every exporter built on exporter-toolkit has.
func addWebFlags(cmd *cobra.Command) *web.FlagConfig {
	flags := cmd.Flags()
	config := &web.FlagConfig{
		WebListenAddresses: flags.StringArray("web.listen-address", []string{":10466"}, "Listen on this `ADDRESS`. Repeatable."),
		WebSystemdSocket:   flags.Bool("web.systemd-socket", false, "Listen on systemd's sockets instead (Linux only)."),
		WebConfigFile:      flags.String("web.config.file", "", "A `FILE` in exporter-toolkit's format that turns on TLS or basic auth."),
	}
	completeFlag(cmd, "web.config.file", fileNames)
	return config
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
	if f.events && source.client == nil {
		return usagef("--events needs a live cluster, not --demo or --from-file")
	}
	source.options.Retention = f.retention
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		versioncollector.NewCollector("taint_exporter"),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	sidecar, err := f.sidecar.prepare(source.config, registry, env.logger)
	if err != nil {
		return err
	}

	env.logger.Info("Starting "+program, "version", version.Version)
	tuneMemory(env.logger)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	view, err := interruptible(ctx, func() (func() state.View, error) { return source.follow(ctx) })
	if errors.Is(err, errInterrupted) {
		return nil
	}
	if err != nil {
		return err
	}
	if f.events {
		go events.NewWriter(source.client, events.DefaultTiming, registry, env.logger).Run(ctx, view)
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
	go sidecar.Run(ctx, view)
	return exporter.Serve(ctx, exporter.Options{
		View: view, Gatherers: []prometheus.Gatherer{metrics, registry},
		Web: f.web, DisableStatus: f.disableStatus, ExposeStatus: f.exposeStatus, Logger: env.logger,
	})
}
