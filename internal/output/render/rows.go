package render

import (
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// likeness is a pod, and what must be the same for another pod of its workload to share its row.
type likeness struct {
	pod    api.PodRef
	traits string
}

// shareRows groups the like pods of each workload, in the order of the first of each. Where rows are not limited, each pod has its own.
func shareRows[T any](p *printer, items []T, likenessOf func(T) likeness) (rows [][]T) {
	places := map[likeness]int{}
	for _, item := range items {
		like := likenessOf(item)
		if p.Rows > 0 && like.pod.Workload != "" {
			like.pod.Name = ""
		}
		at, known := places[like]
		if !known {
			at = len(rows)
			places[like] = at
			rows = append(rows, nil)
		}
		rows[at] = append(rows[at], item)
	}
	return rows
}

// podSection is a section whose rows are shared. Its heading and its last line count pods, not rows.
func podSection[T any](p *printer, heading string, rows [][]T, pods int, header string, row func([]T) []cell) {
	if pods == 0 {
		return
	}
	p.countedHeading(heading, pods)
	rows = limited(p, rows)
	hidden := pods
	for _, like := range rows {
		hidden -= len(like)
	}
	table(p, rows, len(rows)+hidden, header, row)
}

func limited[T any](p *printer, rows []T) []T {
	if p.Rows > 0 && len(rows) > p.Rows {
		return rows[:p.Rows]
	}
	return rows
}

// podsName names a row's pods by the first.
func podsName(first api.PodRef, pods int) cell {
	return textCell(text.ListOf([]string{podName(first).text}, pods))
}

// nodesOf names the nodes of a row's pods by the first.
func nodesOf[T any](pods []T, nodeOf func(T) string) cell {
	nodes := slice.Map(pods, nodeOf)
	return textCell(text.ListOf(nodes[:1], len(slice.SortedSet(nodes))))
}
