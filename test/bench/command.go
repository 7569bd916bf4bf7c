package main

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// command is a run of the exporter to its end.
type command struct {
	output []byte
	// cpu is in seconds. peak is in bytes, and is never below this process's own, which Linux lets a child inherit.
	cpu, peak float64
}

func runCommand(t *testing.T, wantCode int, args ...string) command {
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), harness.Binary(t), args...)
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != wantCode {
		t.Fatalf("%v should exit with %d: %v\n%s", cmd, wantCode, err, &complaints)
	}
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return command{
		output: output,
		cpu:    (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(),
		peak:   float64(usage.Maxrss) * 1024,
	}
}
