package main

import (
	"io"
	"log/slog"

	"github.com/alecthomas/kingpin/v2"
	"github.com/go-kit/log"
	"github.com/go-logr/logr"
	sloggokit "github.com/tjhop/slog-gokit"
	"k8s.io/klog/v2"
)

type logFlags struct{ level, format string }

func addLogFlags(app *kingpin.Application) *logFlags {
	var f logFlags
	app.Flag("log.level", "Log only what is at least this severe: debug, info, warn or error.").
		Default("info").EnumVar(&f.level, "debug", "info", "warn", "error")
	app.Flag("log.format", "Format of the log: logfmt or json.").Default("logfmt").EnumVar(&f.format, "logfmt", "json")
	return &f
}

// newLogger returns the one logger, which client-go then writes to as well.
func (f *logFlags) newLogger(w io.Writer) *slog.Logger {
	encode := log.NewLogfmtLogger
	if f.format == "json" {
		encode = log.NewJSONLogger
	}
	level := map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}[f.level]
	logger := slog.New(sloggokit.NewGoKitHandler(encode(log.NewSyncWriter(w)), level))
	// The informers' remarks repeat, less clearly, what the watcher logs once.
	verbosity := 4
	if level == slog.LevelDebug {
		verbosity = 0
	}
	klog.SetLoggerWithOptions(logr.FromSlogHandler(logger.Handler()).V(verbosity), klog.ContextualLogger(true))
	return logger
}
