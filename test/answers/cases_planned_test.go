package answers

import (
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

func TestWhichEvictionsArePlanned(t *testing.T) {
	lose := func(n sample.NodeBuilder) sample.Cluster {
		return of(node("a"), n.Unreachable(ago(3*time.Minute)), replica("web-0", "1").On(n.Name), replica("web-1", "1").On("a"))
	}
	cordoned := func(since time.Duration) sample.NodeBuilder {
		return node("b").Cordon().TaintSince(ago(since), cordon+":NoSchedule")
	}
	planned := fields{".countdowns[*].planned": "true"}
	unplanned := fields{".countdowns[*].planned": "false"}
	check(t, []situation{
		{
			name:    "a cordon after the node died",
			command: "report",
			cluster: lose(cordoned(time.Minute)),
			want:    unplanned,
		},
		{
			name:    "a cordon before",
			command: "report",
			cluster: lose(cordoned(10 * time.Minute)),
			want:    planned,
		},
		{
			name:    "a preemptible node",
			command: "report",
			cluster: lose(node("b").Label("cloud.google.com/gke-preemptible", "true")),
			want:    planned,
		},
		{
			name:    "a spot node",
			command: "report",
			cluster: lose(node("b").Label("karpenter.sh/capacity-type", "spot")),
			want:    planned,
		},
		{
			name:    "an on-demand node",
			command: "report",
			cluster: lose(node("b").Label("karpenter.sh/capacity-type", "on-demand")),
			want:    unplanned,
		},
	})
}
