package simulate

import (
	"maps"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// replicaCount follows how many pods of each workload serve, through one drain or loss after another.
type replicaCount struct {
	// serving is as of the last settle.
	serving map[record.Workload]int
	// change is what has happened since, and gone has the reported pods that have left meanwhile.
	change map[record.Workload]int
	gone   []*Outcome
}

func countReplicas(s *state.Snapshot) map[record.Workload]int {
	serving := map[record.Workload]int{}
	for p, n := range s.Pods() {
		if p.RunsForGood() && state.Serves(p, n) {
			serving[p.Workload]++
		}
	}
	return serving
}

// watchReplicas starts from the given counts, which settle changes.
func (s *simulator) watchReplicas(serving map[record.Workload]int) *replicaCount {
	c := &replicaCount{serving: serving, change: map[record.Workload]int{}}
	s.healthWatchers = append(s.healthWatchers, func(o *Outcome, change int) {
		if !o.RunsForGood() {
			return
		}
		c.change[o.Workload] += change
		if change < 0 && !s.LeavesOut(o.Namespace()) {
			c.gone = append(c.gone, o)
		}
	})
	return c
}

// emptied returns the workloads whose every replica has gone since the last settle, with no budget to make one wait for another.
func (c *replicaCount) emptied() []EmptiedWorkload {
	emptied := map[record.Workload]*EmptiedWorkload{}
	counted := map[*Outcome]bool{}
	for _, o := range c.gone {
		if o.guarded || counted[o] {
			continue
		}
		counted[o] = true
		if emptied[o.Workload] == nil {
			emptied[o.Workload] = &EmptiedWorkload{First: o}
		}
		emptied[o.Workload].Replicas++
	}
	maps.DeleteFunc(emptied, func(w record.Workload, e *EmptiedWorkload) bool { return e.Replicas < c.serving[w] })
	return inWorkloadOrder(emptied)
}

// settle lets the replacements become ready.
func (c *replicaCount) settle() {
	for workload, change := range c.change {
		c.serving[workload] += change
	}
	clear(c.change)
	c.gone = nil
}
