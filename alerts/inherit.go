package alerts

import (
	"time"

	"github.com/prometheus/common/model"
)

// inheritance is the alerts from before a restart that one Alertmanager lists, and that the sidecar keeps alive.
type inheritance map[model.Fingerprint]inheritedAlert

type inheritedAlert struct {
	notice
	// watched is true once the exporter has had the alert's subject in view.
	watched bool
}

// renewed returns the inheritance that an Alertmanager now lists.
func (all inheritance) renewed(listed map[model.Fingerprint]notice, uncertain *uncertainty) inheritance {
	renewed := inheritance{}
	for id, n := range listed {
		n.EndsAt = time.Time{}
		renewed[id] = inheritedAlert{notice: n, watched: all[id].watched || uncertain.watches(n.Labels)}
	}
	return renewed
}

// settle drops the alerts that are no longer in doubt, and returns resolutions for those that were seen to end.
// The others are left to expire, since another exporter may have posted them for namespaces that this one leaves out.
func (all inheritance) settle(latest update) (resolutions []notice) {
	if len(all) == 0 {
		return nil
	}
	for _, own := range latest.notices {
		delete(all, own.id)
	}
	for id, a := range all {
		if latest.uncertain.keepsAlive(a.Labels) {
			a.watched = a.watched || latest.uncertain.watches(a.Labels)
			all[id] = a
			continue
		}
		delete(all, id)
		if a.watched {
			a.EndsAt = time.Now()
			resolutions = append(resolutions, a.notice)
		}
	}
	return resolutions
}
