package alerts

import (
	"errors"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// These prefixes begin the text of alerts that nobody should act on.
const (
	demoPrefix = "[DEMO, not a real cluster] "
	dumpPrefix = "[SAVED DUMP, not a live cluster] "

	prefixTemplate = `{{ if eq $labels.source "demo" }}` + demoPrefix +
		`{{ else if eq $labels.source "file" }}` + dumpPrefix + `{{ end }}`
)

var sourcePrefixes = map[state.SourceKind]string{state.SourceDemo: demoPrefix, state.SourceFile: dumpPrefix}

// annotations takes plain text from the sidecar, and templates from the rules. A description ends with a command.
func (d *definition) annotations(prefix, description, contextFlag, runbookBase string) map[string]string {
	return map[string]string{
		"summary":     prefix + d.summary,
		"description": prefix + description + contextFlag,
		"runbook_url": runbookBase + d.name,
	}
}

// clusterPlaceholder stands for the cluster label's value in the name of a context.
const clusterPlaceholder = "{cluster}"

// SetKubeContext has each alert's command name a context.
func (s *Set) SetKubeContext(name string) error {
	example := strings.ReplaceAll(name, clusterPlaceholder, "x")
	if quote.Word(example) != example {
		return errors.New("want the name of a context, in letters, digits and _@%+=:,./-, where " +
			clusterPlaceholder + " stands for the cluster label")
	}
	s.kubeContext = name
	return nil
}

// contextFlag is empty if the context's name needs a cluster label and the alert has none.
func (s *Set) contextFlag(cluster string) string {
	needsCluster := strings.Contains(s.kubeContext, clusterPlaceholder)
	if s.kubeContext == "" || needsCluster && cluster == "" {
		return ""
	}
	return " --context " + strings.ReplaceAll(s.kubeContext, clusterPlaceholder, quote.Word(cluster))
}

// withCluster begins a part of a template in which the dot is the cluster label's value.
const withCluster = "{{ with or $labels.%%cluster%% $externalLabels.%%cluster%% }}"

// contextFlagTemplate is contextFlag for Prometheus to work out.
func (s *Set) contextFlagTemplate(scope placeholders) string {
	if !strings.Contains(s.kubeContext, clusterPlaceholder) {
		return s.contextFlag("")
	}
	name := strings.ReplaceAll(s.kubeContext, clusterPlaceholder, quote.WordTemplate)
	return fill(withCluster, scope) + " --context " + name + "{{ end }}"
}
