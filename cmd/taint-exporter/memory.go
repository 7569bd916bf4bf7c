package main

import (
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// The heap may grow by growthBytes before it is collected, within these shares of its size. It is
// mostly records that rarely change, so the least will do once it is large, but would slow the first list.
const (
	growthBytes  = 12 << 20
	leastPercent = 20
	mostPercent  = 40
)

// tuneMemory trades a little CPU for memory, and heeds the container's limit. GOGC and GOMEMLIMIT win.
func tuneMemory(logger *slog.Logger) {
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
	if _, err := memlimit.Set(memlimit.WithProvider(memlimit.FromCgroup)); err != nil {
		logger.Debug("Found no memory limit to heed", "err", err)
	}
}

// paceCollector sets the percentage now, and again after each collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(&live[0], func(struct{}) { paceCollector() }, struct{}{})
}

func gcPercent(liveBytes uint64) int {
	percent := int(100 * growthBytes / max(liveBytes, 1))
	return min(max(percent, leastPercent), mostPercent)
}

// limitGrowth is for a command that is about to simulate. Such a question should fit in a small container, as it does
// in the exporter, so the collector works harder as the heap nears that size. GOMEMLIMIT wins.
func limitGrowth() {
	const smallContainer = 200 << 20 // of 256 MiB, the rest being the program itself
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	// A cluster beyond the supported size needs more, and must not spend its time collecting.
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtime.GC()
	metrics.Read(live)
	debug.SetMemoryLimit(max(smallContainer, 4*int64(live[0].Value.Uint64())))
}
