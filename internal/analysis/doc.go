// Package analysis knows what Kubernetes does with taints. It does no I/O and
// reads no clock.
//
// Objects are trimmed to records (Node, Pod, DaemonSet) and fed to a State, in
// the order they happened. The State keeps only what a watch alone can see:
// ages, timers and counters. Everything else is derived when a View is asked
// for a Report, rather than maintained per event, so it cannot drift.
package analysis
