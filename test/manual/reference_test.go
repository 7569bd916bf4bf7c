package manual

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/testkit/golden"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestGeneratedFindings(t *testing.T) {
	var table strings.Builder
	table.WriteString("| Kind | Severity | Means | Runbook |\n|---|---|---|---|\n")
	for _, kind := range report.Kinds {
		term := terms.FindingKinds.Of(kind.Kind)
		runbook := ""
		if term.Runbook != "" {
			runbook = fmt.Sprintf("[%[1]s](../../alerts/runbooks/%[1]s.md)", term.Runbook)
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", kind.Kind, kind.Severity, term.Meaning, runbook)
	}
	golden.CheckTable(t, harness.Path("docs", "reference", "findings.md"), table.String())
}

// flagHelp is what a command's help says of one flag.
type flagHelp struct {
	name, short, argument, meaning string
}

var (
	// A flag's meaning goes on in lines that are indented further than any flag.
	flagInHelp = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w.-]+)( \S+)?  +(.*(?:\n {8,}.*)*)`)
	// The kinds of --fail-on differ by command, and have tables of their own.
	listOfKinds = regexp.MustCompile(` The kinds: .*`)
)

func commands(t *testing.T) []string {
	all := captures(`(?m)^  ([a-z-]+) +[A-Z]`, harness.MustRun(t, harness.Binary(t), "--help"))
	return slices.DeleteFunc(all, func(command string) bool { return command == "help" })
}

func flagsOf(t *testing.T, command string) []flagHelp {
	help := harness.MustRun(t, harness.Binary(t), command, "--help")
	return slice.Map(flagInHelp.FindAllStringSubmatch(help, -1), func(groups []string) flagHelp {
		meaning := listOfKinds.ReplaceAllString(strings.Join(strings.Fields(groups[4]), " "), "")
		return flagHelp{short: groups[1], name: groups[2], argument: groups[3], meaning: meaning}
	})
}

func TestGeneratedFlags(t *testing.T) {
	all := commands(t)
	var flags []flagHelp
	takenBy := map[flagHelp][]string{}
	for _, command := range all {
		for _, flag := range flagsOf(t, command) {
			if takenBy[flag] == nil {
				flags = append(flags, flag)
			}
			takenBy[flag] = append(takenBy[flag], command)
		}
	}
	slices.SortStableFunc(flags, func(a, b flagHelp) int { return cmp.Compare(a.name, b.name) })

	var table strings.Builder
	table.WriteString("| Flag | Of | Meaning |\n|---|---|---|\n")
	for _, flag := range flags {
		names := "`" + flag.name + flag.argument + "`"
		if flag.short != "" {
			names += ", `" + flag.short + "`"
		}
		of := strings.Replace(strings.Join(takenBy[flag], ", "), "report, explain, what-if, preflight, check", "questions", 1)
		if len(takenBy[flag]) == len(all) {
			of = "all"
		}
		fmt.Fprintf(&table, "| %s | %s | %s |\n", names, of, flag.meaning)
	}
	golden.CheckTable(t, harness.Path("docs", "reference", "commands.md"), table.String())
}
