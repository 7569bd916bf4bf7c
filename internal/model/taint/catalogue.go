package taint

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// Class says what a taint is for.
type Class string

// The classes of taints.
const (
	Condition  Class = "condition"
	Disruption Class = "disruption"
	Cordon     Class = "cordon"
	Startup    Class = "startup"
	Dedicated  Class = "dedicated"
	Custom     Class = "custom"
)

// Device is the class of every taint on a device, whatever its key.
const Device Class = "device"

// Open stands in for the class of a node that no taint blocks.
const Open Class = "open"

// Classes lists those of nodes' taints, the one that best explains a closed node first.
var Classes = []Class{Condition, Disruption, Cordon, Startup, Dedicated, Custom}

// Transient reports whether taints of the class are meant to go away.
func (c Class) Transient() bool { return c != Dedicated && c != Custom }

// ValueKind marks a key whose values would each make a new series.
type ValueKind string

// The kinds of values that are not shown.
const (
	UnixTime ValueKind = "unix_time"
	ID       ValueKind = "id"
)

// Rule describes the keys that it matches, by exactly one of Key, Prefix and Suffix.
type Rule struct {
	Key       string    `yaml:"key"`
	Prefix    string    `yaml:"prefix"`
	Suffix    string    `yaml:"suffix"`
	Class     Class     `yaml:"class"`
	RemovedBy string    `yaml:"removed_by"`
	Value     ValueKind `yaml:"value"`
	// ReservedFor are the namespaces that may tolerate the taint. It is nil if any may.
	ReservedFor []string `yaml:"reserved_for"`
}

// Validate says what is wrong with the rule.
func (r Rule) Validate() error {
	matchers := slice.Filter([]string{r.Key, r.Prefix, r.Suffix}, func(s string) bool { return s != "" })
	switch {
	case len(matchers) != 1:
		return errors.New("set exactly one of key, prefix and suffix")
	case !slices.Contains(Classes, r.Class) && !r.OnlyReserves():
		return fmt.Errorf("class %q is not one of %v", r.Class, Classes)
	case r.OnlyReserves() && (r.RemovedBy != "" || r.Value != ""):
		return errors.New("removed_by and value need a class")
	case r.Value != "" && r.Value != UnixTime && r.Value != ID:
		return fmt.Errorf("value %q is neither %s nor %s", r.Value, UnixTime, ID)
	}
	return nil
}

// OnlyReserves reports a rule that leaves the class of its keys as it is.
func (r Rule) OnlyReserves() bool { return r.Class == "" && r.ReservedFor != nil }

func (r Rule) isPattern() bool { return r.Key == "" }

func (r Rule) matches(key string) bool {
	if r.Key != "" {
		return key == r.Key
	}
	return strings.HasPrefix(key, r.Prefix) && strings.HasSuffix(key, r.Suffix)
}

//go:embed catalogue.yaml
var catalogueFile []byte

// The removed_by of the taints that are known by where they stand, rather than by their key.
const (
	removedByPoolAgent = "the agent that its pool's nodes wait for"
	removedByDriver    = "the device's driver"
	removedByRule      = "deleting the DeviceTaintRule "
)

// entry is a well-known key.
type entry struct {
	Rule `yaml:",inline"`
	// Awaits is part of the name of each workload that must run before the taint goes.
	Awaits string `yaml:"awaits"`
}

var entries = sync.OnceValue(func() (all []entry) {
	if err := yaml.Unmarshal(catalogueFile, &all); err != nil {
		panic("the embedded taint catalogue: " + err.Error())
	}
	return all
})

func wellKnown() []Rule { return slice.Map(entries(), func(e entry) Rule { return e.Rule }) }

// Agent returns part of the name of the workload that a well-known startup taint waits for, or "".
func (t Taint) Agent() string {
	if t.Class != Startup {
		return ""
	}
	for _, e := range entries() {
		if e.Awaits != "" && e.matches(t.Key) {
			return e.Awaits
		}
	}
	return ""
}

// Awaits reports whether a well-known startup taint stays until the named workload runs.
func (t Taint) Awaits(workload string) bool {
	agent := t.Agent()
	return agent != "" && strings.Contains(workload, agent)
}

// Catalogue classifies taint keys.
type Catalogue struct{ rules []Rule }

// NewCatalogue returns the well-known keys, extended and overridden by valid
// extra rules. Exact keys win over patterns; then extra rules win, in order.
func NewCatalogue(extra []Rule) *Catalogue {
	builtIn := &Catalogue{wellKnown()}
	rules := slices.Concat(extra, wellKnown())
	for i, rule := range extra {
		// Moving a key to another class must not turn its timestamps into labels.
		overridden := builtIn.Lookup(cmp.Or(rule.Key, rule.Prefix, rule.Suffix))
		rules[i].Value = cmp.Or(rule.Value, overridden.Value)
	}
	slices.SortStableFunc(rules, func(a, b Rule) int { return order.Bools(a.isPattern(), b.isPattern()) })
	return &Catalogue{rules}
}

// Rules returns the rules in the order they are tried.
func (c *Catalogue) Rules() []Rule { return slices.Clone(c.rules) }

// Lookup returns the first rule that matches the key, or one of the class Custom.
func (c *Catalogue) Lookup(key string) Rule {
	for _, rule := range c.rules {
		if rule.matches(key) && !rule.OnlyReserves() {
			return rule
		}
	}
	return Rule{Class: Custom}
}

// ReservedFor returns the namespaces that may tolerate a key, by the first rule that reserves it, or nil if any may.
func (c *Catalogue) ReservedFor(key string) []string {
	for _, rule := range c.rules {
		if rule.matches(key) && rule.ReservedFor != nil {
			return rule.ReservedFor
		}
	}
	return nil
}

// WithStartup returns the catalogue with the class Startup for those of the keys that it does not know.
func (c *Catalogue) WithStartup(keys []string) *Catalogue {
	startup := slice.Map(keys, func(key string) Rule {
		return Rule{Key: key, Class: Startup, RemovedBy: removedByPoolAgent}
	})
	return &Catalogue{slices.Concat(c.rules, startup)}
}

// Describe classifies a taint, and leaves its age to the caller.
func (c *Catalogue) Describe(t corev1.Taint, redact bool) Applied {
	rule := c.Lookup(t.Key)
	described := Applied{
		Taint:     Taint{Key: t.Key, Effect: t.Effect, Class: rule.Class},
		RemovedBy: rule.RemovedBy,
		Actual:    corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect},
	}
	if rule.Value == "" && !redact {
		described.Value = t.Value
	}
	return described
}

// OnDevice returns the taint as a device has it: from the named DeviceTaintRule, or with "" from its driver.
func (t Applied) OnDevice(rule string) Applied {
	t.Class = Device
	t.RemovedBy = removedByDriver
	if rule != "" {
		t.RemovedBy = removedByRule + rule
	}
	return t
}
