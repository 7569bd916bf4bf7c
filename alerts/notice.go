package alerts

import (
	"time"

	"github.com/prometheus/common/model"
)

// resolvedRetention is how long a resolution is repeated, for an Alertmanager that missed it.
const resolvedRetention = 5 * time.Minute

// notice is an alert in the form that Alertmanager's v2 API takes. Its maps are never changed once set.
type notice struct {
	Labels      model.LabelSet    `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	StartsAt    time.Time         `json:"startsAt"`
	// EndsAt is zero while the alert fires, until a post gives it an expiry.
	EndsAt time.Time `json:"endsAt"`

	id       model.Fingerprint // of the labels
	revision revision
	// held is true while the exporter cannot see whether the notice is still right.
	held bool
}

// revision grows whenever a notice is to be posted at once. It is never zero.
type revision uint64

func (n notice) firing() bool { return n.EndsAt.IsZero() }

// update is the whole state that an Alertmanager should be told. Nothing in it is changed once it is sent.
type update struct {
	notices []notice
	// uncertain says which alerts from before a restart to keep alive.
	uncertain *uncertainty
}
