package text_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func TestRehearsingADeviceTaintRule(t *testing.T) {
	// Two replicas hold the devices of n, and m has one to spare.
	begin := func(claim func(name string) sample.DeviceClaimBuilder, parts ...sample.Part) *story.Story {
		parts = append(parts,
			sample.Node("n"), sample.GPUs("n", 2),
			sample.Node("m"), sample.GPUs("m", 1),
			sample.GPUClass(""), claim("gpu").Template(),
		)
		for i := range 2 {
			pod := sample.Pod(fmt.Sprint("p", i)).OwnedBy("Deployment", "p").On("n").ClaimingFrom("gpu")
			parts = append(parts, pod, claim(pod.Name).HeldBy(pod, i))
		}
		return story.Begin(parts...)
	}
	plain := sample.GPUClaim
	briefly := func(name string) sample.DeviceClaimBuilder { return plain(name).TolerateFor("repair:NoExecute", 60) }
	rule := func(effect string) sample.RuleBuilder { return sample.DeviceRule("r", "repair:"+effect, time.Time{}) }
	hourOld := func(effect string) sample.RuleBuilder {
		return sample.DeviceRule("r", "repair:"+effect, story.Second(-3600)).On("n")
	}

	for name, c := range map[string]struct {
		*story.Story
		rule sample.RuleBuilder
		want string
	}{
		"one spare for two": {begin(plain), rule("NoExecute").On("n"), "p1 evicted_now 0 false nowhere; p0 evicted_now 0 false fits;"},
		"they would be back": {
			begin(briefly),
			rule("NoExecute"),
			"p0 evicted_later 60 true evicted_again; p1 evicted_later 60 true evicted_again;",
		},
		"NoSchedule":        {begin(plain), rule("NoSchedule").On("n"), "p0 stays 0 false ; p1 stays 0 false ;"},
		"None":              {begin(plain), rule("None").On("n"), "With NoExecute it would evict default/p0, default/p1."},
		"None is armed":     {begin(briefly, hourOld("None")), rule("NoExecute").On("n"), "p0 evicted_later 60 "},
		"it is disarmed":    {begin(briefly, hourOld("NoExecute")), rule("None").On("n"), "p0 stays 0 "},
		"an empty selector": {begin(plain), rule("NoSchedule"), "taints_every_device:1"},
		"a mistyped pool":   {begin(plain), rule("NoExecute").On("o"), "selects no device"},
		"a pod that waits":  {begin(plain, sample.Pod("new").ClaimingFrom("gpu")), rule("NoSchedule").On("m"), "blocked:1"},
	} {
		proposed := record.NewDeviceTaintRule(c.rule.DeviceTaintRule, nil, nil)
		proposal := text.Proposal{Rules: []*record.DeviceTaintRule{proposed}}
		w := story.Must(text.AnswerWhatIf(context.Background(), c.View(), proposal, 0))
		var got string
		for _, p := range w.Pods {
			got += fmt.Sprintf("%s %s %d %t %s; ", p.Name, p.Outcome, p.AfterSeconds, p.Tolerates, p.Replacement)
		}
		got += fmt.Sprint(w.FindingKinds, w.Notes)
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
