package dream

import (
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/shell"
)

// stepsOf returns the commands that do a script's work, each with the folder and
// the variables that it needs.
func stepsOf(script string) []string {
	var steps []string
	folder, variables, lastPipeline := ".", "", -1
	for _, command := range shell.Commands(script) {
		if command.Assigns {
			variables += command.Text + " "
			continue
		}

		words, isFilter := command.Words, command.Pipeline == lastPipeline
		lastPipeline = command.Pipeline
		switch {
		case isFilter || len(words) == 0:
		case words[0] == "cd" && len(words) == 2:
			folder = path.Join(folder, strings.TrimPrefix(command.Text, "cd "))
			if strings.ContainsAny(words[1][:min(1, len(words[1]))], "/~") {
				return steps // the rest is not about this project
			}
		case isEveryday(words):
		case folder == ".":
			steps = append(steps, variables+command.Text)
		default:
			steps = append(steps, "cd "+folder+" && "+variables+command.Text)
		}
	}

	return steps
}

// isEveryday reports whether a command says nothing about this project in particular.
func isEveryday(words []string) bool {
	if slices.Contains(words, "--help") || slices.Contains(words, "--version") {
		return true
	}

	program := words[0]
	if strings.Contains(program, "/") {
		return false // a script such as ./test is the project's own
	}
	if program == "git" && len(words) > 1 && slices.Contains(gitHousekeeping, words[1]) {
		return true
	}

	withSubcommand := shell.Command{Words: words[:min(len(words), 2)]}
	return withSubcommand.OnlyLooks() || slices.Contains(housekeeping, program)
}
