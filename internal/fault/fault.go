// Package fault holds the error values that every layer shares. Package device
// exports and documents them.
package fault

import (
	"errors"
	"fmt"
)

// The kinds of failure, for errors.Is.
var (
	ErrNoDevice    = errors.New("no such device")
	ErrInvalid     = errors.New("invalid argument")
	ErrTooLarge    = errors.New("too large")
	ErrOutOfMemory = errors.New("out of memory")
	ErrBusy        = errors.New("buffer is mapped")
	ErrClosed      = errors.New("closed")
	ErrLost        = errors.New("device lost")
)

// Invalid returns an ErrInvalid from the operation op. The message should name
// the argument, its value and what is allowed.
func Invalid(op, format string, args ...any) error {
	return New(op, ErrInvalid, format, args...)
}

// New returns an error of the given kind from the operation op.
func New(op string, kind error, format string, args ...any) error {
	return fmt.Errorf("%s: %w: %s", op, kind, fmt.Sprintf(format, args...))
}
