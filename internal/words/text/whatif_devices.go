package text

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *question) whatIfDevices(ctx context.Context, rules []*record.DeviceTaintRule) (*api.WhatIf, error) {
	if _, known := record.ResourceClaims.In(q.Objects); !known {
		return nil, BadInput("there is no telling whom a DeviceTaintRule affects: resourceclaims cannot be read, or the files have none")
	}
	r, err := simulate.TaintDevices(ctx, q.cluster(), rules)
	if err != nil {
		return nil, err
	}
	var notes []string
	for _, rule := range r.Rules {
		remarks := []string{q.selectorRemark(rule.Rule), effectRemark(rule)}
		for _, remark := range slice.Filter(remarks, func(s string) bool { return s != "" }) {
			notes = append(notes, fmt.Sprintf("The rule %s %s.", rule.Name, remark))
		}
	}
	w := q.describeResult(r.Result, notes)
	w.Rules = slice.Map(r.Rules, func(rule report.DeviceRule) api.DeviceTaintRule { return deviceTaintRule(rule.Rule) })
	return w, nil
}

// selectorRemark is empty unless the rule may select other devices than its author meant.
func (q *question) selectorRemark(rule *device.Rule) string {
	_, published := record.ResourceSlices.In(q.Objects)
	switch {
	case rule.Selector == nil:
		return "has no deviceSelector, so it selects nothing"
	case rule.SelectsEveryDevice():
		return "has an empty deviceSelector, which selects every device of every driver"
	case rule.Unsure > 0:
		return fmt.Sprintf("may select %s more, which this answer leaves out: its selector could not be evaluated",
			Plural(rule.Unsure, "device"))
	case rule.Devices == 0 && published:
		return "selects no device that is published now"
	}
	return ""
}

// effectRemark is empty unless the effect is None.
func effectRemark(rule report.DeviceRule) string {
	if rule.Taint.Blocks() {
		return ""
	}
	pods := slice.Map(rule.WouldEvict, func(p report.Rehearsed) string { return podPath(p.Pod) })
	slices.Sort(pods)
	return "has the effect None, which changes nothing. With NoExecute it would evict " + cmp.Or(names(pods), "nobody")
}
