package karpenter

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

const (
	gpu           = "nvidia.com/gpu"
	poolLabel     = "karpenter.sh/nodepool"
	capacityLabel = "karpenter.sh/capacity-type"
	familyLabel   = "karpenter.kwok.sh/instance-family"
)

// No pool or pod names the last family or the last zone, so NotIn never uses them all up.
var (
	families      = []string{"c", "m", "r", "x"}
	zones         = []string{"a", "b", "c", "d"}
	architectures = []string{"amd64", "arm64"}
	capacityTypes = []string{"on-demand", "spot"}
	coreCounts    = []int{1, 2, 4, 8}
)

func instanceType(family, architecture string, cores, gpus int) string {
	return fmt.Sprintf("%s.%d-%s-%d", family, cores, architecture, gpus)
}

// instanceTypes is the simulated cloud's catalogue: every combination, offered everywhere.
func instanceTypes() string {
	type offering struct {
		Price        float64
		Requirements []corev1.NodeSelectorRequirement
	}
	type entry struct {
		Name             string            `json:"name"`
		Architecture     string            `json:"architecture"`
		OperatingSystems []string          `json:"operatingSystems"`
		Resources        map[string]string `json:"resources"`
		Offerings        []offering        `json:"offerings"`
	}
	var offerings []offering
	for _, zone := range zones {
		for _, capacity := range capacityTypes {
			requirements := []corev1.NodeSelectorRequirement{in(corev1.LabelTopologyZone, zone), in(capacityLabel, capacity)}
			offerings = append(offerings, offering{1, requirements})
		}
	}
	var all []entry
	for _, family := range families {
		for _, architecture := range architectures {
			for _, cores := range coreCounts {
				for gpus := range 3 {
					resources := map[string]string{"cpu": fmt.Sprint(cores), "memory": "16Gi", gpu: fmt.Sprint(gpus)}
					name := instanceType(family, architecture, cores, gpus)
					all = append(all, entry{name, architecture, []string{"linux"}, resources, offerings})
				}
			}
		}
	}
	return string(story.Must(json.Marshal(all)))
}

func in(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
}
