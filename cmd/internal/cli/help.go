package cli

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
)

func newHelpCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND...]",
		Short:   "Show a command's flags and examples",
		Example: "  shelf help add\n  shelf help memory import",
		ValidArgsFunction: func(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			topic, _, _ := cmd.Root().Find(args)
			return cmdutil.CommandNames(topic), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, err := cmd.Root().Find(args)
			if err != nil {
				return err
			}
			if len(rest) > 0 && topic.HasSubCommands() {
				return cmdutil.UnknownCommand(topic, rest[0])
			}

			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}
