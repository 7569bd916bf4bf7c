package record

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// Replicas is pods that share a template. There is at least one.
type Replicas struct {
	*Template
	Pods []*Pod
}

// PodsByTemplate has each namespace's pods by template, so that nothing need visit them all.
// The lists are in order, and so a workload's templates stand together.
type PodsByTemplate map[string][]Replicas

// GroupByTemplate keeps the order of each template's pods.
func GroupByTemplate(pods []*Pod) PodsByTemplate {
	groups := map[*Template][]*Pod{}
	for _, p := range pods {
		groups[p.Template] = append(groups[p.Template], p)
	}
	x := PodsByTemplate{}
	for t, group := range groups {
		x[t.Workload.Namespace] = append(x[t.Workload.Namespace], Replicas{t, group})
	}
	for _, list := range x {
		slices.SortFunc(list, func(a, b Replicas) int { return compareTemplates(a, b.Template) })
	}
	return x
}

// compareTemplates orders those of one namespace.
func compareTemplates(r Replicas, t *Template) int {
	return cmp.Or(compareWorkloads(r, t.Workload), cmp.Compare(r.serial, t.serial))
}

func compareWorkloads(r Replicas, w Workload) int {
	if byName := strings.Compare(r.Workload.Name, w.Name); byName != 0 {
		return byName
	}
	return strings.Compare(r.Workload.Type, w.Type)
}

// All yields the replicas of every namespace, in no order.
func (x PodsByTemplate) All() iter.Seq[Replicas] {
	return func(yield func(Replicas) bool) {
		for _, list := range x {
			for _, r := range list {
				if !yield(r) {
					return
				}
			}
		}
	}
}

// Of returns a template's pods, or nil.
func (x PodsByTemplate) Of(t *Template) []*Pod {
	list := x[t.Workload.Namespace]
	if i, found := slices.BinarySearchFunc(list, t, compareTemplates); found {
		return list[i].Pods
	}
	return nil
}

// OfWorkload returns the replicas of each of a workload's templates.
func (x PodsByTemplate) OfWorkload(w Workload) []Replicas {
	list := x[w.Namespace]
	start, _ := slices.BinarySearchFunc(list, w, compareWorkloads)
	end := start
	for end < len(list) && list[end].Workload == w {
		end++
	}
	return list[start:end]
}

// Set gives a template other pods, or none. It changes the namespace's list in place.
func (x PodsByTemplate) Set(t *Template, pods []*Pod) {
	list := x[t.Workload.Namespace]
	i, found := slices.BinarySearchFunc(list, t, compareTemplates)
	switch {
	case found && len(pods) > 0:
		list[i].Pods = pods
	case found:
		list = slices.Delete(list, i, i+1)
	case len(pods) > 0:
		list = slices.Insert(list, i, Replicas{t, pods})
	}
	if len(list) == 0 {
		delete(x, t.Workload.Namespace)
		return
	}
	x[t.Workload.Namespace] = list
}
