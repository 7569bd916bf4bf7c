package manual

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/testkit/golden"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// elision ends an example that shows only the first paragraphs of its output.
const elision = "…\n"

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)\n(.*?)```")
	timestamp    = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)
	// demoTime is when the manual's demo is asked.
	demoTime = time.Date(2026, time.March, 2, 14, 0, 0, 0, time.UTC)
)

// TestGeneratedExamples runs the command of each console block, and holds the rest of the block to its output.
func TestGeneratedExamples(t *testing.T) {
	examples := 0
	for _, page := range manualPages(t) {
		text := read(t, page)
		if !consoleBlock.MatchString(text) {
			continue
		}
		current := consoleBlock.ReplaceAllStringFunc(text, func(block string) string {
			examples++
			parts := consoleBlock.FindStringSubmatch(block)
			command := parts[1]
			shown := parts[2]
			return "```console\n" + command + "\n" + excerpt(t, runExample(t, command), shown) + "```"
		})
		golden.Check(t, page, []byte(current))
	}
	if examples == 0 {
		t.Error("the manual has no example")
	}
}

// runInRoot runs the binary in the repository's root, where the manual's paths start.
func runInRoot(t *testing.T, args []string) harness.Result {
	const script = `cd "$0" && COLUMNS=110 exec "$@"`
	return harness.Run(t, "sh", append([]string{"-c", script, harness.Path(), harness.Binary(t)}, args...)...)
}

// runExample returns the command's output as the manual shows it.
func runExample(t *testing.T, command string) string {
	line, ours := strings.CutPrefix(command, "$ taint-exporter ")
	if !ours {
		t.Fatalf("%q does not start with `$ taint-exporter`", command)
	}
	args := withTerminalDefaults(strings.Fields(line))
	result := runInRoot(t, args)
	if !answered(result) || result.Complaints() != "" {
		t.Fatalf("%s: exit code %d\n%s", command, result.Code, result.Stderr)
	}
	if slices.Contains(args, "--demo") {
		return atDemoTime(t, result.Stdout)
	}
	return result.Stdout
}

// withTerminalDefaults spells out the defaults of a terminal, which the reader has and the test has not.
func withTerminalDefaults(args []string) []string {
	defaults := []string{"--limit=20"}
	if args[0] == "report" {
		defaults = append(defaults, "--inventory=false")
	}
	return slices.Concat(args[:1], defaults, args[1:])
}

// atDemoTime moves all times alike, so that the first, which is that of the answer, is demoTime.
func atDemoTime(t *testing.T, output string) string {
	parse := func(text string) time.Time {
		parsed, err := time.Parse(time.RFC3339, text)
		if err != nil {
			t.Fatalf("%v in:\n%s", err, output)
		}
		return parsed
	}
	asked := parse(timestamp.FindString(output))
	return timestamp.ReplaceAllStringFunc(output, func(text string) string {
		return demoTime.Add(parse(text).Sub(asked)).Format(time.RFC3339)
	})
}

// excerpt cuts the output to as many paragraphs as are shown, if those end in an elision.
func excerpt(t *testing.T, output, shown string) string {
	if !strings.HasSuffix(shown, elision) {
		return output
	}
	const paragraphEnd = "\n\n"
	paragraphs := strings.SplitAfter(output, paragraphEnd)
	kept := strings.Count(shown, paragraphEnd)
	if kept >= len(paragraphs) {
		t.Fatalf("nothing is left out of this, so remove the last line of its block:\n%s", output)
	}
	return strings.Join(paragraphs[:kept], "") + elision
}

func TestEveryExampleFileIsUsed(t *testing.T) {
	var used []string
	mentions(t, `docs/examples/([\w.-]+)`, func(_, name string) { used = append(used, name) })
	for _, file := range pages(t, "docs/examples/*") {
		if !slices.Contains(used, filepath.Base(file)) {
			t.Errorf("no command uses %s", file)
		}
	}
}
