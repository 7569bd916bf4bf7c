package alerts_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/config"
)

var promtoolName = flag.String("promtool", "promtool", "the `name` of the program that tests the rules")

// ruleTest is one group of promtool's unit test format.
type ruleTest struct {
	Name     string        `yaml:"name"`
	Interval string        `yaml:"interval"`
	Series   []inputSeries `yaml:"input_series"`
	Alerts   []alertCheck  `yaml:"alert_rule_test,omitempty"`
	Queries  []queryCheck  `yaml:"promql_expr_test,omitempty"`
}

type inputSeries struct {
	Series string `yaml:"series"`
	Values string `yaml:"values"`
}

type alertCheck struct {
	At   string      `yaml:"eval_time"`
	Name string      `yaml:"alertname"`
	Want []wantAlert `yaml:"exp_alerts"`
}

type wantAlert struct {
	Labels      map[string]string `yaml:"exp_labels"`
	Annotations map[string]string `yaml:"exp_annotations"`
}

type queryCheck struct {
	At   string       `yaml:"eval_time"`
	Expr string       `yaml:"expr"`
	Want []wantSample `yaml:"exp_samples"`
}

type wantSample struct {
	Labels string  `yaml:"labels"`
	Value  float64 `yaml:"value"`
}

// promtool runs the tests against the rules, which it evaluates at the tests' own interval.
func promtool(t *testing.T, rules string, tests ...ruleTest) {
	t.Helper()
	text, err := yaml.Marshal(struct {
		Files    []string   `yaml:"rule_files"`
		Interval string     `yaml:"evaluation_interval"`
		Tests    []ruleTest `yaml:"tests"`
	}{[]string{write(t, rules)}, tests[0].Interval, tests})
	if err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(tool(t, *promtoolName), "test", "rules", write(t, string(text))).CombinedOutput(); err != nil {
		t.Errorf("promtool: %v\n%.6000s", err, out)
	}
}

// tool finds a program where `make tools` puts it, or else on the PATH.
func tool(t *testing.T, name string) string {
	t.Helper()
	for _, candidate := range []string{filepath.Join("..", ".tools", "bin", name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing: run `make tools`", name)
	}
	t.Skipf("%s is missing: run `make tools`", name)
	return ""
}

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, text string) *config.Config {
	t.Helper()
	c, err := config.Load(write(t, text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func ruleFile(t *testing.T, set *alerts.Set, o alerts.RuleOptions) string {
	t.Helper()
	text, err := set.RuleFile(o)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
