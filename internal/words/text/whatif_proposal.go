package text

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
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
	// These are a roll's. Surge is 1 if it is nil. MaxUnavailable is then 0, or 1 if there is no surge.
	Surge, MaxUnavailable *int
	CordonAll             bool
	// Manifests, if any, are applied first. Installed is what the cluster's admission consults.
	Manifests *manifest.Set
	Installed manifest.Admission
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

// parsedProposal is a proposal that is sound for some cluster.
type parsedProposal struct {
	Proposal
	action   api.Action
	selector labels.Selector
	edits    simulate.Edits
	roll     simulate.RollOptions
}

// Validate finds what is wrong with the proposal for any cluster, as an InputError.
func (p Proposal) Validate() error {
	_, err := p.parse()
	return err
}

func (p Proposal) parse() (*parsedProposal, error) {
	if len(p.Rules) > 0 {
		return &parsedProposal{Proposal: p, action: api.TaintDevices}, nil
	}
	selector, err := p.parseTargets()
	if err != nil {
		return nil, err
	}
	parsed := &parsedProposal{Proposal: p, action: cmp.Or(p.Action, api.TaintNodes), selector: selector}
	if err := parsed.checkOptions(); err != nil {
		return nil, err
	}
	switch parsed.action {
	case api.TaintNodes:
		parsed.edits, err = parseEdits(p.Taints)
	case api.RollNodes:
		parsed.roll, err = p.parseRoll()
	default:
	}
	return parsed, err
}

func (p Proposal) parseRoll() (simulate.RollOptions, error) {
	const mostAtOnce = 100_000
	options := simulate.RollOptions{Surge: ptr.Deref(p.Surge, 1), CordonAll: p.CordonAll, Force: p.Force}
	if p.MaxUnavailable != nil {
		options.MaxUnavailable = *p.MaxUnavailable
	} else if options.Surge == 0 {
		options.MaxUnavailable = 1
	}
	switch {
	case min(options.Surge, options.MaxUnavailable) < 0 || max(options.Surge, options.MaxUnavailable) > mostAtOnce:
		return options, BadInput("the surge and the most unavailable are numbers of nodes, from 0 to %d", mostAtOnce)
	case options.Surge+options.MaxUnavailable == 0:
		return options, BadInput("with no surge and no node unavailable, a roll cannot start")
	}
	return options, nil
}

func (p Proposal) parseTargets() (labels.Selector, error) {
	hasNodes := len(p.Nodes) > 0
	hasSelector := strings.TrimSpace(p.Selector) != ""
	if hasNodes == hasSelector {
		return nil, BadInput("name either a node or a selector")
	}
	for _, name := range p.Nodes {
		if strings.ContainsAny(name, separators) {
			return nil, BadInput("invalid node name %q: "+oneByOne, name)
		}
	}
	return parseNodeSelector(p.Selector)
}

func parseNodeSelector(written string) (labels.Selector, error) {
	if len(written) > maxSelectorLen {
		return nil, BadInput("the selector is longer than %d characters", maxSelectorLen)
	}
	selector, err := labels.Parse(written)
	if err != nil {
		return nil, BadInput("invalid selector %q: %v", written, err)
	}
	return selector, nil
}

// checkOptions refuses what the action would ignore.
func (p *parsedProposal) checkOptions() error {
	switch {
	case !slices.Contains([]api.Action{api.TaintNodes, api.DrainNodes, api.RollNodes, api.LoseNodes}, p.action):
		return BadInput("unknown action %q; it is taint, drain, roll or lose", p.action)
	case p.Force && p.action != api.DrainNodes && p.action != api.RollNodes:
		return BadInput("force goes only with a drain or a roll")
	case (p.Surge != nil || p.MaxUnavailable != nil || p.CordonAll) && p.action != api.RollNodes:
		return BadInput("a surge, a most unavailable and cordoning all go only with a roll")
	case p.Manifests != nil && len(p.Manifests.Workloads)+len(p.Manifests.Budgets) == 0 && !p.Manifests.AddsNodesOrPools():
		return BadInput("the files hold no workload, budget, node or pool. A DeviceTaintRule is tried by itself, with no nodes")
	case len(p.Taints) > 0 && p.action != api.TaintNodes:
		return BadInput("a drain, a roll or a loss takes nodes, and no taint such as %q", p.Taints[0])
	}
	return nil
}

// pickNodes returns those that a selector matches, if there are any.
func (q *question) pickNodes(selector labels.Selector) ([]*state.Node, error) {
	picked := slice.Filter(q.Nodes, func(n *state.Node) bool { return selector.Matches(n.Record.Labels) })
	if len(picked) == 0 {
		return nil, &NotFoundError{Message: "no node matches the selector"}
	}
	return picked, nil
}

// findNodes keeps the order of the names, in which kubectl drains.
func (q *question) findNodes(named []string) ([]*state.Node, error) {
	var nodes []*state.Node
	seen := map[string]bool{}
	for _, name := range named {
		n, err := q.findNode(name)
		if err != nil {
			return nil, err
		}
		if !seen[name] {
			seen[name] = true
			nodes = append(nodes, n)
		}
	}
	return nodes, nil
}
