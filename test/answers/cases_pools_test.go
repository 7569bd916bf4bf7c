package answers

import (
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

func TestPoolsWithNoNode(t *testing.T) {
	research := func() sample.PodBuilder { return waiting("web", "1").Select("karpenter.sh/nodepool", "h100") }
	crowded := of(fullNode("a"), node("prod", "production"), waiting("web", "1"))
	check(t, []situation{
		{
			name:    "the pool's taint blocks",
			want:    verdict("blocked", "team"),
			says:    []string{"h100"},
			cluster: of(node("a"), sample.NodePool("h100").Taint("team=research:NoSchedule"), research()),
		},
		{
			name:    "its startup taint does not",
			want:    fields{".taints": "[]"},
			cluster: of(node("a"), sample.NodePool("h100").StartupTaint("node.cilium.io/agent-not-ready:NoExecute"), research()),
		},
		{
			name:    "a pool may add a node, so an old taint is not blamed",
			want:    verdict("no_room"),
			says:    []string{"general"},
			cluster: of(crowded, sample.NodePool("general")),
		},
		{
			name:    "but not one whose taint it does not tolerate",
			want:    verdict("partly_blocked", "production"),
			cluster: of(crowded, sample.NodePool("general").Taint("team=ml:NoSchedule")),
		},
	})
}
