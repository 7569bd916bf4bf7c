package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// What needs attention is the exporter's to say: these panels only count and list its findings.

const (
	subjectFindings = "taint_subject_findings"
	// These two have what the alerts read: nothing that is planned, and only from replicas that are synced.
	findingValue = "taint_finding_value"
	findingCause = "taint_finding_cause"
)

func ofKind(kinds ...report.Kind) string {
	if len(kinds) == 1 {
		return fmt.Sprintf("kind=%q", kinds[0])
	}
	names := slice.Strings(kinds)
	return fmt.Sprintf("kind=~%q", strings.Join(names, "|"))
}

func meaning(kind report.Kind) string { return terms.FindingKinds.Of(kind).Meaning }

// findingTile counts some kinds of findings, in the colour of the first kind's severity.
// Given matchers, it reads the same findings by their subjects.
func findingTile(title, help string, kinds []report.Kind, matchers ...string) tile {
	metric := "taint_findings"
	if matchers != nil {
		metric = subjectFindings
	}
	colour := orange
	if slices.Contains(report.Kinds, report.KindInfo{Kind: kinds[0], Severity: report.Critical}) {
		colour = red
	}
	return tile{
		title: title,
		help:  help + " What is planned or accepted is left out.",
		expr:  total(series(metric, append([]string{ofKind(kinds...)}, matchers...)...)),
		steps: aboveZero(colour),
	}
}

func severityTile(title string, severity report.Severity, colour string) tile {
	return tile{
		title: title,
		help: fmt.Sprintf("Findings of the severity %s, which they take on at the configured thresholds. "+
			"Each pod, workload or taint counts as one.", severity),
		expr:  total(series("taint_findings", fmt.Sprintf("severity=%q", severity))),
		steps: aboveZero(colour),
	}
}

func losingTile(matchers ...string) tile {
	return findingTile("Losing all pods", meaning(report.LosingAllReplicas), []report.Kind{report.LosingAllReplicas}, matchers...)
}

func rejectedTile(matchers ...string) tile {
	return findingTile("Rejected pods", "Failed pods that the kubelet refused over a taint that is still on the node.",
		[]report.Kind{report.PodsRejected}, matchers...)
}

func findingList(title, help, severity string) list {
	return list{
		title: title,
		help:  help + " Run taint-exporter explain on a subject for the cause and the fix." + shortKeysHelp,
		columns: []column{
			countColumn("Count", dedup("kind, severity, namespace, subject, key", series(subjectFindings, severity))),
			{title: "Severity", label: "severity", width: 85, hues: severityHues},
			{title: "Finding", label: "kind", width: 185},
			namespaceColumn.withMinWidth(140),
			{title: "Subject", label: "subject", minWidth: 385},
			keyColumn.unlinked().short(240),
		},
		sortBy: "Severity", thenBy: "Finding",
	}
}

const stuckHelp = "Blocking startup and disruption taints, and cordons, that are older than their configured thresholds."

func stuckTaints() list {
	due := fmt.Sprintf(`label_replace(%s, "node", "$1", "subject", "node/(.+)")`, series(subjectFindings, `subject=~"node/.+"`))
	stuck := fmt.Sprintf("%s and on (cluster, kind, node, key) %s", series(findingValue, `key!=""`), due)
	since := dedupEarliest("node, key, zone, pool", stuck)
	return list{
		title:   "Nodes with a stuck taint",
		help:    stuckHelp + " Run taint-exporter explain node NAME to see who should remove one." + shortKeysHelp,
		height:  shortHeight,
		columns: []column{ageColumn("Age", since), nodeColumn, keyColumn.short(260), zoneColumn, poolColumn},
		sortBy:  "Age", descending: true,
	}
}
