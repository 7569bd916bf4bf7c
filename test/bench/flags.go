package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var errUsage = errors.New("the first argument must be compare, shapes, check, questions, soak or hold; follow it with -h for its flags")

// parse returns the job that the arguments ask for.
func parse(args []string) (func(*testing.T), error) {
	if len(args) == 0 {
		return nil, errUsage
	}
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	var job func(*testing.T)
	switch args[0] {
	case "compare":
		c := &comparison{sizes: []int{smallSize, fullSize}, paths: listPaths, days: badDays, starts: timedStarts}
		flags.Func("nodes", "cluster `sizes`, with 30 pods a node (default 500,5000)", many(&c.sizes, parseSize))
		flags.Func("paths", "list `paths` (default "+names(listPaths)+")", many(&c.paths, among(listPaths)))
		daysUsage := "bad `days` at the largest size, on the last path; empty for none (default " + names(badDays) + ")"
		flags.Func("days", daysUsage, func(text string) error {
			c.days = nil
			if text == "" {
				return nil
			}
			return many(&c.days, among(badDays))(text)
		})
		startsFlag(flags, &c.starts)
		flags.BoolVar(&c.peer, "peer", true, "measure kube-state-metrics too")
		job = c.run
	case "shapes":
		v := &variety{size: fullSize, starts: timedStarts, shapes: shapes}
		flags.Func("shapes", "the `shapes` to measure (default "+names(shapes)+")", many(&v.shapes, among(shapes)))
		nodesUsage := "the plain cluster's `size`; shapes keep their proportion, and only the default is judged (default 5000)"
		flags.Func("nodes", nodesUsage, one(&v.size, parseSize))
		startsFlag(flags, &v.starts)
		flags.StringVar(&v.keep, "keep", "", "leave the dumps in this `folder`, to profile with")
		job = v.run
	case "check":
		c := &checking{size: fullSize, starts: timedStarts}
		flags.Func("nodes", "the cluster's `size`, with a workload to check for every ten nodes (default 5000)", one(&c.size, parseSize))
		startsFlag(flags, &c.starts)
		job = c.run
	case "questions":
		q := &questions{size: fullSize}
		flags.Func("nodes", "the cluster's `size`, with 30 pods a node (default 5000)", one(&q.size, parseSize))
		job = q.run
	case "soak":
		s := &soak{nodes: 200, path: streaming}
		flags.Func("nodes", "the `size` of the steady part of the cluster (default 200)", one(&s.nodes, parseSize))
		flags.Func("path", "the list `path`: list or streaming (default streaming)", one(&s.path, among([]listPath{fallback, streaming})))
		flags.DurationVar(&s.duration, "duration", 4*time.Minute, "how long the churn lasts")
		flags.DurationVar(&s.retention, "counter-retention", 5*time.Second, "the exporter's --counter-retention")
		job = s.run
	case "hold":
		h := &hold{nodes: fullSize, path: fallback}
		flags.Func("nodes", "the cluster's `size`, with 30 pods a node (default 5000)", one(&h.nodes, parseSize))
		flags.Func("path", "the list `path`: "+names(listPaths)+" (default list)", one(&h.path, among(listPaths)))
		flags.Func("days", "bad `days` to hold at once: "+names(badDays), many(&h.days, among(badDays)))
		flags.BoolVar(&h.updates, "updates", false, "update 200 pods a second")
		job = h.run
	default:
		return nil, errUsage
	}
	if err := flags.Parse(args[1:]); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	return job, nil
}

func one[T any](into *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*into, err = parse(text)
		return err
	}
}

// many reads a list with commas.
func many[T any](into *[]T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		*into = nil
		for word := range strings.SplitSeq(text, ",") {
			value, err := parse(word)
			if err != nil {
				return err
			}
			*into = append(*into, value)
		}
		return nil
	}
}

func parseSize(text string) (int, error) {
	nodes, err := strconv.Atoi(text)
	if err != nil || nodes < minSize {
		return 0, fmt.Errorf("want a number of nodes, %d or more", minSize)
	}
	return nodes, nil
}

func startsFlag(flags *flag.FlagSet, starts *int) {
	flags.Func("starts", fmt.Sprintf("take the median of this `number` of starts (default %d)", *starts), func(text string) (err error) {
		*starts, err = strconv.Atoi(text)
		if err != nil || *starts < 1 {
			return errors.New("want a number, 1 or more")
		}
		return nil
	})
}

func among[T fmt.Stringer](choices []T) func(string) (T, error) {
	return func(word string) (none T, err error) {
		if i := slices.IndexFunc(choices, func(c T) bool { return c.String() == word }); i >= 0 {
			return choices[i], nil
		}
		return none, fmt.Errorf("%q is none of %s", word, names(choices))
	}
}

func names[T fmt.Stringer](choices []T) string {
	var words []string
	for _, c := range choices {
		words = append(words, c.String())
	}
	return strings.Join(words, ",")
}
