package text_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/files"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

// BenchmarkCheck gives the time to check 500 workloads as a share of the time to read the cluster. Its
// objects are as small as can be, which makes reading them as quick as can be.
func BenchmarkCheck(b *testing.B) {
	const nodes, podsEach = 5000, 30
	var parts []sample.Part
	for i := range nodes {
		node := sample.Node(fmt.Sprint("node-", i)).Has("cpu", "64").InZone(fmt.Sprint(i%3)).Label("pool", fmt.Sprint(i%20))
		if i%20 >= 15 {
			node.Taint(fmt.Sprintf("pool=%d:NoSchedule", i%20))
		}
		parts = append(parts, node)
		for j := range podsEach {
			app := fmt.Sprint("app-", (i*podsEach+j)%7500)
			pod := sample.Pod(fmt.Sprint(app, "-", i)).On(node.Name).OwnedBy("Deployment", app).Label("app", app).Request("cpu", "1")
			parts = append(parts, pod)
		}
	}
	saved := sample.Of(parts...).Dump()

	var manifests string
	for i := range 500 {
		name := fmt.Sprint("app-", i*20) // three in four are installed
		own := "labelSelector: {matchLabels: {app: " + name + "}}"
		kind := "Deployment"
		spec := "replicas: 20"
		pod := []string{
			"", "nodeSelector: {pool: '3'}", "nodeSelector: {pool: '17'}",
			"topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " +
				"topologyKey: " + corev1.LabelTopologyZone + ", " + own + "}]",
			"affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" +
				"topologyKey: " + corev1.LabelHostname + ", " + own + "}]}}",
		}[i%5]
		if i%25 == 0 {
			kind = "DaemonSet"
			spec = ""
		}
		manifests += workload(kind, name, spec, pod)
	}

	var reading, checking time.Duration
	for b.Loop() {
		start := time.Now()
		files := files.Files{Paths: []string{"-"}, Stdin: bytes.NewReader(saved)}
		view := story.Must(files.Cluster(time.Time{}, state.New(state.Options{}), func(string, int) {})).View
		reading += time.Since(start)
		start = time.Now()
		if c := check(b, view, manifests); c.Findings != 100 {
			b.Fatalf("%d findings", c.Findings)
		}
		checking += time.Since(start)
	}
	b.ReportMetric(checking.Seconds()/float64(b.N), "s/check")
	b.ReportMetric(checking.Seconds()/reading.Seconds(), "check/read")
}
