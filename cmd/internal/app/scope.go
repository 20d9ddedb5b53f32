package app

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

// GlobalCommands matches each mention of a command that takes --global.
func GlobalCommands(root *cobra.Command) *regexp.Regexp {
	var names []string
	for _, cmd := range root.Commands() {
		if cmd.Flags().Lookup("global") != nil {
			names = append(names, cmd.Name())
		}
	}
	return regexp.MustCompile(`\b(shelf (?:` + strings.Join(names, "|") + `))\b(?: --global\b| -g\b)?`)
}

// Scoped puts --global, if it was given, into the commands that advice names.
// Typed without it, they would change the project instead.
func (a *App) Scoped(advice string) string {
	if a.GlobalCommands == nil {
		return advice
	}
	return a.GlobalCommands.ReplaceAllString(advice, "$1 --global")
}
