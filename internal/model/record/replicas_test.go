package record_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// namesakes returns pods whose workloads share namespaces, names and types, and have several templates each.
func namesakes(random *rand.Rand) (pods []*record.Pod) {
	for i := range 60 {
		pod := sample.Pod(fmt.Sprintf("team-%d/pod-%d", random.IntN(2), i)).Label("version", fmt.Sprint(random.IntN(3)))
		if kind := []string{"StatefulSet", "Job", ""}[random.IntN(3)]; kind != "" {
			pod = pod.OwnedBy(kind, fmt.Sprint("app-", random.IntN(2)))
		}
		pods = append(pods, record.NewPod(pod.Pod))
	}
	return pods
}

func TestPodsAreFoundByTemplateAndByWorkload(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		all := namesakes(random)
		x := record.GroupByTemplate(all[:30])
		for _, p := range all[30:] {
			x.Set(p.Template, append(x.Of(p.Template), p))
		}
		kept := slice.Filter(all, func(p *record.Pod) bool { return p.Labels.Get("version") != "0" })
		for _, p := range all {
			if !slices.Contains(kept, p) {
				x.Set(p.Template, nil)
			}
		}

		for _, p := range all {
			want := slice.Filter(kept, func(q *record.Pod) bool { return q.Template == p.Template })
			if got := x.Of(p.Template); !slices.Equal(got, want) {
				t.Errorf("seed %d: the template of %s has %d pods, want %d", seed, p.ID(), len(got), len(want))
			}
			found := 0
			for _, r := range x.OfWorkload(p.Workload) {
				found += len(r.Pods)
			}
			if want := slice.Count(kept, func(q *record.Pod) bool { return q.Workload == p.Workload }); found != want {
				t.Errorf("seed %d: %v has %d pods, want %d", seed, p.Workload, found, want)
			}
		}

		for _, p := range kept {
			x.Set(p.Template, nil)
		}
		if len(x) > 0 {
			t.Errorf("seed %d: %d namespaces are left without pods", seed, len(x))
		}
	}
}
