package alerts_test

import (
	"testing"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/testkit/golden"
)

func TestGeneratedRules(t *testing.T) {
	const header = "# Generated from catalogue.go by `make generate`. For other settings, run `taint-exporter rules`.\n"
	golden.Check(t, "rules.yaml", []byte(header+ruleFile(t, load(t, "").Alerts, alerts.RuleOptions{})))
}

func TestGeneratedReferenceTable(t *testing.T) {
	golden.CheckTable(t, "../docs/reference/alerts.md", alerts.ReferenceTable())
}
