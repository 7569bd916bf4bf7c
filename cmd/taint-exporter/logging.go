package main

import (
	"io"
	"log/slog"

	"github.com/go-kit/log"
	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	sloggokit "github.com/tjhop/slog-gokit"
	"k8s.io/klog/v2"
)

const jsonFormat = "json"

type logFlags struct{ level, format string }

func (f *logFlags) addTo(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.Var(enum(&f.level, "info", "debug", "info", "warn", "error"), "log.level", "The lowest `LEVEL` that is logged: debug, info, warn or error.")
	flags.Var(enum(&f.format, "logfmt", "logfmt", jsonFormat), "log.format", "The log's `FORMAT`: logfmt or json.")
}

var logLevels = map[string]slog.Level{
	"debug": slog.LevelDebug,
	"info":  slog.LevelInfo,
	"warn":  slog.LevelWarn,
	"error": slog.LevelError,
}

// newLogger returns the one logger, which client-go then writes to as well.
func (f *logFlags) newLogger(w io.Writer) *slog.Logger {
	encode := log.NewLogfmtLogger
	if f.format == jsonFormat {
		encode = log.NewJSONLogger
	}
	level := logLevels[f.level]
	logger := slog.New(sloggokit.NewGoKitHandler(encode(log.NewSyncWriter(w)), level))
	// The informers' remarks repeat, less clearly, what the watcher logs once.
	verbosity := 4
	if level == slog.LevelDebug {
		verbosity = 0
	}
	klog.SetLoggerWithOptions(logr.FromSlogHandler(logger.Handler()).V(verbosity), klog.ContextualLogger(true))
	return logger
}
