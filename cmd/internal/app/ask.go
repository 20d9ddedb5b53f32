package app

import (
	"bufio"
	"io"
	"strings"
)

// Show writes a page to stderr, for the user to read before a question.
func (a *App) Show(render func(*Page)) {
	a.clearProgress()
	p := newPage(a.Stderr)
	render(p)
	_ = p.out.Flush() // the question fails in the same way
}

// Ask writes question to stderr, and returns the line that the user types,
// trimmed. It returns io.EOF at the end of the input.
func (a *App) Ask(question string) (string, error) {
	a.clearProgress()
	if _, err := a.Stderr.WriteString(question); err != nil {
		return "", err
	}

	// One scanner serves every question, so that none loses what was typed ahead.
	if a.answers == nil {
		a.answers = bufio.NewScanner(a.Stdin)
	}
	if !a.answers.Scan() {
		return "", io.EOF
	}

	return strings.TrimSpace(a.answers.Text()), nil
}

// Confirm asks a yes/no question whose default is yes. At the end of the
// input, answered is false.
func (a *App) Confirm(question string) (yes, answered bool) {
	for {
		answer, err := a.Ask(question + " [Y/n] ")
		if err != nil {
			return false, false
		}

		switch strings.ToLower(answer) {
		case "", "y", "yes":
			return true, true
		case "n", "no":
			return false, true
		}
	}
}
