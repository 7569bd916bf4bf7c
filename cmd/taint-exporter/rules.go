package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/config"
)

const (
	plainRules    = "plain"
	operatorRules = "prometheusrule"
)

type rulesFlags struct {
	options             alerts.RuleOptions
	runbookBase, format string
	name, namespace     string
	labels              []string
}

func rulesCommand(env *environment) *cobra.Command {
	var f rulesFlags
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "Print the Prometheus alerting rules for the configuration.",
		Args:  noArgs,
		RunE:  func(*cobra.Command, []string) error { return f.print(env) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.options.JobSelector, "job-selector", "",
		"Label `MATCHERS` that choose the exporter's targets. By default job=\"taint-exporter\".")
	flags.StringVar(&f.options.ClusterLabel, "cluster-label", "", "The `NAME` of the label that tells clusters apart. By default cluster.")
	flags.StringVar(&f.runbookBase, "runbook-base", "", "The `URL` that each runbook_url starts with. By default the configuration's.")
	flags.BoolVar(&f.options.WithSidecar, "with-sidecar", false,
		"The exporter posts its alerts itself: print only the rules that report its failures.")
	flags.Var(enum(&f.format, plainRules, plainRules, operatorRules), "format",
		"The `FORMAT`: plain for a rule file, or prometheusrule for the Prometheus Operator.")
	flags.StringVar(&f.name, "object.name", "", "The PrometheusRule's `NAME`. By default "+program+".")
	flags.StringVar(&f.namespace, "object.namespace", "", "The PrometheusRule's `NAMESPACE`.")
	flags.StringArrayVar(&f.labels, "object.label", nil, "A label `NAME=VALUE` for the PrometheusRule. Repeatable.")
	return cmd
}

func (f *rulesFlags) print(env *environment) error {
	c, err := config.Load(env.configFile)
	if err != nil {
		return err
	}
	if f.runbookBase != "" {
		if err := c.Alerts.SetRunbookBase(f.runbookBase); err != nil {
			return usagef("--runbook-base: %w", err)
		}
	}
	rules, err := c.Alerts.RuleFile(f.options)
	if err != nil {
		return usageError{err}
	}
	if f.format == operatorRules {
		return f.printObject(env.stdout, rules)
	}
	if f.name != "" || f.namespace != "" || len(f.labels) > 0 {
		return usagef("the --object flags need --format %s", operatorRules)
	}
	_, err = env.stdout.Write(rules)
	return err
}

type prometheusRule struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Metadata   struct {
		Name      string            `yaml:"name"`
		Namespace string            `yaml:"namespace,omitempty"`
		Labels    map[string]string `yaml:"labels,omitempty"`
	} `yaml:"metadata"`
	Spec *yaml.Node `yaml:"spec"`
}

func (f *rulesFlags) printObject(w io.Writer, rules []byte) error {
	object := prometheusRule{APIVersion: "monitoring.coreos.com/v1", Kind: "PrometheusRule"}
	meta := &object.Metadata
	meta.Name = cmp.Or(f.name, program)
	meta.Namespace = f.namespace
	if len(validation.IsDNS1123Subdomain(meta.Name)) > 0 {
		return usagef("--object.name %q is not the name of an object", meta.Name)
	}
	if meta.Namespace != "" && len(validation.IsDNS1123Label(meta.Namespace)) > 0 {
		return usagef("--object.namespace %q is not the name of a namespace", meta.Namespace)
	}
	var err error
	meta.Labels, err = parseLabels("--object.label", f.labels, checkObjectLabel)
	if err != nil {
		return err
	}

	var document yaml.Node
	if err := yaml.Unmarshal(rules, &document); err != nil {
		return err
	}
	object.Spec = document.Content[0]
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(object), encoder.Close())
}

func checkObjectLabel(name, value string) error {
	problems := append(validation.IsQualifiedName(name), validation.IsValidLabelValue(value)...)
	if len(problems) > 0 {
		return fmt.Errorf("%q: %s", name+"="+value, strings.Join(problems, "; "))
	}
	return nil
}
