package config

import (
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
		if d.checkChoice(path, "kind", a.Kind, kinds) {
			d.checkKey(path+".key", a.Key, "leave out the value and the effect")
			accepted = append(accepted, state.Acceptance(a))
		}
	}
	return accepted
}
