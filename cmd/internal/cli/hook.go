package cli

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/connect/hook"
)

const hookName = "hook"

func newHookCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     hookName,
		Short:   "Answer a Claude Code hook event, given on stdin",
		Example: `  shelf hook < event.json   # Claude Code runs this; shelf setup claude-code arranges it`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			defer func() { // a panic exits 2, which would block the user's prompt
				if cause := recover(); cause != nil {
					a.warn("%v", cause)
				}
			}()
			return hook.Run(cmd.Context(), a.stdin, a.stdout)
		},
	}
}
