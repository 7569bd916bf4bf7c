package text

import (
	"context"

	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// AnswerWhatIf works out what a proposal would do, and changes nothing. If the context ends first, it returns the context's error.
func AnswerWhatIf(ctx context.Context, v state.View, proposal Proposal, limit int) (*api.WhatIf, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return WhatIf(v, proposal, limit)
}

// AnswerCheck works out how many pods of some manifests would be bound. installed is what the cluster's admission consults.
func AnswerCheck(ctx context.Context, v state.View, set *manifest.Set, installed manifest.Admission, limit int) (*api.Check, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return Check(v, set, installed, limit)
}
