package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func readProc(t *testing.T, path string) string {
	content, err := os.ReadFile("/proc/" + path)
	must(t, err)
	return string(content)
}

// procField returns the value of the first "name: value" line, or "".
func procField(t *testing.T, path, name string) string {
	for line := range strings.Lines(readProc(t, path)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func procBytes(t *testing.T, path, name string) float64 {
	kibibytes, err := strconv.ParseFloat(strings.TrimSuffix(procField(t, path, name), " kB"), 64)
	must(t, err)
	return kibibytes * 1024
}

// peakMemory returns the most that the process has had resident since it started, in bytes.
func peakMemory(t *testing.T, p *harness.Process) float64 {
	return procBytes(t, fmt.Sprint(p.PID(), "/status"), "VmHWM")
}

func cpuTime(t *testing.T, p *harness.Process) (total time.Duration) {
	const tick = 10 * time.Millisecond
	stat := readProc(t, fmt.Sprint(p.PID(), "/stat"))
	// User and system time are the twelfth and thirteenth fields after the name.
	for _, field := range strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])[11:13] {
		ticks, err := strconv.Atoi(field)
		must(t, err)
		total += time.Duration(ticks) * tick
	}
	return total
}

func commandLine(t *testing.T, p *harness.Process) []string {
	return strings.Split(strings.TrimSuffix(readProc(t, fmt.Sprint(p.PID(), "/cmdline")), "\x00"), "\x00")
}

func hardware(t *testing.T) string {
	return fmt.Sprintf("%d cores (%s, %s/%s) and %.0f GiB, shared with etcd and the API server; load average %s beforehand",
		runtime.NumCPU(), procField(t, "cpuinfo", "model name"), runtime.GOOS, runtime.GOARCH,
		procBytes(t, "meminfo", "MemTotal")/(1<<30), strings.Fields(readProc(t, "loadavg"))[0])
}
