package schedule_test

import (
	"slices"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

func TestPlacedPodsUseUpCountersAndCapacity(t *testing.T) {
	// Each node has one partition of a device that spans both.
	spanning := sample.GPUs("a", 2).Partitioned(1, 1, 1)
	spanning.Spec.NodeName = nil
	spanning.Spec.PerDeviceNodeSelection = new(true)
	spanning.Spec.Devices[0].NodeName = new("a")
	spanning.Spec.Devices[1].NodeName = new("b")

	// There is enough for one pod, and not for two.
	for name, gpus := range map[string]sample.SliceBuilder{
		"partitions":              sample.GPUs("a", 2).Partitioned(3, 2, 2),
		"partitions on two nodes": spanning,
		"shares":                  sample.GPUs("a", 1).Shareable(nil),
	} {
		template := sample.GPUClaim("gpu").Needing("memory", "50Gi").Template()
		s := schedulerOf(sample.Node("a"), sample.Node("b"), sample.GPUClass(""), gpus, template)
		first := proposed(sample.Pod("first").ClaimingFrom("gpu"))
		second := proposed(sample.Pod("second").ClaimingFrom("gpu"))
		s.Fork()
		placed := []bool{s.Place(first).Node != nil, s.Place(second).Node != nil}
		s.Revert()
		placed = append(placed, s.Place(second).Node != nil)
		if !slices.Equal(placed, []bool{true, false, true}) {
			t.Errorf("%s: the first, the second, and the second after Revert are placed: %v", name, placed)
		}
	}
}
