package cli

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
)

func newCompletionCmd(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print the script that lets Tab complete commands and skill names",
		Long: `Print the script that lets Tab complete commands, flags and the names of skills,
their files, memories and notes. Put your shell's line in its start-up file.`,
		Example: `  source <(shelf completion bash)   # needs the bash-completion package
  source <(shelf completion zsh)    # after compinit
  shelf completion fish | source
  shelf completion powershell | Out-String | Invoke-Expression`,
		ValidArgsFunction: complete.Args(a, complete.OneOf("bash", "zsh", "fish", "powershell")),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch args[0] {
			case "bash":
				return cmd.Root().GenBashCompletionV2(a.Stdout, true)
			case "zsh":
				return cmd.Root().GenZshCompletion(a.Stdout)
			case "fish":
				return cmd.Root().GenFishCompletion(a.Stdout, true)
			case "powershell":
				return cmd.Root().GenPowerShellCompletionWithDesc(a.Stdout)
			}
			return fault.Usage("there is no completion for %q", args[0]).WithHint("name bash, zsh, fish or powershell")
		},
	}
}
