package text_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func gpuPool() sample.Cluster {
	app := func(name, owner string) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("Deployment", owner).Request("cpu", "1")
	}
	return sample.Of(
		sample.Node("general"),
		sample.Node("gpu-1").Label("gpu", "yes").TaintSince(story.Second(-60), "gpu=a100:NoSchedule"),
		sample.Node("gpu-2").Label("gpu", "yes").TaintSince(story.Second(-600), "gpu=h100:NoExecute"),
		sample.NodePool("spare").Label("pool", "spare").Taint("gpu=l4:NoSchedule").StartupTaint("warm:NoSchedule"),

		app("ml/train-1", "train").Tolerate("gpu=a100").On("gpu-1"),
		app("ml/train-2", "train").Tolerate("gpu=a100").On("general"),
		app("ml/done", "train").Tolerate("gpu=a100").On("gpu-1").Phase(corev1.PodSucceeded),
		app("shop/web-1", "web").TolerateFor("gpu", 30).On("general"),
		sample.Pod("ml/early").On("gpu-1"),
		app("ml/typo-1", "typo").Select("gpu", "yes").Tolerate("gpu=A100:NoSchedule"),
		app("ml/spare-1", "spare").Select("pool", "spare"),
		app("ml/lost-1", "lost").Select("pool", "none").Tolerate("retired=yes"),
		sample.DaemonSet(sample.Pod("watch/agent").Tolerate("")),
		sample.DaemonSet(sample.Pod("watch/logs")),
	)
}

func toleratorLine(w api.ToleratingWorkload) string {
	return fmt.Sprintln(w.Workload, w.Pods, w.PodsThere, taint.DescribeToleration(&w.Toleration), w.Unexpected)
}

func TestExplainTaint(t *testing.T) {
	catalogue := taint.NewCatalogue([]taint.Rule{{Key: "gpu", Class: taint.Dedicated, ReservedFor: []string{"ml"}}})
	e := story.Must(text.ExplainTaint(story.BeginWith(state.Options{Catalogue: catalogue}, gpuPool()).View(), "gpu", 0))

	if want := "It is on 2 nodes and 1 pool. 2 workloads tolerate it by its key, and 1 tolerates every key."; e.Summary != want {
		t.Errorf("got %q", e.Summary)
	}
	nodeLine := func(n api.TaintedNode) string { return n.Node + " " + n.String() }
	story.Listed(t, e.Nodes, nodeLine, "gpu-2 gpu=h100:NoExecute", "gpu-1 gpu=a100:NoSchedule")
	poolLine := func(p api.TaintedPool) string { return fmt.Sprintln(p.Name, p.Taint, p.Startup) }
	story.Listed(t, e.Pools, poolLine, "spare gpu=l4:NoSchedule false")
	story.Listed(t, e.Tolerating, toleratorLine,
		"web 1 0 gpu=*:NoExecute for 30s true",
		"train 2 1 gpu=a100:* false",
		"agent 0 0 *:* false",
	)
	story.Listed(t, e.Residents, func(w api.WorkloadPods) string { return w.ExamplePod }, "early")
	story.Listed(t, e.KeptOut, func(p api.SummaryPending) string { return p.Name }, "spare-1", "typo-1")
	exclusionLine := func(d api.SummaryExclusion) string { return fmt.Sprintln(d.Name, d.Taint.Value, d.Nodes, d.Pools) }
	story.Listed(t, e.ExcludedDaemonSets, exclusionLine,
		"logs a100 1 []", "logs h100 1 []", "logs l4 0 [spare]")
	story.Listed(t, e.NearMisses, func(m api.WorkloadNearMiss) string { return fmt.Sprintln(m.Workload, m.Kind) }, "typo case")
	story.Listed(t, e.FindingList, func(f api.Finding) string { return f.Message },
		"The deployment shop/web tolerates the taint gpu. It is reserved for the namespace ml.")
}

func TestExplainTaintNarrowsByValueAndEffect(t *testing.T) {
	v := story.Begin(gpuPool()).View()
	for spec, want := range map[string]string{
		"gpu=a100":            "[gpu-1] [] [train agent]",
		"gpu:NoExecute":       "[gpu-2] [] [web agent]",
		"gpu=l4:NoSchedule":   "[] [spare] [agent]",
		"warm":                "[] [spare] [agent]",
		"retired":             "[] [] [lost agent]",
		"gpu=b200:NoExecute":  "[] [] [web agent]",
		"gpu=b200:NoSchedule": `did you mean "gpu"`,
		"gpv":                 `did you mean "gpu"`,
		"gpu:Never":           "unknown effect",
		"=a100":               "name a taint",
	} {
		e, err := text.ExplainTaint(v, spec, 0)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(
				slice.Map(e.Nodes, func(n api.TaintedNode) string { return n.Node }),
				slice.Map(e.Pools, func(p api.TaintedPool) string { return p.Name }),
				slice.Map(e.Tolerating, func(w api.ToleratingWorkload) string { return w.Workload }))
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}

func TestExplainTaintSpeaksOnlyForTheNamespacesCovered(t *testing.T) {
	e := story.Must(text.ExplainTaint(story.BeginWith(state.Options{Namespaces: []string{"watch"}}, gpuPool()).View(), "gpu", 0))
	encoded := string(story.Must(json.Marshal(e)))
	unwanted := regexp.MustCompile(`"ml"|"shop"|null`)
	if !strings.Contains(e.Summary, "No workload in the namespaces covered") || unwanted.MatchString(encoded) {
		t.Error(encoded)
	}
}

func TestExplainATaintOnDevices(t *testing.T) {
	e := story.Must(text.ExplainTaint(story.Begin(
		sample.Node("n"),
		sample.GPUClass("example.com/gpu"),
		sample.GPUs("n", 2),
		sample.DeviceRule("r", "sick:NoSchedule", story.Opening).On("n"),
		sample.GPUClaim("hardy").Tolerate("sick").Template(), sample.GPUClaim("p"), sample.Pod("p").Tolerate("sick").Claiming(),
	).View(), "sick", 0))
	if e.Class != taint.Device || e.DeviceTaints[0].Devices != 2 || e.DeviceTaintRules[0].Name != "r" || len(e.Tolerating) > 0 {
		t.Errorf("%+v", e)
	}
	story.Listed(t, e.Claims, func(c api.ToleratingClaim) string { return c.Kind + " " + c.Name }, "ResourceClaimTemplate hardy")
	story.Listed(t, e.KeptOut, func(p api.SummaryPending) string { return p.Name }, "p")
}
