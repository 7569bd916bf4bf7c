package verdicts

import (
	"maps"
	"regexp"
	"slices"
	"testing"
)

// coverage counts pods by verdict and by what the scheduler did with them, to show that the random clusters try everything.
type coverage map[string]int

// refusals has the scheduler's words for each of its filters.
var refusals = map[string]*regexp.Regexp{
	"node affinity":             regexp.MustCompile(`Pod's node affinity/selector`),
	"room":                      regexp.MustCompile(`Insufficient`),
	"a host port":               regexp.MustCompile(`free ports`),
	"a missing claim":           regexp.MustCompile(`persistentvolumeclaim .* not found`),
	"an Immediate claim":        regexp.MustCompile(`unbound immediate`),
	"a bound volume":            regexp.MustCompile(`volume node affinity conflict|PersistentVolume's node affinity`),
	"a volume's zone label":     regexp.MustCompile(`no available volume zone`),
	"no volume to bind":         regexp.MustCompile(`available persistent volumes to bind`),
	"storage capacity":          regexp.MustCompile(`enough free storage`),
	"ReadWriteOncePod":          regexp.MustCompile(`ReadWriteOncePod`),
	"an attach limit":           regexp.MustCompile(`max volume count`),
	"spread":                    regexp.MustCompile(`topology spread constraints[,.]`),
	"a missing topology key":    regexp.MustCompile(`missing required label`),
	"pod affinity":              regexp.MustCompile(`match pod affinity rules`),
	"its own anti-affinity":     regexp.MustCompile(`match pod anti-affinity rules`),
	"other pods' anti-affinity": regexp.MustCompile(`existing pods anti-affinity`),
}

func (c coverage) count(tr *trial) {
	c["pods"]++
	c["verdict "+tr.Verdict]++
	c["twins"] += len(tr.twins)
	c["cures named and tried"] += len(tr.named)
	c.add("blame on a dedicated taint", tr.grounds != nil)
	c.add("wrong: in any way", tr.judge() != nil)
	c.add("wrong: false blame", tr.blames() && tr.self != nil &&
		(tr.self.placed() || slices.ContainsFunc(tr.named, func(c cure) bool { return !c.placed() })))
	if tr.self == nil || len(tr.self.feasible) > 0 {
		return
	}
	for name, applies := range map[string]bool{
		"able to preempt":     tr.self.placed(),
		"advised to Honor":    tr.advisesHonor(),
		"pending":             !tr.self.placed(),
		"blocked by taints":   tr.curable(),
		"wrong: missed":       tr.curable() && !tr.blames(),
		"wrong: undetermined": tr.Verdict == "undetermined",
	} {
		c.add(name, applies)
	}
	for name, words := range refusals {
		if words.MatchString(tr.self.message) {
			c["refused over "+name]++
		}
	}
}

// add lists the name even if no pod counts.
func (c coverage) add(name string, applies bool) {
	c[name] += 0
	if applies {
		c[name]++
	}
}

// check expects the common verdicts of a short run, and everything of a long one.
func (c coverage) check(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		t.Logf("%6d %s", c[name], name)
	}
	var want []string
	if *clusters > 1 {
		want = []string{"blocked by taints", "verdict fits", "verdict blocked", "verdict no_room", "verdict unmet_volume"}
	}
	if *clusters >= 40 {
		want = append(want,
			"blame on a dedicated taint", "able to preempt", "advised to Honor",
			"verdict partly_blocked", "verdict no_matching_node", "verdict unmet_spread",
			"verdict unmet_pod_affinity", "verdict unmet_host_port", "verdict preempting")
		for name := range refusals {
			want = append(want, "refused over "+name)
		}
	}
	for _, name := range want {
		if c[name] == 0 {
			t.Errorf("no pod counts as %q, so the clusters prove too little", name)
		}
	}
}
