package cli

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/contextcmd"
	"github.com/shelf-skills/shelf/cmd/internal/installcmd"
	"github.com/shelf-skills/shelf/cmd/internal/learncmd"
	"github.com/shelf-skills/shelf/cmd/internal/memorycmd"
	"github.com/shelf-skills/shelf/cmd/internal/publishcmd"
)

func addCommands(root *cobra.Command, a *app.App) {
	cobra.EnableCommandSorting = false
	group := func(title string, commands []*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}

	group("Install", installcmd.Commands(a))

	group("Publish", publishcmd.Commands(a))

	group("Context", contextcmd.Commands(a, buildVersion))

	group("Learn", learncmd.Commands(a))
	group("Memory", memorycmd.Commands(a))

	help := newHelpCmd()
	root.SetHelpCommand(help)
	group("Shell", []*cobra.Command{newCompletionCmd(a), help})
}
