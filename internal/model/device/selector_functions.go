package device

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
)

// relations has the results of compare for which each operator holds.
var relations = map[string][]int{"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}

func relate(operator string, a, b value) value {
	sign, isComparable := compare(a, b)
	if !isComparable || hasMethods(a) && operator != "==" && operator != "!=" {
		return notUnderstood(operator)
	}
	return slices.Contains(relations[operator], sign)
}

// hasMethods reports a value that is ordered by its methods, and not by operators.
func hasMethods(v value) bool {
	switch v.(type) {
	case resource.Quantity, *version.Version:
		return true
	}
	return false
}

func compare(a, b value) (sign int, isComparable bool) {
	switch a := a.(type) {
	case string:
		b, ok := b.(string)
		return cmp.Compare(a, b), ok
	case int64:
		b, ok := b.(int64)
		return cmp.Compare(a, b), ok
	case bool:
		b, ok := b.(bool)
		return order.Bools(a, b), ok
	case resource.Quantity:
		b, ok := b.(resource.Quantity)
		return a.Cmp(b), ok
	case *version.Version:
		if b, ok := b.(*version.Version); ok {
			return order.Bools(b.LessThan(a), a.LessThan(b)), true
		}
	}
	return 0, false
}

// call is a function, or a method, whose name starts with a dot and whose receiver is the first argument.
func call(name string, arguments list) value {
	var result value
	switch len(arguments) {
	case 1:
		if text, isText := arguments[0].(string); isText {
			result = convert(name, text)
		}
	case 2:
		text, isText := arguments[0].(string)
		if other, bothText := arguments[1].(string); isText && bothText {
			result = searchText(name, text, other)
		} else if sign, isComparable := compare(arguments[0], arguments[1]); isComparable && hasMethods(arguments[0]) {
			result = map[string]value{".compareTo": int64(sign), ".isGreaterThan": sign > 0, ".isLessThan": sign < 0}[name]
		}
	}
	if result == nil {
		return notUnderstood(name)
	}
	return result
}

// plainQuantity leaves out the exponents that would take the parser for ever.
var plainQuantity = regexp.MustCompile(`^[+-]?[\d.]{1,30}([a-zA-Z]{0,2}|[eE]\d\d?)$`)

func convert(name, text string) value {
	isASCII := !strings.ContainsFunc(text, func(r rune) bool { return r > 127 })
	switch {
	case name == "quantity" && plainQuantity.MatchString(text):
		return unlessFailed(resource.ParseQuantity(text))
	case name == "semver" && !strings.HasPrefix(text, "v") && text == strings.TrimSpace(text): // which only this parser would take
		return unlessFailed(version.ParseSemantic(text))
	case name == ".lowerAscii" && isASCII:
		return strings.ToLower(text)
	case name == ".upperAscii" && isASCII:
		return strings.ToUpper(text)
	}
	return nil
}

func searchText(name, text, wanted string) value {
	switch name {
	case ".startsWith":
		return strings.HasPrefix(text, wanted)
	case ".endsWith":
		return strings.HasSuffix(text, wanted)
	case ".contains":
		return strings.Contains(text, wanted)
	case ".matches", "matches":
		return unlessFailed(regexp.MatchString(wanted, text))
	}
	return nil
}

func unlessFailed[T any](v T, err error) value {
	if err != nil {
		return nil
	}
	return v
}
