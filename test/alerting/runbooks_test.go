package alerting_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

var (
	shellBlock  = regexp.MustCompile("(?s)```sh\n(.*?)```")
	kindMatcher = regexp.MustCompile(`kind="(\w+)"`)
	variable    = regexp.MustCompile(`\$([A-Z]+)`)
)

// Runs the command in each alert's description, then every command of its runbook, in order.
func TestCommandsInDescriptionsAndRunbooksWork(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	for name, path := range map[string]string{
		"taint-exporter": harness.Binary(t), "kubectl": harness.Tool(t, "kubectl"), "amtool": harness.Tool(t, "amtool"),
	} {
		if err := os.Symlink(path, filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	alertmanager := harness.StartAlertmanager(t, quietConfig)
	exporter := harness.StartExporter(t, "--demo", "--alertmanager.url="+alertmanager.URL)
	exporter.AwaitReady(t)
	cache := t.TempDir()

	for alert, command := range descriptionCommands(t) {
		t.Run(alert, func(t *testing.T) {
			runbook, err := fs.ReadFile(alerts.Runbooks(), alert+".md")
			if err != nil {
				t.Fatal(err)
			}
			var script strings.Builder
			for _, block := range shellBlock.FindAllStringSubmatch(string(runbook), -1) {
				script.WriteString(block[1])
			}
			if script.Len() == 0 {
				t.Error("the runbook has no command")
			}
			for _, used := range variable.FindAllStringSubmatch(script.String(), -1) {
				if !strings.Contains(string(runbook), "`"+used[1]+"`") {
					t.Errorf("the runbook uses %s without saying what to set it to", used[0])
				}
			}

			name := strings.ToLower(alert)
			plane(t).Apply(t,
				sample.Node(name).Cordon().Taint("example.com/key:NoExecute"),
				sample.Pod(name+"/web").TolerateFor("example.com/key", 3600).On(name),
				sample.DaemonSet(sample.Pod(name+"/agent").Select("pool", "none")))
			result := harness.Run(t, "env", "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"),
				"KUBECONFIG="+plane(t).Kubeconfig, "KUBECACHEDIR="+cache,
				"NODE="+name, "NAMESPACE="+name, "POD=web", "DAEMONSET=agent", "KEY=example.com/key", "ACCOUNT=default", "JOB=taints",
				"FILE="+harness.WriteFile(t, "config.yaml", ""), "EXPORTER="+exporter.URL, "ALERTMANAGER="+alertmanager.URL,
				"bash", "-euxo", "pipefail", "-c", "exec 2>&1\n"+command+"\n"+script.String())
			if result.Code != 0 {
				t.Errorf("exit code %d:\n%s", result.Code, result.Stdout)
			}
		})
	}
}

// descriptionCommands returns the command, if any, that each alert's description ends with.
func descriptionCommands(t *testing.T) map[string]string {
	set := alerts.NewSet()
	commands := map[string]string{}
	for _, name := range set.Names() {
		commands[name] = ""
		if err := set.Override(name, alerts.Override{Enabled: new(true)}); err != nil {
			t.Fatal(err)
		}
	}
	var file struct {
		Groups []struct {
			Rules []struct {
				Alert, Expr string
				Annotations struct{ Description string }
			}
		}
	}
	rules, err := set.RuleFile(alerts.RuleOptions{})
	if err == nil {
		err = yaml.Unmarshal(rules, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			if rule.Alert == "" {
				continue
			}
			description := rule.Annotations.Description
			if kind := kindMatcher.FindStringSubmatch(rule.Expr); kind != nil {
				description = text.Alert(conditionIn(strings.ToLower(rule.Alert), report.Kind(kind[1])))
			}
			_, command, found := strings.Cut(description, "Run: ")
			if !found {
				t.Errorf("%s names no command", rule.Alert)
			}
			commands[rule.Alert] = command
		}
	}
	return commands
}

// conditionIn is about the node or the namespace of one name.
func conditionIn(name string, kind report.Kind) *report.Condition {
	c := &report.Condition{Kind: kind}
	switch kind {
	case report.ZoneDown, report.ClusterMostlyClosed:
	case report.WorkloadDown, report.QuorumLost, report.LosingAllReplicas, report.PodsBlocked, report.PodsEvicted, report.DaemonSetExcluded:
		c.About.Workload.Namespace = name
		c.About.DaemonSet = "agent"
	default:
		c.About.Node = name
	}
	return c
}
