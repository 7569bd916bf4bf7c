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
	flags.Var(enum(&f.level, "info", "debug", "info", "warn", "error"), "log.level",
		"The lowest `LEVEL` that is logged: debug, info, warn or error.")
	flags.Var(enum(&f.format, "", "logfmt", jsonFormat), "log.format",
		"The log's `FORMAT`: logfmt or json. By default logfmt for serve, and else plain words.")
}

// newLogger returns the one logger, which client-go then writes to as well.
func (f *logFlags) newLogger(w io.Writer, forServer bool) *slog.Logger {
	w = log.NewSyncWriter(w)
	var level slog.Level
	_ = level.UnmarshalText([]byte(f.level)) // the flag takes only slog's own names
	var handler slog.Handler
	switch {
	case f.format == jsonFormat:
		handler = sloggokit.NewGoKitHandler(log.NewJSONLogger(w), level)
	case f.format == "logfmt" || forServer:
		handler = sloggokit.NewGoKitHandler(log.NewLogfmtLogger(w), level)
	default:
		handler = plainHandler{out: w, level: level}
	}
	// The informers' remarks repeat, less clearly, what the watcher logs once.
	verbosity := 4
	if level == slog.LevelDebug {
		verbosity = 0
	}
	klog.SetLoggerWithOptions(logr.FromSlogHandler(handler).V(verbosity), klog.ContextualLogger(true))
	return slog.New(handler)
}
