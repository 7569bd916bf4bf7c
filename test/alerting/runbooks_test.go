package alerting_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	variable   = regexp.MustCompile(`\$([A-Z]+)`)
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
	set, commands := alerts.NewSet(nil), map[string]string{}
	for _, name := range set.Names() {
		commands[name] = ""
		if err := set.Override(name, alerts.Override{Enabled: new(true)}); err != nil {
			t.Fatal(err)
		}
	}
	var file struct {
		Groups []struct {
			Rules []struct {
				Alert       string
				Annotations struct{ Description string }
			}
		}
	}
	text, err := set.RuleFile(alerts.RuleOptions{})
	if err == nil {
		err = yaml.Unmarshal(text, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range file.Groups[0].Rules {
		_, command, found := strings.Cut(rule.Annotations.Description, "Run: ")
		if !found {
			t.Errorf("%s names no command", rule.Alert)
		}
		command, _, found = strings.Cut(command, "{{ with or $labels.cluster")
		if !found {
			t.Errorf("the command of %s names no cluster", rule.Alert)
		}
		var filled strings.Builder
		labels := map[string]string{"namespace": `"$NAMESPACE"`, "node": `"$NODE"`, "daemonset": `"$DAEMONSET"`, "class": "custom"}
		if err := template.Must(template.New("").Option("missingkey=error").Parse("{{ $labels := . }}"+command)).Execute(&filled, labels); err != nil {
			t.Fatal(err)
		}
		commands[rule.Alert] = filled.String()
	}
	return commands
}
