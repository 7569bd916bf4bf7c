package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
)

// plainHandler writes for a person who has run a command, where logfmt is for a log store:
//
//	Warning: The message (files: 3)
//	  the error behind it
type plainHandler struct {
	out   io.Writer
	level slog.Level
	attrs []slog.Attr
}

var levelPrefixes = map[slog.Level]string{
	slog.LevelWarn:  "Warning: ",
	slog.LevelError: "Error: ",
}

func (h plainHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h plainHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

func (h plainHandler) WithGroup(string) slog.Handler { return h }

func (h plainHandler) Handle(_ context.Context, record slog.Record) error {
	attrs := slices.AppendSeq(slices.Clone(h.attrs), record.Attrs)
	var details []string
	cause := ""
	for _, attr := range attrs {
		value := attr.Value.Resolve().String()
		if attr.Key == "err" {
			cause = value
		} else {
			details = append(details, strings.ReplaceAll(attr.Key, "_", " ")+": "+value)
		}
	}

	line := levelPrefixes[record.Level] + record.Message
	if len(details) > 0 {
		line += " (" + strings.Join(details, ", ") + ")"
	}
	// Messages and errors quote files and servers.
	text := quote.Text(line)
	if cause != "" {
		text += "\n  " + quote.Text(cause)
	}
	_, err := fmt.Fprintln(h.out, text)
	return err
}
