package text

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/base/suggest"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// edits are the taints to add and to remove.
type edits struct {
	add    []corev1.Taint
	remove []corev1.Taint // one without an effect stands for all three
}

func (e *edits) rehearse(q *Question, targets []*state.Node) (*api.WhatIf, error) {
	if err := e.checkRemovals(targets); err != nil {
		return nil, err
	}
	added := slice.Map(e.add, func(t corev1.Taint) taint.Applied { return arriving(q, t) })
	edited := slice.Map(targets, func(n *state.Node) *state.Node { return n.WithTaints(e.applied(n.Taints, added), q.Now) })
	r := begin(q, q.Fork(edited...), edited, added...)
	r.evictOnTime()
	r.notes = e.notes(q, targets)

	w := r.answer(api.TaintNodes)
	asTyped := func(t corev1.Taint) taint.Taint {
		described := q.Describe(t).Taint
		described.Value = t.Value // which redaction cannot hide from whoever asks
		return described
	}
	w.Add, w.Remove = slice.Map(e.add, asTyped), slice.Map(e.remove, asTyped)
	return w, nil
}

func parseEdits(specs []string) (*edits, error) {
	switch {
	case len(specs) == 0:
		return nil, BadInput("name a taint to add (key=value:Effect) or to remove (key:Effect- or key-)")
	case len(specs) > maxEdits:
		return nil, BadInput("name at most %d taints", maxEdits)
	}
	e := &edits{}
	for _, spec := range specs {
		t, remove, err := parseEdit(spec)
		switch {
		case err != nil:
			return nil, err
		case remove:
			e.remove = append(e.remove, t)
		case slices.ContainsFunc(e.add, sameSlot(t)):
			return nil, BadInput("%s:%s is added twice; a node cannot repeat a key and effect", t.Key, t.Effect)
		default:
			e.add = append(e.add, t)
		}
	}
	for _, t := range e.add {
		if slices.ContainsFunc(e.remove, sameSlot(t)) {
			return nil, BadInput("%s:%s is both added and removed", t.Key, t.Effect)
		}
	}
	return e, nil
}

func parseEdit(spec string) (t corev1.Taint, remove bool, err error) {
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
		err = BadInput("invalid taint %q: the effect must be NoSchedule, PreferNoSchedule or NoExecute", spec)
		if meant, ok := suggest.Nearest(effect, slice.Map(taint.Effects, func(e corev1.TaintEffect) string { return string(e) })); ok {
			err = BadInput("invalid taint %q: unknown effect %q; did you mean %q?", spec, effect, meant)
		}
	case len(validation.IsQualifiedName(key)) > 0:
		err = BadInput("invalid taint %q: the key must be a name like dedicated or example.com/gpu: "+nameRule, spec)
	case len(validation.IsValidLabelValue(value)) > 0:
		err = BadInput("invalid taint %q: the value must be "+nameRule, spec)
	}
	return t, remove, err
}

const nameRule = "up to 63 letters, digits, '-', '_' or '.', with a letter or digit at each end"

// sameSlot matches the edits that apply to a taint. As in kubectl, values play no part.
func sameSlot(t corev1.Taint) func(edit corev1.Taint) bool {
	return func(edit corev1.Taint) bool {
		return edit.Key == t.Key && (edit.Effect == "" || edit.Effect == t.Effect)
	}
}

// checkRemovals wants each taint to remove on one of the nodes.
func (e *edits) checkRemovals(nodes []*state.Node) error {
	var present []corev1.Taint
	for _, n := range nodes {
		for _, t := range n.Taints {
			present = append(present, corev1.Taint{Key: t.Key, Effect: t.Effect})
		}
	}
	for _, edit := range e.remove {
		if slices.ContainsFunc(present, func(t corev1.Taint) bool { return sameSlot(t)(edit) }) {
			continue
		}
		spell := func(t corev1.Taint) string {
			if edit.Effect == "" {
				return t.Key
			}
			return t.Key + ":" + string(t.Effect)
		}
		candidates := slices.Compact(slices.Sorted(slices.Values(slice.Map(present, spell))))
		where := "any of the nodes"
		if len(nodes) == 1 {
			where = "node " + nodes[0].Name
		}
		return NotFound(spell(edit), candidates, "there is no taint %q to remove from %s", spell(edit), where)
	}
	return nil
}

// applied returns the taints that a node would have. As with kubectl's
// --overwrite, an added taint takes the place of one with its key and effect.
func (e *edits) applied(before, added []taint.Applied) []taint.Applied {
	kept := slices.DeleteFunc(slices.Clone(before), func(t taint.Applied) bool {
		return slices.ContainsFunc(e.remove, sameSlot(t.Actual)) || slices.ContainsFunc(e.add, sameSlot(t.Actual))
	})
	return slices.Concat(added, kept)
}

// notes say where making the edit by hand differs from the answer.
func (e *edits) notes(q *Question, targets []*state.Node) (notes []string) {
	for _, edit := range slices.Concat(e.add, e.remove) {
		switch t := q.Describe(edit); {
		case t.Key == corev1.TaintNodeUnschedulable:
			notes = append(notes, t.Key+" follows the node's cordon: make this change with kubectl cordon or uncordon.")
		case t.FollowsCondition():
			notes = append(notes, t.Key+" follows the node's condition. This is the effect of that changing; a controller undoes the same edit by hand.")
		}
	}
	for _, t := range e.add {
		if slices.ContainsFunc(targets, func(n *state.Node) bool {
			return slices.ContainsFunc(n.Taints, func(u taint.Applied) bool { return sameSlot(u.Actual)(t) })
		}) {
			notes = append(notes, fmt.Sprintf("%s:%s is there already, so kubectl taint needs --overwrite.", t.Key, t.Effect))
		}
	}
	return slices.Compact(notes)
}
