package schedule

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// filterVolumeRestrictions mirrors the ReadWriteOncePod part of the scheduler's VolumeRestrictions.
func filterVolumeRestrictions(q *query) (o outcome) {
	if len(q.pod.Claims) == 0 {
		return o
	}
	var users []boundPod
	for _, mounted := range q.pod.Claims {
		claim, _ := q.claimOf(q.pod, mounted)
		if claim == nil || !claim.SinglePodAccess || claim == mounted.Template {
			continue
		}
		seen := slice.Filter(q.usersOf(claim.Key), q.sees)
		if len(seen) == 0 {
			continue
		}
		first := slices.MinFunc(seen, func(a, b boundPod) int { return a.Compare(b.Pod) })
		q.refuse(&o, q.all, Reason{Code: ClaimInUse, Name: claim.Name, Pod: first.Name})
		users = append(users, seen...)
	}
	if len(users) == 0 {
		return o
	}
	// Victims are all on one node, so only that of the first user can help.
	o.resolvable = func() bitset.Set { return q.Sets.Of(users[0].node) }
	o.passesWithout = func(_ int, victims []*record.Pod) bool {
		return !slices.ContainsFunc(users, func(b boundPod) bool { return !slices.Contains(victims, b.Pod) })
	}
	return o
}
