package render

import (
	"fmt"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (p *printer) deviceTaints(taints []api.DeviceTaint, total int, now time.Time) {
	const header = "TAINT|DEVICES|NODES|AGE|CLAIMS TOLERATING IT|TOLERATING EVERYTHING|RULE"
	section(p, "Taints on devices", taints, total, header, func(t api.DeviceTaint) []cell {
		return []cell{
			{t.String(), when(t.BlockedPods > 0, alarm)},
			number(t.Devices),
			textCell(twoOf(t.ExampleNodes, t.Nodes)),
			age(t.AgedTaint, now),
			number(t.ToleratingClaims),
			numberIfAny(t.WildcardClaims),
			textCell(t.Rule),
		}
	})
}

func (p *printer) deviceRules(rules []api.DeviceTaintRule, total int) {
	section(p, "DeviceTaintRules", rules, total, "RULE|TAINT|DEVICES", func(r api.DeviceTaintRule) []cell {
		devices := number(r.Devices)
		switch {
		case r.EveryDevice:
			devices = cell{fmt.Sprintf("all %d: its selector is empty", r.Devices), alarm}
		case r.UndeterminedDevices > 0:
			devices.text += fmt.Sprintf(", and perhaps %d more", r.UndeterminedDevices)
		}
		return []cell{textCell(r.Name), textCell(r.Taint.String()), devices}
	})
}

func (p *printer) devices(s *api.Summary) {
	p.deviceTaints(s.DeviceTaints, s.Totals["deviceTaints"], s.At)
	p.deviceRules(s.DeviceTaintRules, s.Totals["deviceTaintRules"])
	const heading = "Pods that a rule would evict with the effect NoExecute"
	const header = "POD|EVICTED|NODE|RULE"
	section(p, heading, s.RehearsedEvictions, s.Totals["rehearsedEvictions"], header, func(e api.RehearsedEviction) []cell {
		return []cell{podName(e.PodRef), {countdown(e.AfterSeconds), caution}, textCell(e.Node), textCell(e.Rule)}
	})
}
