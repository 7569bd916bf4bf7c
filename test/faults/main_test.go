// Package faults_test breaks what lies between the exporter and the cluster, or its readers. Through each
// fault the exporter must stay up and never show old data as fresh, and afterwards it must equal one
// that has just started.
package faults_test

import (
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// mode is one of the two ways in which an API server gives out a list.
type mode struct {
	name      string
	streaming bool
	plane     func(testing.TB) *harness.ControlPlane
}

var (
	listMode      = newMode("LIST", false)
	streamingMode = newMode("streaming", true)
)

// ballast is the number of pods that make every list long enough to cut.
const ballast = 30

func newMode(name string, streaming bool) mode {
	return mode{name, streaming, harness.Shared(func(t testing.TB) *harness.ControlPlane {
		plane := harness.StartControlPlane(t, harness.Options{StreamingLists: streaming})
		// No node suits them: the blame for a pod depends on the ages of taints, and so on when an exporter started.
		plane.Apply(t, sample.Replicas(ballast, "ballast/pod", func(name string) sample.PodBuilder {
			return sample.Pod(name).Select("scene", "none")
		}))
		// A server forgets all versions from before its start, which lets tests ask for one that has expired.
		plane.APIServer.Kill()
		plane.APIServer.Start(t)
		return plane
	})}
}

func inBothModes(t *testing.T, test func(*testing.T, mode)) {
	for _, m := range []mode{listMode, streamingMode} {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			test(t, m)
		})
	}
}

func TestMain(m *testing.M) { harness.Main(m) }
