package app

import (
	"bufio"
	"strings"
)

// Confirm asks a question whose default is yes. At the end of the input nothing was answered.
func (a *App) Confirm(question string) (yes, answered bool) {
	input := bufio.NewScanner(a.Stdin)
	for {
		_, _ = a.Stderr.WriteString(question) // the answer shows whether it was seen
		if !input.Scan() {
			return false, false
		}

		switch strings.ToLower(strings.TrimSpace(input.Text())) {
		case "", "y", "yes":
			return true, true
		case "n", "no":
			return false, true
		}
	}
}
