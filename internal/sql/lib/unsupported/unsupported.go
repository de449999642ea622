// Package unsupported makes the errors for what a dialect accepts and tarn does not.
package unsupported

import (
	"errors"
	"fmt"
)

// Errorf returns an error that wraps errors.ErrUnsupported, which nothing may turn into a null.
func Errorf(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

// refusal cannot be changed, as a diag.Error can, so threads may share one.
type refusal string

func (r refusal) Error() string { return string(r) }
func (refusal) Unwrap() error   { return errors.ErrUnsupported }
