package main

import (
	"context"
	"log/slog"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/config"
)

type sidecarFlags struct{}

func addSidecarFlags(*kingpin.CmdClause) *sidecarFlags { return &sidecarFlags{} }

// prepare checks the sidecar's settings before anything starts, and returns what runs it.
func (f *sidecarFlags) prepare(*config.Config, prometheus.Registerer, *slog.Logger) (func(context.Context, *collector.Collector), error) {
	return func(context.Context, *collector.Collector) {}, nil
}
