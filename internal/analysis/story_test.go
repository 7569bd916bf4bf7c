package analysis_test

import (
	"time"

	"github.com/taint-exporter/taint-exporter/internal/analysis"
	"github.com/taint-exporter/taint-exporter/internal/sample"
)

var opening = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func second(s float64) time.Time { return opening.Add(time.Duration(s * float64(time.Second))) }

// story tells a state what happens, second by second.
type story struct {
	state *analysis.State
	seen  analysis.Seen
}

// begin lists the parts at second 0.
func begin(parts ...sample.Part) *story {
	c, s := sample.Of(parts...), &story{analysis.NewState(analysis.Options{}), analysis.Live(opening)}
	s.state.Load(c.Nodes, c.Pods, c.DaemonSets, opening)
	return s
}

// at moves to a second, and has the watch bring the parts.
func (s *story) at(t float64, parts ...sample.Part) *story {
	s.seen = analysis.Live(second(t))
	c := sample.Of(parts...)
	for _, n := range c.Nodes {
		s.state.SetNode(analysis.NewNode(n), s.seen)
	}
	for _, p := range c.Pods {
		s.state.SetPod(analysis.NewPod(p), s.seen)
	}
	return s
}

// relist moves to a second after a gap in the watch, and finds just the parts.
func (s *story) relist(t float64, parts ...sample.Part) *story {
	c := sample.Of(parts...)
	s.state.Load(c.Nodes, c.Pods, c.DaemonSets, second(t))
	return s.at(t)
}

func (s *story) deleteNode(name string) *story {
	s.state.DeleteNode(analysis.NewNode(sample.Node(name).Node), s.seen)
	return s
}

func (s *story) deletePod(last sample.PodBuilder) *story {
	s.state.DeletePod(analysis.NewPod(last.Pod), s.seen)
	return s
}

func (s *story) newLeader() *story {
	s.state.SetLeader(s.seen.At, s.seen)
	return s
}

func (s *story) view() analysis.View      { return analysis.View{State: s.state, Now: s.seen.At} }
func (s *story) report() *analysis.Report { return s.view().Report() }

// evicting is the node "n" with NoExecute taints of the given keys.
func evicting(keys ...string) sample.NodeBuilder {
	n := sample.Node("n")
	for _, key := range keys {
		n.Taint(key + ":NoExecute")
	}
	return n
}

// resident is the pod "p" on that node.
func resident() sample.PodBuilder { return sample.Pod("p").On("n").Created(second(-86400)) }
