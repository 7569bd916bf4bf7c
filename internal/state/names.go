package state

import (
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// podsByName has each namespace's pods in the order of their names, which takes a fifth of a map's memory.
type podsByName map[string][]*record.Pod

func (x podsByName) search(p *record.Pod) (int, bool) {
	return slices.BinarySearchFunc(x[p.Namespace()], p.Name, func(q *record.Pod, name string) int { return strings.Compare(q.Name, name) })
}

// namesake returns the pod of the same namespace and name, or nil.
func (x podsByName) namesake(p *record.Pod) *record.Pod {
	if i, found := x.search(p); found {
		return x[p.Namespace()][i]
	}
	return nil
}

func (x podsByName) put(p *record.Pod) {
	if i, found := x.search(p); found {
		x[p.Namespace()][i] = p
	} else {
		x[p.Namespace()] = slices.Insert(x[p.Namespace()], i, p)
	}
}

func (x podsByName) remove(p *record.Pod) {
	i, _ := x.search(p)
	x[p.Namespace()] = slices.Delete(x[p.Namespace()], i, i+1)
	if len(x[p.Namespace()]) == 0 {
		delete(x, p.Namespace())
	}
}
