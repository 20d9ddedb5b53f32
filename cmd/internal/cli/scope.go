package cli

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

// globalCommands matches each mention of a command that takes --global.
func globalCommands(root *cobra.Command) *regexp.Regexp {
	var names []string
	for _, cmd := range root.Commands() {
		if cmd.Flags().Lookup("global") != nil {
			names = append(names, cmd.Name())
		}
	}
	return regexp.MustCompile(`\b(shelf (?:` + strings.Join(names, "|") + `))\b(?: --global\b| -g\b)?`)
}

// scoped puts --global, if it was given, into the commands that advice names.
// Typed without it, they would change the project instead.
func (a *app) scoped(advice string) string {
	if a.globalCommands == nil {
		return advice
	}
	return a.globalCommands.ReplaceAllString(advice, "$1 --global")
}
