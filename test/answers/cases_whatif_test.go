package answers

import (
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

func TestWhatIfSituations(t *testing.T) {
	const (
		evict       = "what-if a repair:NoExecute"
		replacement = ".pods[*].replacement"
	)
	urgent := replica("web", "7").Priority(1000).On("a")
	database := replica("db-0", "1").OwnedBy("StatefulSet", "db").Mount("data").On("a")
	zones := of(node("a").InZone("1"), node("b").InZone("2"), sample.Disk("shop/data", "1"))
	check(t, []situation{
		{
			name:    "a replacement preempts",
			command: evict,
			want:    fields{replacement: "preempts", ".pods[*].victims[*].name": "filler-0"},
			cluster: of(node("a"), node("b"), urgent, replica("filler-0", "7").On("b")),
		},
		{
			name:    "the lowest pods that it can",
			command: evict,
			want:    fields{replacement: "preempts", ".pods[*].victims[*].name": "batch"},
			cluster: of(
				node("a"),
				node("b"),
				node("c"),
				urgent,
				replica("api", "7").Priority(10).On("b"),
				replica("batch", "7").On("c"),
			),
		},
		{
			name:    "and none if a node has room",
			command: evict,
			want:    fields{replacement: "fits"},
			cluster: of(node("a"), node("b"), node("c"), urgent, replica("filler-0", "7").On("b")),
		},

		{
			name:    "a volume leaves nowhere to go",
			command: evict,
			want:    fields{replacement: "nowhere"},
			cluster: of(zones, database),
		},
		{
			name:    "but for another node of its zone",
			command: evict,
			want:    fields{replacement: "fits"},
			cluster: of(zones, node("c").InZone("1"), sample.CSINode("c", 25), database),
		},
		{
			name:    "a claim that is not in the dump",
			command: evict,
			want:    fields{replacement: "unknown"},
			cluster: of(node("a"), node("b"), database),
		},
		{
			name:    "a template that names the node",
			command: evict,
			want:    fields{replacement: "evicted_again"},
			cluster: of(node("a"), node("b"), replica("web", "1").NamesNode("a")),
		},

		{
			name:    "freed room goes by priority",
			command: "what-if a hold-",
			want:    fields{".freedPods[*].name": "z a", ".freedPods[*].hasRoom": "true false"},
			cluster: of(node("a", "hold"), waiting("a", "6"), waiting("z", "6").Priority(1000)),
		},
		{
			name:    "then by age",
			command: "what-if a hold-",
			want:    fields{".freedPods[*].name": "z a", ".freedPods[*].hasRoom": "true false"},
			cluster: of(node("a", "hold"), waiting("a", "6"), waiting("z", "6").Created(ago(month)).Unschedulable("")),
		},
		{
			name:    "after the DaemonSets that come too",
			command: "what-if a hold-",
			want:    fields{".freedPods[?(@.name=='web')].hasRoom": "false"},
			cluster: of(node("a", "hold"), sample.DaemonSet(sample.Pod("agent").Request("cpu", "3")), waiting("web", "6")),
		},

		{
			name:    "a removal blocks nothing",
			command: "what-if b nvidia.com/gpu-",
			want:    fields{".freedPods": "[]", ".blockedPods": "[]", ".findings": "0"},
			cluster: of(fullNode("a"), node("b", gpu, "repair"), waiting("web", "1")),
		},
		{
			name:    "a full node frees nothing but its taint",
			command: "what-if b repair-",
			want:    fields{".blockedPods": "[]", ".findings": "0"},
			cluster: of(node("b", "repair"), replica("filler", "8").On("b"), node("c", "team=ml"), waiting("web", "1")),
		},
	})
}
