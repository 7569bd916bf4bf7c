package schedule

// volumeRestrictions mirrors the ReadWriteOncePod part of the scheduler's VolumeRestrictions.
var volumeRestrictions = filter{Volume, ClaimInUse, func(q *query) (o outcome) {
	for _, mounted := range q.pod.Claims {
		claim, _ := q.claim(&o, mounted)
		if claim == nil || !claim.SinglePodAccess || claim == mounted.Template {
			continue
		}
		for _, b := range q.users(claim.Key) {
			if q.sees(b) {
				o.pass, o.reason = q.none(), Reason{Code: ClaimInUse, Name: claim.Name, Pod: b.Name}
				q.conflict(&o, b)
			}
		}
	}
	return o
}}
