// Package fault keeps an error's cause apart from its advice.
//
// An [Error] has a stable code for programs, a message that says what
// happened, a hint that says what to type next, and an exit status.
package fault

import (
	"errors"
	"fmt"
	"slices"
	"syscall"
)

// Exit statuses of the shelf command.
const (
	StatusFailed = 1
	StatusUsage  = 2
	StatusCheck  = 3
)

// An Error is a failure that shelf can explain.
type Error struct {
	cause  error
	code   Code
	hint   string
	status int
}

// New reports that work failed. The format may wrap an error with %w.
func New(code Code, format string, args ...any) *Error {
	return &Error{cause: fmt.Errorf(format, args...), code: code, status: StatusFailed}
}

// Usage reports a wrongly typed command.
func Usage(format string, args ...any) *Error {
	return &Error{cause: fmt.Errorf(format, args...), code: WrongUsage, status: StatusUsage}
}

// Check reports that a check ran and said no.
func Check(code Code, format string, args ...any) *Error {
	return &Error{cause: fmt.Errorf(format, args...), code: code, status: StatusCheck}
}

// WithHint returns a copy of e that suggests a way forward.
func (e *Error) WithHint(format string, args ...any) *Error {
	hinted := *e
	hinted.hint = fmt.Sprintf(format, args...)
	return &hinted
}

func (e *Error) Error() string { return e.cause.Error() }

func (e *Error) Unwrap() error { return e.cause }

// Code is a short snake_case name for the kind of failure.
func (e *Error) Code() string { return string(e.code) }

// Hint is the error's own advice, or else that of its cause.
func (e *Error) Hint() string {
	if e.hint == "" {
		return Hint(e.cause)
	}
	return e.hint
}

// CodeOf returns the code of the outermost [Error] in err, or [Failed].
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.code
	}
	return Failed
}

// Is reports whether err has one of the codes.
func Is(err error, codes ...Code) bool {
	return err != nil && slices.Contains(codes, CodeOf(err))
}

// Withheld reports whether a registry lacks something or keeps it back. Many do not say which.
func Withheld(err error) bool {
	return Is(err, NotFound, Denied, Refused, Unauthorized)
}

// Hint returns the advice that err carries, if any.
func Hint(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Hint()
	}
	if errors.Is(err, syscall.ENOSPC) {
		return "make room on that disk, then run it again; shelf cache prune --all empties shelf's cache"
	}
	return ""
}

// Status returns the exit status that err calls for.
func Status(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.status
	}
	return StatusFailed
}
