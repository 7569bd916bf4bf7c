package redaction

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// commandsUnder returns the command and all those below it, as its help lists them, each with its help.
func commandsUnder(t *testing.T, command string) map[string]string {
	help := harness.MustRun(t, harness.Binary(t), append(strings.Fields(command), "--help")...)
	all := map[string]string{}
	_, list, hasCommands := strings.Cut(help, "Available Commands:\n")
	if !hasCommands {
		all[command] = help
	}
	list, _, _ = strings.Cut(list, "\n\n")
	for line := range strings.Lines(list) {
		maps.Copy(all, commandsUnder(t, strings.TrimSpace(command+" "+strings.Fields(line)[0])))
	}
	return all
}

// argumentsOf returns what to ask a command. One that is not known here is tried with each sort of argument.
func argumentsOf(t *testing.T, command string) []string {
	cluster := secretive(time.Now())
	switch command {
	case "explain pod":
		return slice.Map(cluster.Pods, func(p *corev1.Pod) string { return p.Namespace + "/" + p.Name })
	case "explain node":
		return slice.Map(cluster.Nodes, func(n *corev1.Node) string { return n.Name })
	case "explain taint":
		return []string{"team", "repair", "firmware", "warm"}
	case "check":
		return []string{"-f " + harness.WriteFile(t, "manifests.json", string(manifests().Dump()))}
	case "what-if":
		return []string{
			"reserved team-",
			"reserved open probe:NoExecute",
			"--drain --force -l " + poolLabel,
			"--lose -l " + poolLabel,
			"--roll reserved open",
			"-f " + harness.WriteFile(t, "rule.json", string(deviceRule(time.Now()).Dump())),
		}
	}
	return []string{"", "reserved", "shop/near-miss", "shop/ledger", "shop/logs", "shop/backup"}
}

func TestEveryCommandHidesEveryValue(t *testing.T) {
	source := "--kubeconfig=" + sharedPlane(t).Kubeconfig
	commands := commandsUnder(t, "")
	if commands["explain pod"] == "" || commands["dump"] == "" {
		t.Fatalf("the commands are %v", slices.Collect(maps.Keys(commands)))
	}
	for command, help := range commands {
		readsCluster := strings.Contains(help, "--kubeconfig")
		if !readsCluster || command == "serve" {
			continue
		}
		t.Run(command, func(t *testing.T) {
			run := func(arguments string, flags ...string) harness.Result {
				args := slices.Concat(strings.Fields(command+" "+arguments), flags, []string{source, "--log.level=debug"})
				return harness.Run(t, harness.Binary(t), args...)
			}
			// A command that cannot hide them must not take the flag and pass for having done so.
			if !strings.Contains(help, redact+" ") {
				if got := run("", redact); got.Code == 0 || got.Stdout != "" {
					t.Errorf("it ignores the flag: %+v", got)
				}
				return
			}

			all := said{}
			answered := false
			for _, arguments := range argumentsOf(t, command) {
				got := run(arguments, redact)
				all[arguments] = got.Stdout + got.Stderr
				if got.Stdout != "" {
					answered = true
					all[arguments+" in JSON"] = run(arguments, redact, "--output=json").Stdout
				}
			}
			if !answered {
				t.Errorf("it answers none of the questions: add one to argumentsOf\n%v", all)
			}
			all.hidesAll(t)
		})
	}

	t.Run("which they show without the flag", func(t *testing.T) {
		checked := harness.Run(t, harness.Binary(t), strings.Fields("check "+source+" "+argumentsOf(t, "check")[0])...)
		said{"check": checked.Stdout}.shows(t, "zq7-manifest", "zq7-added-pool", "zq7-added-taint", "zq7-added-node")
		explained := harness.MustRun(t, harness.Binary(t), "explain", "daemonset", "shop/logs", source)
		said{"explain": explained}.shows(t, "zq7-daemon-toleration")
	})
}
