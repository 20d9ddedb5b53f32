// Package cmdutil helps a command declare and check its arguments and flags.
package cmdutil

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// CheckArgs counts the arguments against the command's usage line, where NAME
// is needed, [NAME] is optional and NAME... repeats. It is every command's Args
// unless the command has its own.
func CheckArgs(cmd *cobra.Command, args []string) error {
	places := strings.Fields(cmd.Use)[1:]
	switch {
	case len(args) < len(places) && places[len(args)][0] != '[':
		return usageWithExample(cmd, "%s needs %s", cmd.CommandPath(), strings.TrimSuffix(places[len(args)], "..."))
	case len(args) <= len(places) || strings.Contains(cmd.Use, "..."):
		return nil
	case cmd.HasSubCommands():
		return UnknownCommand(cmd, args[0])
	case len(places) == 0:
		return usageWithExample(cmd, "%s takes no argument, and got %q", cmd.CommandPath(), args[0])
	}

	return usageWithExample(cmd, "%s takes only %s, and also got %q", cmd.CommandPath(), strings.Join(places, " "), args[len(places)])
}

func usageWithExample(cmd *cobra.Command, format string, args ...any) error {
	example, _, _ := strings.Cut(strings.TrimSpace(cmd.Example), "\n")
	return fault.Usage(format, args...).WithHint("for example: %s", example)
}

// NeedSubcommand is the RunE of a command that only holds others.
func NeedSubcommand(cmd *cobra.Command, _ []string) error {
	return usageWithExample(cmd, "%s needs one of: %s", cmd.CommandPath(), strings.Join(CommandNames(cmd), ", "))
}

// CommandNames lists the names of parent's subcommands.
func CommandNames(parent *cobra.Command) []string {
	var names []string
	for _, child := range parent.Commands() {
		names = append(names, child.Name())
	}
	return names
}
