package contextcmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/connect/hook"
)

// HookName is the name of the command that answers hooks.
const HookName = "hook"

func newHookCmd(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:     HookName,
		Hidden:  true, // agents run it, once setup has connected them
		Short:   "Answer a Claude Code hook event, given on stdin",
		Example: `  shelf hook < event.json   # Claude Code runs this; shelf setup claude-code arranges it`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			defer func() { // a panic exits 2, which would block the user's prompt
				if cause := recover(); cause != nil {
					a.Warn("%v", cause)
				}
			}()
			return hook.Run(cmd.Context(), a.Stdin, a.Stdout)
		},
	}
}
