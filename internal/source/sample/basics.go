package sample

// Case is a small cluster with the right answer about it.
type Case struct {
	Name    string
	Cluster Cluster
	// Want gives, for a selector such as taint_nodes{key="env"}, the sum of the
	// series that it selects; no series sum to zero.
	Want map[string]float64
}

// Basics returns the situations that every introduction to taints walks through.
func Basics() []Case {
	return []Case{{
		Name: "a toleration permits and does not attract",
		Cluster: Of(
			Node("node-1").Taint("env=special:NoSchedule"), Node("node-2"), Node("node-3"),
			Replicas(10, "whoami", func(name string) PodBuilder { return Pod(name).On("node-2") }),
			Pod("tolerant").Tolerate("env=special:NoSchedule").On("node-3"),
		),
		Want: map[string]float64{
			`taint_node_taints{}`: 1,
			`taint_nodes{key="env",value="special",effect="NoSchedule",class="custom"}`: 1,
			`taint_tolerating_pods{key="env",match="explicit"}`:                         1,
			`taint_tolerating_pods{key="env",match="wildcard"}`:                         0,
			`taint_node_pods{node="node-1"}`:                                            0,
			`taint_blocked_pods{}`:                                                      0,
		},
	}, {
		Name: "a GPU pod lacks the toleration",
		Cluster: Of(
			Node("gpu-1").Has("nvidia.com/gpu", "4").Taint("special=gpu:NoSchedule"), Node("cpu-1"),
			Pod("training").Request("nvidia.com/gpu", "1"),
		),
		Want: map[string]float64{
			`taint_pending_pods{verdict="blocked"}`:               1,
			`taint_blocked_pods{key="special",verdict="blocked"}`: 1,
		},
	}, {
		Name: "two taints of three are tolerated",
		Cluster: Of(
			Node("house").Taint("card:NoSchedule", "resident:NoSchedule", "pet:NoSchedule"), Node("street"),
			Pod("guest").Select("kubernetes.io/hostname", "house").Tolerate("card", "resident"),
		),
		Want: map[string]float64{
			`taint_blocked_pods{key="pet",verdict="blocked"}`: 1,
			`taint_blocked_pods{}`:                            1,
		},
	}, {
		Name: "PreferNoSchedule never blocks",
		Cluster: Of(
			Node("reluctant").Taint("spare:PreferNoSchedule"),
			Pod("web"),
		),
		Want: map[string]float64{
			`taint_node_taints{effect="PreferNoSchedule"}`: 1,
			`taint_pending_pods{verdict="blocked"}`:        0,
			`taint_blocked_pods{}`:                         0,
		},
	}, {
		Name: "NoSchedule leaves running pods alone",
		Cluster: Of(
			Node("node-1").Taint("maintenance:NoSchedule"),
			Replicas(2, "web", func(name string) PodBuilder { return Pod(name).On("node-1") }),
		),
		Want: map[string]float64{
			`taint_node_pods{key="maintenance",tolerated="false"}`: 2,
			`taint_pod_eviction_timestamp_seconds{}`:               0,
		},
	}}
}
