package main

import (
	"slices"
	"testing"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

func TestQueriesAreShortEnoughToAdapt(t *testing.T) {
	eachPanel(t, func(t *testing.T, p dashboard.Panel) {
		for _, target := range p.Targets {
			if expr := exprOf(target); len(expr) > 400 {
				t.Errorf("%d characters, so the exporter lacks a metric: %s", len(expr), expr)
			}
		}
	})
}

// pixels is the inner width of a panel on a laptop with Grafana's menu open, where a dashboard has 1110.
func pixels(units uint32) int { return (1110+8)*int(units)/full - 8 - 2 }

// needed is the width of a cell that holds a long name whole, measured in Chromium in Grafana's font.
var needed = map[string]int{
	"Node":     395, // gke-prod-europe-west1-general-pool-8f3a1c2e-x7kq
	"Subject":  385, // node/ip-10-120-132-134.eu-central-1.compute.internal
	"Pod":      300, // checkout-service-api-7d9f8b6c54-x2k9p
	"Instance": 300, // taint-exporter-7d9f8b6c54-x2k9p:10466
}

func TestTablesFitALaptop(t *testing.T) {
	eachPanel(t, func(t *testing.T, p dashboard.Panel) {
		if p.Type != "table" {
			return
		}
		var sum int
		var names []string
		for _, o := range p.FieldConfig.Overrides {
			title := *o.Matcher.Options.(*string)
			// With several clusters a table may scroll, which the order of its columns makes harmless.
			if o.Matcher.Id != "byName" || title == clusterColumn.title {
				continue
			}
			width := 0
			number := false
			for _, property := range o.Properties {
				if property.Id == "custom.width" || property.Id == "custom.minWidth" {
					width, _ = property.Value.(int)
				}
				number = number || property.Id == "unit"
			}
			sum += width
			if width < max(needed[title], 50) {
				t.Errorf("%s has %d px", title, width)
			}
			if !number {
				names = append(names, title)
			} else if names != nil {
				t.Errorf("%v can push the number %s off the screen", names, title)
			}
		}
		if sum == 0 || sum > pixels(p.GridPos.W) {
			t.Errorf("the columns need %d px of %d", sum, pixels(p.GridPos.W))
		}
	})
}

func TestTitlesAreNotCut(t *testing.T) {
	const perLetter, paddingAndIcons = 7, 70
	eachPanel(t, func(t *testing.T, p dashboard.Panel) {
		if need := perLetter*len(*p.Title) + paddingAndIcons; need > pixels(p.GridPos.W) {
			t.Errorf("the title needs %d px of %d", need, pixels(p.GridPos.W))
		}
	})
}

func TestEveryVerdictAndClassHasAColour(t *testing.T) {
	check := func(hues []hue, name string) {
		if !slices.ContainsFunc(hues, func(h hue) bool { return h.series == name && h.colour != "" }) {
			t.Errorf("%s has none", name)
		}
	}
	for _, verdict := range blame.Verdicts {
		check(verdictHues, string(verdict))
	}
	for _, class := range slices.Concat(taint.Classes, []taint.Class{taint.Open}) {
		check(classHues, string(class))
	}
}
