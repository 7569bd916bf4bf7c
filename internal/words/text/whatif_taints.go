package text

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func (q *question) whatIfTaint(ctx context.Context, nodes []*state.Node, edits simulate.Edits) (*api.WhatIf, error) {
	present := taintsOn(nodes)
	for _, removal := range edits.Remove {
		if err := checkRemoval(removal, present, nodes); err != nil {
			return nil, err
		}
	}
	r, err := simulate.Taint(ctx, q.cluster(), nodes, edits)
	if err != nil {
		return nil, err
	}
	w := q.describeResult(r, append(q.editNotes(edits, present), outOfServiceNotes(edits, nodes)...))
	described := func(t corev1.Taint) taint.Taint { return q.Describe(t).Taint }
	w.Add = slice.Map(edits.Add, described)
	w.Remove = slice.Map(edits.Remove, described)
	return w, nil
}

// taintsOn returns each key and effect that any of the nodes has.
func taintsOn(nodes []*state.Node) []corev1.Taint {
	present := map[corev1.Taint]bool{}
	for _, n := range nodes {
		for _, t := range n.Taints {
			present[corev1.Taint{Key: t.Key, Effect: t.Effect}] = true
		}
	}
	return slices.Collect(maps.Keys(present))
}

func touchesAny(edit corev1.Taint, present []corev1.Taint) bool {
	return slices.ContainsFunc(present, func(t corev1.Taint) bool { return simulate.Touches([]corev1.Taint{edit}, t) })
}

// checkRemoval wants a taint that is to be removed on one of the nodes, as kubectl does.
func checkRemoval(removal corev1.Taint, present []corev1.Taint, nodes []*state.Node) error {
	if touchesAny(removal, present) {
		return nil
	}
	spell := func(t corev1.Taint) string {
		if removal.Effect == "" {
			return t.Key
		}
		return t.Key + ":" + string(t.Effect)
	}
	candidates := slice.SortedSet(slice.Map(present, spell))
	where := agree(len(nodes), "node "+nodes[0].Name, "any of the nodes")
	return notFound(spell(removal), candidates, "there is no taint %q to remove from %s", spell(removal), where)
}

// editNotes say where making the edit by hand differs from the answer.
func (q *question) editNotes(edits simulate.Edits, present []corev1.Taint) (notes []string) {
	for _, edit := range slices.Concat(edits.Add, edits.Remove) {
		t := q.Describe(edit)
		switch {
		case t.Key == corev1.TaintNodeUnschedulable:
			notes = slice.AppendNew(notes, t.Key+" follows the node's cordon: make this change with kubectl cordon or uncordon.")
		case t.FollowsCondition():
			notes = slice.AppendNew(notes, t.Key+
				" follows the node's condition. This is the effect of that changing; a controller undoes the same edit by hand.")
		}
	}
	for _, t := range edits.Add {
		if touchesAny(t, present) {
			notes = append(notes, fmt.Sprintf("%s:%s is there already, so kubectl taint needs --overwrite.", t.Key, t.Effect))
		}
	}
	return notes
}

func outOfServiceNotes(edits simulate.Edits, nodes []*state.Node) []string {
	if !slices.ContainsFunc(edits.Add, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeOutOfService }) {
		return nil
	}
	if slices.ContainsFunc(nodes, func(n *state.Node) bool { return !n.IsDown() }) {
		return []string{"The out-of-service taint is for a node that is shut down. On one that is ready it only evicts, and frees nothing."}
	}
	return []string{"The out-of-service taint has pods deleted by force, and their volumes detached. " +
		"Add it only once the node is known to be off, or two copies of a pod may write to one disk. Nothing adds or removes it for you."}
}

func parseEdits(specs []string) (edits simulate.Edits, err error) {
	switch {
	case len(specs) == 0:
		return edits, BadInput("name a taint to add (key=value:Effect) or to remove (key:Effect- or key-)")
	case len(specs) > maxEdits:
		return edits, BadInput("name at most %d taints", maxEdits)
	}
	for _, spec := range specs {
		t, remove, err := parseEdit(spec)
		switch {
		case err != nil:
			return edits, err
		case remove:
			edits.Remove = append(edits.Remove, t)
		case simulate.Touches(edits.Add, t):
			return edits, BadInput("%s:%s is added twice; a node cannot repeat a key and effect", t.Key, t.Effect)
		default:
			edits.Add = append(edits.Add, t)
		}
	}
	for _, t := range edits.Add {
		if simulate.Touches(edits.Remove, t) {
			return edits, BadInput("%s:%s is both added and removed", t.Key, t.Effect)
		}
	}
	return edits, nil
}

func parseEdit(spec string) (t corev1.Taint, remove bool, err error) {
	const nameRule = "up to 63 letters, digits, '-', '_' or '.', with a letter or digit at each end"

	rest, remove := strings.CutSuffix(spec, "-")
	pair, effect, hasEffect := strings.Cut(rest, ":")
	key, value, hasValue := strings.Cut(pair, "=")
	t = corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}
	switch {
	case strings.TrimSpace(spec) == "":
		err = BadInput("a taint is blank: write key=value:Effect to add one, key:Effect- or key- to remove one")
	case strings.ContainsAny(spec, separators):
		err = BadInput("invalid taint %q: "+oneByOne, spec)
	case !hasEffect && !remove:
		err = BadInput("invalid taint %q: it needs an effect, as in %q, or a trailing - to remove it", spec, spec+":NoSchedule")
	case !hasEffect && hasValue:
		err = BadInput("invalid taint %q: to remove every taint with that key, write %q", spec, key+"-")
	case hasEffect && !slices.Contains(taint.Effects, t.Effect):
		err = badEffect(spec, effect)
	case len(validation.IsQualifiedName(key)) > 0:
		err = BadInput("invalid taint %q: the key must be a name like dedicated or example.com/gpu: "+nameRule, spec)
	case len(validation.IsValidLabelValue(value)) > 0:
		err = BadInput("invalid taint %q: the value must be "+nameRule, spec)
	}
	return t, remove, err
}

func badEffect(spec, effect string) error {
	effects := slice.Map(taint.Effects, func(e corev1.TaintEffect) string { return string(e) })
	if meant, ok := suggest.Nearest(effect, effects); ok {
		return BadInput("invalid taint %q: unknown effect %q; did you mean %q?", spec, effect, meant)
	}
	return BadInput("invalid taint %q: the effect must be NoSchedule, PreferNoSchedule or NoExecute", spec)
}
