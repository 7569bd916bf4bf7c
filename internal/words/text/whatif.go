package text

import (
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// A change is what is done to the nodes.
type change interface {
	rehearse(q *Question, targets []*state.Node) (*api.WhatIf, error)
}

// WhatIf works out what a proposal would do, and changes nothing.
func WhatIf(v state.View, proposal Proposal, limit int) (*api.WhatIf, error) {
	c, selector, err := proposal.parse()
	if err != nil {
		return nil, err
	}
	q, err := Begin(v, limit)
	if err != nil {
		return nil, err
	}
	if err := q.refuseValues(selector, proposal.Taints); err != nil {
		return nil, err
	}
	targets, err := findTargets(q, proposal.Nodes, selector)
	if err != nil {
		return nil, err
	}
	w, err := c.rehearse(q, targets)
	if err != nil {
		return nil, err
	}
	w.Answer, w.Selector = q.Head, strings.TrimSpace(proposal.Selector)
	return w, nil
}
