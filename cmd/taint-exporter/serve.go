package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	versioncollector "github.com/prometheus/client_golang/prometheus/collectors/version"
	"github.com/prometheus/common/version"
	"github.com/prometheus/exporter-toolkit/web"
	"github.com/spf13/cobra"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/exporter"
	"github.com/taint-exporter/taint-exporter/internal/config"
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
	flags.BoolVar(&f.exposeStatus, "web.expose-status", false,
		"Serve the status page and /api/v1 to other machines, and not only at localhost.")
	flags.BoolVar(&f.disableStatus, "web.disable-status", false, "Turn off the status page and /api/v1.")
	flags.BoolVar(&f.disableJournal, "log.disable-changes", false, "Do not log each taint change and eviction.")
	flags.BoolVar(&f.events, "events", false, "Put a Warning Event on pods that a taint blocks or is about to evict.")
	flags.IntVar(&f.maxPodSeries, "max-pod-series", 10000, "Keep each per-pod metric to `N` series. With 0 there are none.")
	flags.DurationVar(&f.source.options.Retention, "counter-retention", state.DefaultRetention,
		"How long a counter outlives the taint key or namespace that it counts.")
	return cmd
}

// addWebFlags adds the flags that every exporter built on exporter-toolkit has.
func addWebFlags(cmd *cobra.Command) *web.FlagConfig {
	flags := cmd.Flags()
	webConfig := &web.FlagConfig{
		WebListenAddresses: flags.StringArray("web.listen-address", []string{":10466"}, "Listen on this `ADDRESS`. Repeatable."),
		WebSystemdSocket:   flags.Bool("web.systemd-socket", false, "Listen on systemd's sockets instead (Linux only)."),
		WebConfigFile:      flags.String("web.config.file", "", "A `FILE` in exporter-toolkit's format that turns on TLS or basic auth."),
	}
	completeFlag(cmd, "web.config.file", fileNames)
	return webConfig
}

func (f *serveFlags) validate() error {
	if f.maxPodSeries < 0 {
		return usagef("--max-pod-series must not be negative")
	}
	if f.source.options.Retention <= 0 {
		return usagef("--counter-retention must be above zero")
	}
	return nil
}

func (f *serveFlags) serve(ctx context.Context, env *environment) error {
	// From the start, since a SIGHUP that nobody listens for ends the process.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)

	if err := f.validate(); err != nil {
		return err
	}
	source, err := f.source.open()
	if err != nil {
		return err
	}
	if f.events && source.client == nil {
		return usagef("--events needs a live cluster, not --demo or --from-file")
	}
	registry := newRegistry()
	sidecar := alerts.NewSidecar(registry, env.logger)
	if err := f.sidecar.configure(sidecar, source.config); err != nil {
		return err
	}

	env.logger.Info("Starting "+program, "version", version.Version)
	tuneMemory(env.logger)
	// The journal writes its last lines once the context has ended.
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	cluster, err := interruptible(ctx, func() (feed, error) { return source.follow(ctx) })
	if errors.Is(err, errInterrupted) {
		return nil
	}
	if err != nil {
		return err
	}
	// Only the sidecar can refuse a configuration, so it goes first.
	apply := func(c *config.Config) error {
		if err := f.sidecar.configure(sidecar, c); err != nil {
			return err
		}
		options := source.options
		c.Apply(&options)
		cluster.reconfigure(options)
		return nil
	}
	go newReloader(env.configFile, source.config, apply, registry, env.logger).run(ctx, hangups)
	go sidecar.Run(ctx, cluster.view)
	if f.events {
		go events.NewWriter(source.client, events.DefaultTiming, registry, env.logger).Run(ctx, cluster.view)
	}
	if !f.disableJournal {
		background.Go(func() { journal.Run(ctx, cluster.view, env.logger) })
	}
	return exporter.Serve(ctx, exporter.Options{
		View:          cluster.view,
		Gatherers:     []prometheus.Gatherer{collector.New(cluster.view, f.maxPodSeries), registry},
		Web:           f.web,
		DisableStatus: f.disableStatus,
		ExposeStatus:  f.exposeStatus,
		Logger:        env.logger,
	})
}

// newRegistry returns the registry for the metrics about the process, and not about the cluster.
func newRegistry() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		versioncollector.NewCollector("taint_exporter"),
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	return registry
}
