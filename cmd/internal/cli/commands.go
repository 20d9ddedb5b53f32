package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/contextcmd"
	"github.com/shelf-skills/shelf/cmd/internal/installcmd"
	"github.com/shelf-skills/shelf/cmd/internal/learncmd"
	"github.com/shelf-skills/shelf/cmd/internal/memorycmd"
	"github.com/shelf-skills/shelf/cmd/internal/publishcmd"
)

// addCommands adds the commands that running args may need.
func addCommands(root *cobra.Command, a *app.App, args []string) {
	cobra.EnableCommandSorting = false
	group := func(title string, commands []*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}

	// Agents run this group on every prompt, so it does not wait for the others to be built.
	forAgents := contextcmd.Commands(a, buildVersion)
	if needsOnly(forAgents, args) {
		group("Context", forAgents)
		return
	}

	group("Install", installcmd.Commands(a))
	group("Publish", publishcmd.Commands(a))
	group("Context", forAgents)
	group("Learn", learncmd.Commands(a))
	group("Memory", memorycmd.Commands(a))

	help := newHelpCmd()
	root.SetHelpCommand(help)
	group("Shell", []*cobra.Command{newCompletionCmd(a), help})
}

// needsOnly reports whether args can be run with no other commands than these.
func needsOnly(commands []*cobra.Command, args []string) bool {
	if len(args) == 0 {
		return false
	}

	isNamed := func(cmd *cobra.Command) bool { return cmd.Name() == args[0] }
	return slices.ContainsFunc(commands, isNamed) || slices.Equal(args, []string{"--version"})
}
