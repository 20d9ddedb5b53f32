package model

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// DefaultWindow is the window that a model is taken to have, in tokens.
const DefaultWindow = 128000

const (
	minWindow   = 2048
	fitAttempts = 5
)

// Window returns the tokens that a request and its answer may take together:
// flag if it is above 0, else SHELF_MODEL_WINDOW, else [DefaultWindow].
func Window(flag int) (int, error) {
	window := flag
	if flag <= 0 {
		value := strings.TrimSpace(os.Getenv("SHELF_MODEL_WINDOW"))
		if value == "" {
			return DefaultWindow, nil
		}

		var err error
		window, err = strconv.Atoi(value)
		if err != nil {
			return 0, fault.Usage("SHELF_MODEL_WINDOW is %q, which is not a number of tokens", value).WithHint("write it like 32768")
		}
	}

	if window < minWindow {
		return 0, fault.Usage("a window of %d tokens is too small", window).
			WithHint("give --max-tokens or SHELF_MODEL_WINDOW at least %d", minWindow)
	}
	return window, nil
}

// A WindowError says that the prompt did not fit: the server cut it short in
// silence, or refused it as too long.
type WindowError struct {
	Window int // the best estimate of what the server takes; less than was sent
}

func (e *WindowError) Error() string {
	return fmt.Sprintf("the prompt does not fit the model's window of about %d tokens", e.Window)
}

// Fit calls attempt with the window, and again with a smaller one after each
// [WindowError]. It tells notify, which may be nil, of each new window.
func Fit(window int, notify func(string), attempt func(window int) error) error {
	for tries := 1; ; tries++ {
		err := attempt(window)

		var tooLong *WindowError
		if !errors.As(err, &tooLong) {
			return err
		}

		if window <= minWindow || tries == fitAttempts {
			return fault.New(fault.ModelWindow, "the prompt was truncated or refused as too long, even when fitted to %d tokens", window).
				WithHint("use a model with a larger window; for Ollama, start it with OLLAMA_CONTEXT_LENGTH=32768 and set SHELF_MODEL_WINDOW to match")
		}

		window = max(min(tooLong.Window, window*3/4), minWindow)
		if notify != nil {
			notify(fmt.Sprintf("the prompt was truncated or refused as too long; trying again with a window of %d tokens (SHELF_MODEL_WINDOW sets it)", window))
		}
	}
}

// Estimate is a quick, slightly high count of a text's tokens. It loads no vocabulary.
func Estimate(text string) int {
	const token = 12 // the costs below are in twelfths of a token

	cost := 0
	for _, r := range text {
		switch {
		case r == ' ':
			cost += 2
		case 'a' <= r && r <= 'z':
			cost += 3
		case 'A' <= r && r <= 'Z':
			cost += 5
		case r <= unicode.MaxASCII:
			cost += 9
		case r < 0x800: // accented Latin, Greek, Cyrillic, Hebrew, Arabic
			cost += 6
		case r <= 0xFFFF:
			cost += token
		default:
			cost += 2 * token
		}
	}

	return (cost + token - 1) / token
}
