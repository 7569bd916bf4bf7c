package state

import "time"

// SourceKind says where a cluster's state comes from.
type SourceKind string

// The kinds of sources.
const (
	SourceCluster SourceKind = "cluster"
	SourceDemo    SourceKind = "demo"
	SourceFile    SourceKind = "file"
)

// Availability says whether an optional kind can be read.
type Availability uint8

// The states of an optional kind.
const (
	// Unreadable: nothing is known of its objects, and any that were read before are not used.
	Unreadable Availability = iota
	// NotServed: the cluster has no such kind, so it is known to have no such objects.
	NotServed
	Available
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
	// StaleSince is up to when the nodes and pods of a view that is not synced have had every change.
	// It is zero while both are current.
	StaleSince time.Time
	// Resources has the optional kinds by name. One that is missing is known if it has been listed.
	Resources map[string]Availability
	// LastContact is the time of the server's last answer, by resource.
	LastContact map[string]time.Time
}
