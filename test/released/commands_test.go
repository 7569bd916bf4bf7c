package released

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// These match parts of the help.
var (
	commandList = regexp.MustCompile(`(?s)Available Commands:\n(.*?)\n\n`)
	commandLine = regexp.MustCompile(`(?m)^  (\S+)`)
	flagEntry   = regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?--([\w.-]+)( \S+)?(.*(?:\n {7,}.*)*)`)
)

func TestCommandsAndFlags(t *testing.T) {
	var f facts
	f.addCommand(t, nil)
	f.check(t, "commands.txt")
}

// addCommand adds what the help says of a command, or of the commands below it if it has any.
func (f *facts) addCommand(t *testing.T, words []string) {
	help := harness.MustRun(t, harness.Binary(t), slices.Concat(words, []string{"--help"})...)
	if list := commandList.FindStringSubmatch(help); list != nil {
		for _, line := range commandLine.FindAllStringSubmatch(list[1], -1) {
			f.addCommand(t, slices.Concat(words, line[1:]))
		}
		return
	}
	command := strings.Join(words, " ")
	f.add("%s", command)
	for _, flag := range flagEntry.FindAllStringSubmatch(help, -1) {
		short := flag[1]
		name := flag[2]
		value := flag[3]
		usage := flag[4]
		if value != "" {
			name += "=VALUE"
		}
		f.add("%s --%s", command, name)
		if short != "" {
			f.add("%s --%s is also %s", command, name, short)
		}
		if strings.Contains(usage, "Repeat") {
			f.add("%s --%s is repeatable", command, name)
		}
	}
}

// The help shows no aliases, hidden flags, choices or exit codes.
func TestCommandLines(t *testing.T) {
	for line, code := range map[string]int{
		"report -o json --log.level=debug --log.format=json CLUSTER":                                             0,
		"explain pod waiting -n shop -o text CLUSTER":                                                            0,
		"explain pods shop/waiting CLUSTER":                                                                      0,
		"explain po shop/waiting CLUSTER":                                                                        0,
		"explain nodes node/worker CLUSTER":                                                                      0,
		"explain no worker CLUSTER":                                                                              0,
		"what-if nodes worker repair:NoExecute --overwrite CLUSTER":                                              0,
		"what-if -l pool=general repair:NoExecute --fail-on-findings CLUSTER":                                    3,
		"explain pod/waiting -n shop CLUSTER":                                                                    0,
		"what-if --drain worker --force CLUSTER":                                                                 0,
		"what-if --lose -l pool=general CLUSTER":                                                                 0,
		"report --fail-on=blocked CLUSTER":                                                                       3,
		"report --fail-on=stranded CLUSTER":                                                                      0,
		"explain deploy/web -n shop CLUSTER":                                                                     1,
		"explain node absent CLUSTER":                                                                            1,
		"-n shop -ojson --limit 1 report --redact-values -A CLUSTER":                                             0,
		"report --exclude-namespace a,b --at now --fail-on stranded --fail-on blocked CLUSTER":                   3,
		"what-if --drain worker --ignore-daemonsets --delete-emptydir-data CLUSTER":                              0,
		"rules --with-sidecar --cluster-label site --job-selector job=\"a\" --runbook-base https://example.com/": 0,
		"report --absent":      2,
		"rules --format=plain": 0,
		"rules --format=prometheusrule --object.name=taints --object.label=tier=db": 0,
	} {
		args := strings.Fields(strings.TrimSuffix(line, "CLUSTER"))
		if strings.HasSuffix(line, "CLUSTER") {
			args = append(args, savedCluster)
		}
		if result := harness.Run(t, harness.Binary(t), args...); result.Code != code {
			t.Errorf("%s: exit code %d, want %d\n%s", line, result.Code, code, result.Stderr)
		}
	}
}
