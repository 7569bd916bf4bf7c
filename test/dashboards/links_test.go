package dashboards_test

import (
	"net/url"
	"slices"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

func TestLinksAndFilters(t *testing.T) {
	t.Parallel()
	b := twoClusters(t)

	t.Run("every link leads to a choice that is on offer", func(t *testing.T) {
		b := b
		b.t = t
		followed := map[string]bool{}
		for _, page := range pages {
			v := b.open(page, url.Values{"cluster": {europe}})
			follow := func(config fieldConfig, cell string) {
				for _, link := range config.Links {
					page, chosen := v.resolve(link.URL, cell)
					if !slices.Equal(chosen["cluster"], []string{europe}) || !chosen.Has("datasource") || !chosen.Has("job") {
						t.Errorf("%s keeps only %v", link.URL, chosen)
					}
					if address := page + "?" + chosen.Encode(); !followed[address] {
						followed[address] = true
						b.open(page, chosen)
					}
				}
			}
			for _, p := range v.Panels {
				follow(p.FieldConfig.Defaults, "")
				if p.Type != "table" {
					continue
				}
				for _, r := range v.table(p).rows {
					for column, cell := range r.labels {
						follow(p.config(t, column), cell)
					}
				}
			}
		}
		if len(followed) < 30 {
			t.Errorf("only %d links were found", len(followed))
		}
	})

	click := func(page, title, column, cell string, link int) url.Values {
		v := b.open(page, url.Values{"cluster": {europe}})
		_, chosen := v.resolve(v.panel(t, title).config(t, column).Links[link].URL, cell)
		return chosen
	}
	b.expect(click("overview", "Taints that block pods", "Key", "efs.csi.aws.com/agent-not-ready", 0), screen{
		"scheduling/Blocked pods by taint": "efs.csi.aws.com/agent-not-ready: 2",
		"scheduling/Blocked workloads": lines(
			"Cluster | Pods | Longest | Namespace | Workload | Key | Verdict",
			europe+" | 2 | 35m | media | uploads | efs.csi.aws.com/agent-not-ready | blocked"),
	})
	b.expect(click("overview", "Taints that block pods", "Namespace", "ml", 0), screen{
		"scheduling/Blocked":               "2 (orange)",
		"scheduling/Rejected pods":         "0 (green)",
		"scheduling/Blocked pods by taint": lines(sample.GPUDriver+"/xid: 1", "special: 2"),
		"scheduling/DaemonSet gaps":        "Nothing to list",
	})
	b.expect(click("evictions", "Countdowns", "Node", "repair-1", 0), screen{
		"evictions/Next eviction":  "in 50m (yellow)",
		"evictions/Stranded pods":  "0 (green)",
		"evictions/Taint timeline": europe + " repair-1 key1:NoExecute: NoExecute (red)",
		"evictions/Taints on nodes, and the pods there that tolerate them": lines(
			"Cluster | Age | Tolerate | Do not | Node | Key | Taint value | Effect",
			europe+" | 10m | 2 | 0 | repair-1 | key1 | value1 | NoExecute"),
	})
	// Node series carry the namespace of the exporter's pod, and must not be filtered by it.
	b.expect(url.Values{"cluster": {europe}, "namespace": {"ingress"}, "node": {"dead-1"}}, screen{
		"evictions/Stranded pods": "1 (orange)",
		"evictions/Taint timeline": lines(
			europe+" dead-1 node.kubernetes.io/unreachable:NoExecute: NoExecute (red)",
			europe+" dead-1 node.kubernetes.io/unreachable:NoSchedule: NoSchedule (orange)"),
	})
}
