package main

import (
	"encoding/json"
	"fmt"
	"os"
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
		name := fmt.Sprint("release-", i)
		pool := poolName(i%pools | 1)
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
	out := &report{w: os.Stdout}
	out.heading("Checking manifests")
	out.table("", "CPU", "Target")
	c.manyWorkloads(t, out)
	c.manyReplicas(t, out)
	out.conclude(t)
}

func (c *checking) manyWorkloads(t *testing.T, out *report) {
	cluster := "--from-file=" + plainShape.save(t, t.TempDir(), c.size).path
	objects, workloads, blocked := manifests(c.size)
	file := harness.WriteFile(t, "manifests.json", string(objects.Dump()))

	var reading, whole []float64
	for range c.starts {
		reading = append(reading, runCommand(t, 0, "report", "--output=json", cluster).cpu)
		check := runCommand(t, exitFindings, "check", "-f", file, "--output=json", cluster)
		whole = append(whole, check.cpu)

		var answer checkAnswer
		must(t, json.Unmarshal(check.output, &answer))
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

	name := fmt.Sprintf("`check` of %s workloads against %s, of `report`", count(workloads), sizeTitle(c.size))
	const limit = 2 // It reads the cluster too.
	out.ratio(name, median(whole), median(reading), limit)
}

// manyReplicas sees that the work grows in step with the replicas, where all fit on one node.
func (c *checking) manyReplicas(t *testing.T, out *report) {
	const factor = 10
	many := c.size * 4
	few := many / factor
	roomy := sample.Node("roomy").Has("cpu", fmt.Sprint(many)).Has("pods", fmt.Sprint(many))
	cluster := "--from-file=" + harness.WriteFile(t, "cluster.json", string(sample.Of(roomy).Dump()))

	cpu := map[int][]float64{}
	for range timedStarts {
		for _, replicas := range []int{few, many} {
			web := sample.Deployment(int32(replicas), sample.Pod("web").Request("cpu", "100m"))
			file := harness.WriteFile(t, "web.json", string(web.Dump()))
			check := runCommand(t, 0, "check", "-f", file, "--output=json", cluster)
			cpu[replicas] = append(cpu[replicas], check.cpu)

			var answer checkAnswer
			must(t, json.Unmarshal(check.output, &answer))
			if len(answer.Workloads) != 1 || answer.Workloads[0].Placed != replicas {
				t.Fatalf("check places %v of %d replicas", answer.Workloads, replicas)
			}
		}
	}
	name := fmt.Sprintf("`check` of %s replicas on one node, of %s", count(many), count(few))
	out.ratio(name, median(cpu[many]), median(cpu[few]), factor*linearCPU)
}

type checkAnswer struct{ Workloads []struct{ Placed int } }
