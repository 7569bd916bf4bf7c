package device

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	dracel "k8s.io/dynamic-resource-allocation/cel"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// deviceTypeName is that of the variable "device" in the library.
const deviceTypeName = "kubernetes.DRADevice"

// Serials says which devices a selector can tell from the others of their model, by a UUID or the like.
// For all the rest one evaluation does, where one for each device and claim would take seconds.
// The zero value tells none apart.
type Serials struct {
	// named has the strings that serials are compared with.
	named []string
	// all is true if serials may be read in any other way.
	all bool
}

// SinglesOut reports whether the device may get another answer than the others of its model.
func (s Serials) SinglesOut(d *record.Device) bool {
	if s.all {
		return true
	}
	if len(s.named) == 0 {
		return false
	}
	for _, serial := range d.Serials.All() {
		if slices.Contains(s.named, serial) {
			return true
		}
	}
	return false
}

func (s *Serials) add(other Serials) {
	s.named = append(s.named, other.named...)
	s.all = s.all || other.all
}

// serialsReadBy looks at what the expression does with the device and with each of its maps.
// A use that it does not recognise may read any serial, which costs time and is never wrong.
func serialsReadBy(compiled dracel.CompilationResult) (read Serials) {
	checked, issues := compiled.Environment.Compile(compiled.Expression) // the library keeps only the program
	if issues.Err() != nil {
		return Serials{all: true}
	}
	for _, container := range ast.MatchDescendants(ast.NavigateAST(checked.NativeRep()), holdsAttributes) {
		if use, found := container.Parent(); found {
			read.add(serialsReadFrom(container, use))
		}
	}
	return read
}

// holdsAttributes reports whether an expression may be the device, device.attributes, or one domain of those.
func holdsAttributes(e ast.NavigableExpr) bool {
	t := e.Type()
	for t.TypeName() == types.OptionalType.TypeName() && len(t.Parameters()) == 1 {
		t = t.Parameters()[0]
	}
	return t.Kind() == types.MapKind || t.TypeName() == deviceTypeName
}

func serialsReadFrom(container, use ast.NavigableExpr) Serials {
	isHas := use.Kind() == ast.SelectKind && use.AsSelect().IsTestOnly()
	isIn := calls(use, operators.In) && isArgument(container, use, 1)
	switch {
	case isHas || isIn:
		return Serials{} // has() and in read names, which are the model's
	case use.Kind() == ast.ComprehensionKind && !use.AsComprehension().HasIterVar2():
		return Serials{} // so does a loop over keys, and the uses of a cel.bind variable are looked at in their turn
	case use.Kind() == ast.SelectKind:
		return serialsReadAt(use, use.AsSelect().FieldName())
	case calls(use, operators.Index, operators.OptIndex, operators.OptSelect) && isArgument(container, use, 0):
		if name, constant := stringLiteral(use.AsCall().Args()[1]); constant {
			return serialsReadAt(use, name)
		}
		return Serials{all: !holdsAttributes(use)}
	}
	return Serials{all: true}
}

// serialsReadAt is for an expression that reads one member of a map.
func serialsReadAt(member ast.NavigableExpr, name string) Serials {
	if holdsAttributes(member) || !record.IsSerial(name) {
		return Serials{}
	}
	comparison, found := member.Parent()
	if !found || !calls(comparison, operators.Equals, operators.NotEquals, operators.In) {
		return Serials{all: true}
	}
	var read Serials
	for _, operand := range comparison.AsCall().Args() {
		if operand.ID() != member.ID() {
			read.add(serialsNamedBy(operand))
		}
	}
	return read
}

// serialsNamedBy is for what a serial is compared with.
func serialsNamedBy(e ast.Expr) (read Serials) {
	if e.Kind() == ast.ListKind {
		for _, element := range e.AsList().Elements() {
			read.add(serialsNamedBy(element))
		}
		return read
	}
	if value, constant := stringLiteral(e); constant {
		return Serials{named: []string{value}}
	}
	return Serials{all: true}
}

func calls(e ast.Expr, functions ...string) bool {
	return e.Kind() == ast.CallKind && slices.Contains(functions, e.AsCall().FunctionName())
}

func isArgument(e, call ast.Expr, position int) bool {
	return call.AsCall().Args()[position].ID() == e.ID()
}

func stringLiteral(e ast.Expr) (value string, constant bool) {
	if e.Kind() != ast.LiteralKind {
		return "", false
	}
	text, constant := e.AsLiteral().(types.String)
	return string(text), constant
}
