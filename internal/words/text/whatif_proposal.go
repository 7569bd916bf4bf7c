package text

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// Proposal is a change to the named nodes, or to those that a label selector picks.
type Proposal struct {
	// Action is a change of taints if it is empty.
	Action   api.Action
	Nodes    []string
	Selector string
	// Taints are in the syntax of kubectl taint: key=value:Effect, key:Effect- or key-.
	Taints []string
	// Force is kubectl drain's flag.
	Force bool
	// Rules are to be applied, in place of all the above.
	Rules []*record.DeviceTaintRule
}

// These bound the work of one what-if.
const (
	maxEdits       = 20
	maxSelectorLen = 4096
)

// No node's name and no taint holds a separator, so one is a sign of a list.
const (
	separators = ", "
	oneByOne   = "it cannot hold a comma or a space; give each as an argument or a parameter of its own"
)

// Validate finds what is wrong with the proposal for any cluster, as an InputError.
func (p Proposal) Validate() error {
	_, _, err := p.parse()
	return err
}

func (p Proposal) parse() (change, labels.Selector, error) {
	switch {
	case len(p.Rules) > 0:
		return deviceRules(p.Rules), nil, nil
	case (len(p.Nodes) == 0) == (strings.TrimSpace(p.Selector) == ""):
		return nil, nil, BadInput("name either a node or a selector")
	case len(p.Selector) > maxSelectorLen:
		return nil, nil, BadInput("the selector is longer than %d characters", maxSelectorLen)
	}
	for _, name := range p.Nodes {
		if strings.ContainsAny(name, separators) {
			return nil, nil, BadInput("invalid node name %q: "+oneByOne, name)
		}
	}
	selector, err := labels.Parse(p.Selector)
	if err != nil {
		return nil, nil, BadInput("invalid selector %q: %v", p.Selector, err)
	}
	c, err := p.change()
	return c, selector, err
}

func (p Proposal) change() (change, error) {
	switch action := cmp.Or(p.Action, api.TaintNodes); {
	case !slices.Contains([]api.Action{api.TaintNodes, api.DrainNodes, api.LoseNodes}, action):
		return nil, BadInput("unknown action %q; it is taint, drain or lose", action)
	case p.Force && action != api.DrainNodes:
		return nil, BadInput("force goes only with a drain")
	case action == api.TaintNodes:
		return parseEdits(p.Taints)
	case len(p.Taints) > 0:
		return nil, BadInput("a drain or a loss takes nodes, and no taint such as %q", p.Taints[0])
	case action == api.DrainNodes:
		return &drain{force: p.Force}, nil
	}
	return &loss{}, nil
}

// findTargets keeps the order of the names, in which kubectl drains.
func findTargets(q *Question, names []string, selector labels.Selector) (nodes []*state.Node, err error) {
	if len(names) == 0 && selector != nil {
		if nodes = slice.Filter(q.Nodes, func(n *state.Node) bool { return selector.Matches(n.Record.Labels) }); len(nodes) == 0 {
			return nil, &NotFoundError{Message: "no node matches the selector"}
		}
	}
	named := map[string]bool{}
	for _, name := range names {
		n, err := q.FindNode(name)
		if err != nil {
			return nil, err
		}
		if !named[name] {
			nodes, named[name] = append(nodes, n), true
		}
	}
	return nodes, nil
}
