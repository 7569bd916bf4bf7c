package text

import (
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// FindingList describes ranked findings, up to the limit.
func (q *Question) FindingList(ranked []report.Finding) []api.Finding {
	return slice.Map(Cut(q, "findingList", ranked), finding)
}
