package render

import (
	"fmt"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (p *printer) deviceTaints(taints []api.DeviceTaint, total int, now time.Time) {
	section(p, "Taints on devices", taints, total, "TAINT|DEVICES|NODES|AGE|CLAIMS|RULE", func(t api.DeviceTaint) []cell {
		tolerating := fmt.Sprint(t.ToleratingClaims, when(t.WildcardClaims > 0, fmt.Sprint("+", t.WildcardClaims)))
		return []cell{
			{t.String(), when(t.BlockedPods > 0, alarm)}, number(t.Devices), textCell(listOf(t.ExampleNodes[:min(len(t.ExampleNodes), 2)], t.Nodes)),
			age(t.AgedTaint, now), textCell(tolerating), textCell(t.Rule),
		}
	})
	if total > 0 {
		p.prose(indent, faint, "CLAIMS: those that tolerate it by its key + only by an empty key.")
	}
}

func (p *printer) deviceRules(rules []api.DeviceTaintRule, total int) {
	section(p, "DeviceTaintRules", rules, total, "RULE|TAINT|DEVICES", func(r api.DeviceTaintRule) []cell {
		devices := textCell(fmt.Sprint(r.Devices, when(r.UndeterminedDevices > 0, fmt.Sprintf(", and %d undetermined", r.UndeterminedDevices))))
		if r.EveryDevice {
			devices = cell{fmt.Sprintf("all %d: its selector is empty", r.Devices), alarm}
		}
		return []cell{textCell(r.Name), textCell(r.Taint.String()), devices}
	})
}

func (p *printer) devices(s *api.Summary) {
	p.deviceTaints(s.DeviceTaints, s.Totals["deviceTaints"], s.At)
	p.deviceRules(s.DeviceTaintRules, s.Totals["deviceTaintRules"])
	section(p, "Pods that a rule would evict with the effect NoExecute", s.RehearsedEvictions, s.Totals["rehearsedEvictions"], "POD|EVICTED|NODE|RULE",
		func(e api.RehearsedEviction) []cell {
			return []cell{podName(e.PodRef), {countdown(e.AfterSeconds), caution}, textCell(e.Node), textCell(e.Rule)}
		})
}
