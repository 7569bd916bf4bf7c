package alerts

import (
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// The external tests need internal/config, which imports this package. These are their ways in.

// Notice is an alert as it is posted.
type Notice = notice

// Evaluator returns the sidecar's evaluation, for a test to drive in simulated time. It returns what is firing.
// What fired before a restart is kept alive as a sender would keep it.
func Evaluator(set *Set, inherited []Notice) func(state.View) []Notice {
	e := newEvaluator(newSettings(set, nil))
	return func(view state.View) []Notice {
		latest := e.evaluate(health{View: view})
		var firing, kept []Notice
		own := map[model.Fingerprint]bool{}
		for _, n := range latest.notices {
			own[n.id] = true
			if n.firing() {
				firing = append(firing, n)
			}
		}
		for _, n := range inherited {
			if !own[n.id] && latest.uncertain.keepsAlive(n.Labels) {
				n.held = true
				kept = append(kept, n)
			}
		}
		inherited = kept
		return append(firing, kept...)
	}
}

// IsHeld reports a notice whose condition the exporter did not see.
func IsHeld(n Notice) bool { return n.held }

// KindOf returns the kind of finding behind an alert that is on and has no hold time, or "".
func KindOf(set *Set, name string) report.Kind {
	if d, err := set.find(name); err == nil && !d.off && d.hold == 0 {
		return d.kind
	}
	return ""
}

// ReferenceTable describes the default alerts in Markdown.
func ReferenceTable() string {
	var b strings.Builder
	b.WriteString("| Alert | Severity | Fires when | Threshold | For | One per | Note |\n|---|---|---|---|---|---|---|\n")
	for _, d := range catalogue() {
		hold := ""
		per := "cluster"
		if d.hold > 0 {
			hold = model.Duration(d.hold).String()
		}
		if len(d.onePer) > 0 {
			per = "`" + strings.Join(d.onePer, "`, `") + "`"
		}
		var notes []string
		if d.off {
			notes = append(notes, "off by default")
		}
		d.off = false
		if !d.inSidecar() {
			notes = append(notes, "rules only")
		}
		if !d.inRules() {
			notes = append(notes, "sidecar only")
		}
		fmt.Fprintf(&b, "| [%[1]s](../../alerts/runbooks/%[1]s.md) | %s | %s | %s | %s | %s | %s |\n",
			d.name, d.severity, d.summary, d.thresholdInWords(), hold, per, strings.Join(notes, "; "))
	}
	return b.String()
}

func (d *definition) thresholdInWords() string {
	if d.health != nil {
		return ""
	}
	if d.unit != duration {
		return fmt.Sprintf("`%s` above **%s**", d.kind, d.thresholdText())
	}
	format := map[report.Timing]string{
		report.OlderThan: "`%s` for **%s**",
		report.DueWithin: "`%s` due within **%s**",
		report.NewerThan: "`%s` in the last **%s**",
	}[d.kind.Timing()]
	return fmt.Sprintf(format, d.kind, model.Duration(d.thresholdDuration().Round(time.Second)))
}
