package config

import (
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

type acceptance struct {
	Kind      string `yaml:"kind"`
	Namespace string `yaml:"namespace"`
	Workload  string `yaml:"workload"`
	Node      string `yaml:"node"`
	Key       string `yaml:"key"`
}

func (d *document) accept(entries []acceptance) (accepted []state.Acceptance) {
	kinds := slice.Map(report.AllKinds(), func(k report.KindInfo) string { return string(k.Kind) })
	for i, a := range entries {
		path := index("accept", i)
		switch {
		case a.Kind == "":
			d.fail(path, "kind is missing; want one of %s", strings.Join(kinds, ", "))
		case !slices.Contains(kinds, a.Kind):
			d.fail(path+".kind", "%s", unknown("kind", a.Kind, kinds))
		default:
			d.checkKey(path+".key", a.Key, "leave out the value and the effect")
			accepted = append(accepted, state.Acceptance(a))
		}
	}
	return accepted
}
