package text

import (
	"context"
	"fmt"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *question) whatIfLose(ctx context.Context, nodes []*state.Node) (*api.WhatIf, error) {
	r, err := simulate.Lose(ctx, q.cluster(), nodes)
	if err != nil {
		return nil, err
	}
	w := q.describeResult(r.Result, lossNotes(r))
	w.Loss = &api.Loss{
		Summary:             q.lossSummary(r.Down, r.Findings.Kinds[report.QuorumLost]),
		NoticedAfterSeconds: int64(simulate.MonitorGracePeriod.Seconds()),
		Zones:               slice.Map(cut(q, "zones", r.Zones), lostZone),
		Down:                cut(q, "down", q.downWorkloads(r.Down)),
	}
	return w, nil
}

func lostZone(z simulate.LostZone) api.LostZone {
	return api.LostZone{Zone: z.Name, Nodes: z.Nodes, Down: z.Down, Pace: z.Pace, IntervalSeconds: int64(z.Pace.Interval().Seconds())}
}

// downWorkloads puts first those that are not known to come back.
func (q *question) downWorkloads(down []simulate.DownWorkload) []api.DownWorkload {
	all := slice.Map(down, func(w simulate.DownWorkload) api.DownWorkload {
		out := api.DownWorkload{
			WorkloadRef: workloadRef(w.Best.Workload),
			Replicas:    w.Replicas,
			ComesBack:   w.Best.Then.Starts(),
			Replacement: w.Best.Then,
		}
		if !w.StaysDown() {
			out.AfterSeconds = q.secondsUntil(w.Best.Deadline())
		}
		return out
	})
	return putLast(all, func(w api.DownWorkload) bool { return w.ComesBack })
}

func (q *question) lossSummary(down []simulate.DownWorkload, lostQuorums int) string {
	quorums := ""
	if lostQuorums > 0 {
		quorums = Plural(lostQuorums, "workload") + " would lose " + agree(lostQuorums, "its", "their") + " quorum."
	}
	return sentences(q.outageSummary(down), quorums)
}

func (q *question) outageSummary(down []simulate.DownWorkload) string {
	workloads := Plural(len(down), "workload")
	forGood := slice.Count(down, simulate.DownWorkload.StaysDown)
	unsure := slices.ContainsFunc(down, func(w simulate.DownWorkload) bool { return !w.Best.Then.Starts() })
	switch {
	case len(down) == 0:
		return "No workload" + q.covered() + " would lose its last ready replica."
	case forGood == len(down):
		return workloads + " would be down, and not come back without help."
	case forGood > 0:
		return fmt.Sprintf("%s would be down. %d of them would not come back without help.", workloads, forGood)
	case unsure:
		return workloads + " would be down, and may come back."
	default:
		return workloads + " would be down until replacements start."
	}
}

// lossNotes say what the times rest on.
func lossNotes(r *simulate.LossResult) []string {
	notes := []string{fmt.Sprintf("Times follow the controller manager's defaults: a node is unreachable after %s of silence. "+
		"If the cloud deletes the node, its pods are replaced sooner.", simulate.MonitorGracePeriod)}
	if slices.ContainsFunc(r.Zones, func(z simulate.LostZone) bool { return z.Pace == simulate.Stopped }) {
		notes = append(notes, "The node controller holds NoExecute back when every node is down, "+
			"or most but not all of a zone of up to 50. "+
			"The first node that it notices may be tainted all the same.")
	}
	if r.ControlPlane {
		notes = append(notes, "Control-plane nodes are among those lost. The answer assumes that the control plane keeps working.")
	}
	return notes
}
