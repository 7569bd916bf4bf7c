package config

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// catalogue leaves out the rules that it reports as mistaken.
func (d *document) catalogue(rules []taint.Rule) *taint.Catalogue {
	var valid []taint.Rule
	type matcher struct{ key, prefix, suffix string }
	firstAt := map[matcher]int{}
	for i, r := range rules {
		path := index("taints", i)
		before := len(d.mistakes)
		d.checkRule(path, r)
		if len(d.mistakes) > before {
			continue
		}
		subject := matcher{r.Key, r.Prefix, r.Suffix}
		if line, repeated := firstAt[subject]; repeated {
			d.fail(path, "never applies: the rule on line %d matches the same keys", line)
			continue
		}
		firstAt[subject] = d.lines[path]
		valid = append(valid, r)
	}
	return taint.NewCatalogue(valid)
}

func (d *document) checkRule(path string, r taint.Rule) {
	if r.OnlyReserves() || d.checkChoice(path, "class", string(r.Class), slice.Strings(taint.Classes)) {
		d.check(path, r.Validate())
	}

	// A rule that can match no key would do nothing, and say nothing.
	d.checkKey(path+".key", r.Key, "leave out the value and the effect, and use prefix or suffix for a pattern")
	d.checkPartOfKey(path+".prefix", r.Prefix)
	d.checkPartOfKey(path+".suffix", r.Suffix)
	for i, namespace := range r.ReservedFor {
		if len(content.IsDNS1123Label(namespace)) > 0 {
			d.fail(index(path+".reserved_for", i), "%q is not the name of a namespace: list each one, without wildcards", namespace)
		}
	}
}

func (d *document) checkPartOfKey(path, part string) {
	if strings.ContainsFunc(part, notInKeys) {
		d.fail(path, "%q is part of no taint key: it is plain text, without wildcards", part)
	}
}

func (d *document) checkKey(path, key, advice string) {
	if key != "" && len(content.IsLabelKey(key)) > 0 {
		d.fail(path, "%q is not a taint key: %s", key, advice)
	}
}

func notInKeys(r rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./", r)
}
