package analysis

import "time"

// SourceKind says where a cluster's state comes from.
type SourceKind string

// The kinds of sources.
const (
	SourceCluster SourceKind = "cluster"
	SourceDemo    SourceKind = "demo"
	SourceFile    SourceKind = "file"
)

// View is a cluster at one moment, and how far that can be trusted. Every
// output is made from one.
type View struct {
	// State is nil before the first sync, and again once contact has been lost
	// for too long: neither an empty nor a frozen cache may pass for the cluster.
	State  *State
	Now    time.Time
	Source SourceKind
	Synced bool
	// Problem says why the view is not synced.
	Problem string
	// NoDaemonSets is set while DaemonSets cannot be read, so that old ones are not reported.
	NoDaemonSets bool
	// LastContact is the time of the server's last answer, by resource.
	LastContact map[string]time.Time
}
