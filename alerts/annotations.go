package alerts

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/prometheus/common/helpers/templates"
)

// Remover says who takes a kind of taint off a node.
type Remover struct {
	// Exactly one of Key, Prefix and Suffix chooses the taints.
	Key, Prefix, Suffix string
	Class               string
	// Name is plain text, such as "Cilium".
	Name string
}

// placeholder matches <label>, <.label> and the named values in expand.
var placeholder = regexp.MustCompile(`<\.?[a-z_]+>`)

// expand turns a description into the template that Prometheus and the sidecar both execute.
func (d *definition) expand(removers []Remover) string {
	return placeholder.ReplaceAllStringFunc(d.description, func(found string) string {
		switch name := strings.Trim(found, "<>"); {
		case name == "time":
			// A time rather than an age: it is still true when the notification is read.
			return `{{ printf "%.0f" $value | humanizeTimestamp }}`
		case name == "percent":
			return `{{ humanizePercentage $value }}`
		case name == "remover":
			return removerTemplate(removers, d.removersOf)
		case name == "workload":
			// The API server restricts the characters of every other label here, but an owner
			// reference can name anything, chat markup and terminal escapes included.
			return `{{ reReplaceAll "[^A-Za-z0-9._-]" "_" $labels.workload }}`
		case name[0] == '.':
			return "$labels" + name
		default:
			return "{{ $labels." + name + " }}"
		}
	})
}

// removerTemplate looks the alert's key up among the removers of a class, first match first.
func removerTemplate(removers []Remover, class string) string {
	const unknown = "whoever set it"
	var b strings.Builder
	keyword := "if"
	for _, r := range removers {
		if r.Class != class {
			continue
		}
		name := r.Name
		switch {
		case name == "":
			name = unknown
		case strings.ContainsAny(name, "{}"):
			name = "{{ " + strconv.Quote(name) + " }}"
		}
		fmt.Fprintf(&b, "{{ %s %s }}%s", keyword, r.test(), name)
		keyword = "else if"
	}
	if b.Len() == 0 {
		return unknown
	}
	return b.String() + "{{ else }}" + unknown + "{{ end }}"
}

func (r Remover) test() string {
	switch {
	case r.Prefix != "":
		return fmt.Sprintf("match %q $labels.key", "^"+regexp.QuoteMeta(r.Prefix))
	case r.Suffix != "":
		return fmt.Sprintf("match %q $labels.key", regexp.QuoteMeta(r.Suffix)+"$")
	default:
		return fmt.Sprintf("eq $labels.key %q", r.Key)
	}
}

// templateData is what Prometheus gives an alert's template, as far as ours use it.
type templateData struct {
	Labels map[string]string
	Value  float64
}

// parseTemplate prepares a template as Prometheus would, with the few of its functions that expand uses.
func parseTemplate(name, text string) (*template.Template, error) {
	return template.New(name).Option("missingkey=zero").Funcs(template.FuncMap{
		"humanizeTimestamp":  templates.HumanizeTimestamp,
		"humanizePercentage": func(v float64) string { return fmt.Sprintf("%.4g%%", v*100) },
		"match":              regexp.MatchString,
		"reReplaceAll": func(pattern, replacement, s string) string {
			return regexp.MustCompile(pattern).ReplaceAllString(s, replacement)
		},
	}).Parse("{{ $labels := .Labels }}{{ $value := .Value }}" + text)
}
