package device

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	resourcev1 "k8s.io/api/resource/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// token is a comment, a string, a number, a word, or an operator.
var token = regexp.MustCompile(`//[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\d+\.\d+|\w+|&&|\|\||[<>=!]=|\.\?|\S`)

// compile never fails: an expression that it cannot parse is in doubt for every device.
func compile(source string) selector {
	if len(source) > resourcev1.CELSelectorExpressionMaxLength {
		return selector{evaluate: constant(doubt("is longer than the API allows"))}
	}
	p := &parser{bound: map[string]expression{}}
	p.tokens = slices.DeleteFunc(token.FindAllString(source, -1), func(t string) bool { return strings.HasPrefix(t, "//") })
	e := p.choice()
	if len(p.tokens) > 0 {
		p.fail(p.tokens[0])
	}
	if p.failure != "" {
		return selector{evaluate: constant(p.failure)}
	}
	return selector{func(d *record.Device) value { return condition(e(d)) }, p.readsSerials}
}

// parser has a method for each level of CEL's grammar but arithmetic, the loosest first.
type parser struct {
	tokens       []string
	failure      doubt
	readsSerials bool
	bound        map[string]expression // by cel.bind
	uses         int
}

func (p *parser) fail(at string) {
	why := notUnderstood(at)
	if at == "" {
		why = "is incomplete, or not in CEL"
	}
	p.failure, p.tokens = cmp.Or(p.failure, why), nil
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) next() string {
	t := p.peek()
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return t
}

func (p *parser) accept(t string) bool { return p.peek() == t && p.next() == t }

func (p *parser) expect(t string) {
	if !p.accept(t) {
		p.fail(p.peek())
	}
}

func (p *parser) choice() expression {
	test := p.either()
	if !p.accept("?") {
		return test
	}
	then := p.either()
	p.expect(":")
	return conditional(test, then, p.choice())
}

func (p *parser) either() expression {
	e := p.both()
	for p.accept("||") {
		e = junction(true, e, p.both())
	}
	return e
}

func (p *parser) both() expression {
	e := p.relation()
	for p.accept("&&") {
		e = junction(false, e, p.relation())
	}
	return e
}

func (p *parser) relation() expression {
	left := p.unary()
	switch {
	case p.accept("in"):
		return strict(func(d *record.Device, v list) value { return contains(d, v[1], v[0]) }, left, p.unary())
	case relations[p.peek()] != nil:
		operator := p.next()
		return strict(func(_ *record.Device, v list) value { return relate(operator, v[0], v[1]) }, left, p.unary())
	}
	return left
}

func (p *parser) unary() expression {
	if p.accept("!") {
		return conditional(p.unary(), constant(false), constant(true))
	}
	e, _ := p.members()
	return e
}

// members also returns what has() would say of the last one.
func (p *parser) members() (e, exists expression) {
	for e = p.primary(); ; {
		var key expression
		switch {
		case p.accept("["):
			// A name that is not spelt out could be any.
			p.readsSerials = p.readsSerials || len(p.tokens) < 2 || p.tokens[1] != "]" || p.bound[p.peek()] != nil
			key, exists = p.choice(), nil
			p.expect("]")
		case p.accept("."):
			name := p.word()
			if p.accept("(") {
				e, exists = calling("."+name, append([]expression{e}, p.list(")")...)), nil
				continue
			}
			key = constant(name)
			exists = strict(func(d *record.Device, v list) value { return contains(d, v[0], name) }, e)
		default:
			return e, exists
		}
		e = strict(func(d *record.Device, v list) value { return member(d, v[0], v[1]) }, e, key)
	}
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (p *parser) word() string {
	name := p.next()
	if !identifier.MatchString(name) {
		p.fail(name)
	}
	p.readsSerials = p.readsSerials || record.IsSerial(name)
	return name
}

func (p *parser) primary() expression {
	switch t := p.peek(); {
	case p.accept("("):
		defer p.expect(")")
		return p.choice()
	case p.accept("["):
		return strict(func(_ *record.Device, items list) value { return items }, p.list("]")...)
	case p.accept("-"):
		return constant(integer("-" + p.next()))
	case t != "" && t[0] >= '0' && t[0] <= '9':
		return constant(integer(p.next()))
	case len(t) > 1 && (t[0] == '"' || t[0] == '\''):
		return constant(p.text())
	}
	return p.named(p.word())
}

// maxUses bounds those of variables. Each is evaluated anew, so nesting them multiplies the work.
const maxUses = 16

func (p *parser) named(name string) expression {
	switch {
	case p.bound[name] != nil && p.uses < maxUses:
		p.uses++
		return p.bound[name]
	case p.bound[name] != nil:
	case name == "cel" && p.accept("."):
		return p.bind()
	case name == "has" && p.accept("("):
		defer p.expect(")")
		if _, exists := p.members(); exists != nil {
			return exists
		}
	case p.accept("("):
		return calling(name, p.list(")"))
	case name == "device":
		return func(d *record.Device) value { return d }
	case name == "true" || name == "false":
		return constant(name == "true")
	}
	return constant(notUnderstood(name))
}

func (p *parser) bind() expression {
	p.expect("bind")
	p.expect("(")
	name := p.word()
	p.expect(",")
	outer := p.bound[name]
	p.bound[name] = p.choice()
	p.expect(",")
	body := p.choice()
	p.expect(")")
	p.bound[name] = outer
	return body
}

var (
	escapes        = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`)
	withoutEscapes = strings.NewReplacer(`\\`, "", `\'`, "", `\"`, "")
)

func (p *parser) text() value {
	t := p.next()
	t = t[1 : len(t)-1]
	if strings.Contains(withoutEscapes.Replace(t), `\`) {
		return notUnderstood(`\`)
	}
	p.readsSerials = p.readsSerials || record.IsSerial(t)
	return escapes.Replace(t)
}

func (p *parser) list(end string) (items []expression) {
	for p.failure == "" && !p.accept(end) {
		if items = append(items, p.choice()); p.peek() != end {
			p.expect(",")
		}
	}
	return items
}

func calling(name string, arguments []expression) expression {
	if len(arguments) > 2 { // a macro, whose variable is not the one to name
		return constant(notUnderstood(name))
	}
	return strict(func(_ *record.Device, v list) value { return call(name, v) }, arguments...)
}
