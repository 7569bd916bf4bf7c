package manifest

import (
	"errors"
	"fmt"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
)

// A FieldError says what is wrong with a field of an object.
type FieldError struct {
	// Path is as in "spec.tolerations[0].key". It is empty for the object itself.
	Path    string
	Problem string
}

// Invalid returns a FieldError.
func Invalid(path, format string, args ...any) error {
	return &FieldError{Path: path, Problem: fmt.Sprintf(format, args...)}
}

func (e *FieldError) Error() string {
	if e.Path == "" {
		return e.Problem
	}
	return quote.ASCII(e.Path) + ": " + e.Problem
}

// Within moves the error of a field under the field's parent.
func Within(parent string, err error) error {
	if field, ok := errors.AsType[*FieldError](err); ok {
		return &FieldError{Path: JoinPath(parent, field.Path), Problem: field.Problem}
	}
	return err
}

// JoinPath joins two paths of fields, either of which may be empty.
func JoinPath(parent, child string) string {
	if parent == "" || child == "" {
		return parent + child
	}
	return parent + "." + child
}
