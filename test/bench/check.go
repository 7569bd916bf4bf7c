package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// checking holds what `check` adds to reading a cluster against the reading itself, which is nearly all of a `report`.
type checking struct{ size, starts int }

const (
	checkedReplicas = 3
	exitFindings    = 3
)

// manifests has a workload for every ten nodes. Two in three have spread or anti-affinity, and one in ten lacks its toleration.
func manifests(size int) (all sample.Cluster, workloads, blocked int) {
	var parts []sample.Part
	for i := range size / 10 {
		name, pool := fmt.Sprint("release-", i), poolName(i%pools|1)
		p := sample.Pod(team(i)+"/"+name).Label("app", name).Select("pool", pool).Request("memory", fmt.Sprint(64+i, "Mi"))
		switch i % 3 {
		case 1:
			p.Spec.TopologySpreadConstraints = overZones(name)
		case 2:
			p.Spec.Affinity = apartOnHosts(name)
		}
		if i%10 == 0 {
			blocked++
		} else {
			p.Tolerate(dedicatedKey + "=" + pool)
		}
		parts = append(parts, sample.Deployment(checkedReplicas, p))
	}
	return sample.Of(parts...), len(parts), blocked
}

func (c *checking) run(t *testing.T) {
	cluster := "--from-file=" + newDump(t, filepath.Join(t.TempDir(), "plain.json"), generate(c.size).writePlain).path
	objects, workloads, blocked := manifests(c.size)
	file := harness.WriteFile(t, "manifests.json", string(objects.Dump()))

	var reading, whole []float64
	for range c.starts {
		_, cpu := timeCommand(t, 0, "report", "--output=json", cluster)
		reading = append(reading, cpu)
		output, cpu := timeCommand(t, exitFindings, "check", "-f", file, "--output=json", cluster)
		whole = append(whole, cpu)

		var answer struct{ Workloads []struct{ Placed int } }
		must(t, json.Unmarshal(output, &answer))
		unplaced := 0
		for _, w := range answer.Workloads {
			if w.Placed == 0 {
				unplaced++
			}
		}
		if len(answer.Workloads) != workloads || unplaced != blocked {
			t.Fatalf("check places nothing of %d workloads in %d, want %d in %d", unplaced, len(answer.Workloads), blocked, workloads)
		}
	}

	out := &report{w: os.Stdout}
	out.heading("Checking manifests")
	out.table("", "CPU, of `report`", "Target")
	name := fmt.Sprintf("`check` of %s workloads against %s", count(workloads), sizeTitle(c.size))
	const limit = 2 // It reads the cluster too.
	check, read := median(whole), median(reading)
	out.row(name, out.mark(fmt.Sprintf("%s (%s / %s)", times(check/read), seconds(check), seconds(read)), name, check < limit*read), times(limit))
	out.conclude(t)
}

// timeCommand runs the exporter to its end, and returns its output and its seconds of CPU time.
func timeCommand(t *testing.T, wantCode int, args ...string) (output []byte, cpu float64) {
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), harness.Binary(t), args...)
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != wantCode {
		t.Fatalf("%v should exit with %d: %v\n%s", cmd, wantCode, err, &complaints)
	}
	return output, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}
