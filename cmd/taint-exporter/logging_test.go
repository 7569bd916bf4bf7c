package main

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
)

func TestPlainWarningsKeepEveryDetailAndEscapeIt(t *testing.T) {
	var out strings.Builder
	logger := slog.New(plainHandler{out: &out, level: slog.LevelInfo}).With("first_file", "a\x1b[2J.yaml")
	logger.Debug("Not shown")
	logger.Warn("Cannot read it", "files", 2, "err", errors.New("denied\nWarning: forged"))

	lines := strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
	if len(lines) != 2 || strings.Contains(out.String(), "\x1b") {
		t.Fatalf("want two lines with nothing raw in them, got %q", lines)
	}
	if !strings.HasPrefix(lines[0], "Warning: Cannot read it (first file: a") || !strings.HasSuffix(lines[0], ".yaml, files: 2)") {
		t.Errorf("the message is %q", lines[0])
	}
	if !strings.HasPrefix(lines[1], "  denied") {
		t.Errorf("the cause is %q", lines[1])
	}
}
